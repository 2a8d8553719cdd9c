package catalog

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"runfs/internal/backend"
	"runfs/internal/datafile"
	"runfs/internal/store"
)

// Leaf is a run or a file that a walk has found, but not opened.
type Leaf struct {
	Path  string
	Place Place
	Files []File
	// Err is why a folder could not be listed.
	Err error
}

// File is a file of a Leaf.
type File struct {
	Path     string // from the SOURCE, or the base name of a SOURCE that is a file
	Location store.Location
	Size     int64
	Open     func() (datafile.Watched, error)
}

// Walk visits the runs and files under a place, in order. It enters no folder twice.
func (c *Catalog) Walk(ctx context.Context, place Place, visit func(Leaf) error) error {
	return c.walk(ctx, "", place, map[string]bool{}, visit)
}

func (c *Catalog) walk(ctx context.Context, at string, place Place, entered map[string]bool, visit func(Leaf) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	surveys, err := c.surveyAll(place)
	if err != nil {
		return visit(Leaf{Path: at, Place: place, Err: err})
	}
	if surveys[0].kind != otherFolder {
		return visit(Leaf{Path: at, Place: place, Files: c.filesOf(at, surveys)})
	}
	if local, ok := surveys[0].location.LocalPath(); ok {
		if resolved, err := filepath.EvalSymlinks(local); err == nil {
			if entered[resolved] {
				return nil
			}
			entered[resolved] = true
		}
	}
	folder := &Snapshot{surveys: surveys}
	c.buildFolder(folder)
	for _, name := range slices.Sorted(maps.Keys(folder.children)) {
		if err := c.walk(ctx, path.Join(at, name), folder.children[name], entered, visit); err != nil {
			return err
		}
	}
	return nil
}

func (c *Catalog) filesOf(at string, surveys []survey) []File {
	var files []File
	for _, surveyed := range surveys {
		for _, seen := range surveyed.files {
			name := at
			if surveyed.kind != singleFile || at == "" {
				name = path.Join(at, seen.location.Base())
			}
			open := func() (datafile.Watched, error) { return c.opener.Open(seen.location) }
			files = append(files, File{name, seen.location, backend.Size(seen.location, seen.info), open})
		}
	}
	return files
}
