package export

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"runfs/layout"
)

// ownNames are the names at the top of an export that depend on its format, or on its key.
var ownNames = []string{
	"data.npy", "data.raw", "data.csv", "data.json", "data.zarr", "frames", "trains",
	"train_ids.npy", "train_ids.raw", "entry_train_ids.npy", "entry_train_ids.raw",
	"counts.npy", "counts.raw", "timestamps.npy", "timestamps.raw",
}

// noteLeftovers warns of an earlier export's values, which now lie beside this one's train IDs.
func (e *Export) noteLeftovers() {
	if role := e.top.Role(); role != layout.RoleRun && role != layout.RoleKey && role != layout.RoleDataset {
		return
	}
	for _, name := range ownNames {
		if _, err := os.Lstat(filepath.Join(e.dest.folder, name)); err == nil && !slices.Contains(e.names, name) {
			e.notes.add("already in DEST, and not part of this export", name, allExamples)
		}
	}
}

// noteEnding warns of a file that is named as another format: read as raw, a header gives numbers too.
func (e *Export) noteEnding() {
	endings := []string{".npy", ".raw", ".csv", ".tif"}
	is, named := path.Ext(e.top.Path()), path.Ext(e.dest.name)
	if e.top.Kind() == layout.File && is != named && slices.Contains(endings, is) && slices.Contains(endings, named) {
		e.notes.add(fmt.Sprintf("%s is in the %s format, despite its name: a file is copied as it is", e.dest.name, is), "", 0)
	}
}
