package export

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"runfs/internal/format"
	"runfs/layout"
)

// noteLeftovers warns of an earlier export's values, which now lie beside this one's train IDs.
func (e *Export) noteLeftovers() {
	if role := e.top.Role(); role != layout.RoleRun && role != layout.RoleKey && role != layout.RoleDataset {
		return
	}
	for _, name := range e.namesOfOtherExports() {
		if _, err := os.Lstat(filepath.Join(e.dest.folder, name)); err == nil && !slices.Contains(e.names, name) {
			e.notes.add("already in DEST, and not part of this export", name, allExamples)
		}
	}
}

// namesOfOtherExports is what another format, or another key, would have put at the top.
func (e *Export) namesOfOtherExports() []string {
	all := map[string]bool{"trains": true}
	for _, f := range format.Formats {
		all[f.Entry] = true
		for _, stem := range []string{"train_ids", "entry_train_ids", "counts", "timestamps"} {
			all[stem+f.ForVectors().Ending()] = true
		}
	}
	return slices.Sorted(maps.Keys(all))
}

// checkEnding refuses to name a file as another format: read as raw, a header gives numbers too.
func (e *Export) checkEnding() error {
	is, named := path.Ext(e.top.Path()), path.Ext(e.dest.name)
	if e.top.Kind() == layout.File && is != named && format.ByEnding(is) != nil && format.ByEnding(named) != nil {
		return fmt.Errorf("%s would hold the %s format, since a file is copied as it is: let PATH and DEST end alike", e.dest.name, is)
	}
	return nil
}
