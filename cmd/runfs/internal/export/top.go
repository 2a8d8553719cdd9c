package export

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"runfs/internal/format"
	"runfs/layout"
)

// findTop is what to copy for a path: that, or the one file that DEST's ending asks for.
func findTop(ctx context.Context, tree *layout.Tree, treePath, dest string, given *format.Format) (*layout.Node, error) {
	top, err := tree.FollowContext(ctx, treePath)
	switch {
	case err != nil:
		return nil, err
	case given != nil:
		return top, checkFormat(top, given)
	}
	f := format.ByEnding(strings.ToLower(path.Ext(dest)))
	if f == nil || !f.StandsAlone() || top.Role() != layout.RoleKey && top.Role() != layout.RoleDataset {
		return top, nil
	}
	if info, err := os.Stat(dest); err == nil && info.IsDir() {
		return top, nil
	}
	file, err := tree.Resolve(ctx, path.Join(top.Path(), f.Entry))
	if errors.Is(err, layout.ErrNotFound) {
		err = fmt.Errorf("a %s file cannot hold these values; info.json has the formats that can, and with --format DEST becomes a folder", f.Ending())
	}
	if err != nil {
		return nil, at(top.Path(), err)
	}
	return file, nil
}

// checkFormat refuses to write one file under a format that it does not have.
func checkFormat(top *layout.Node, f *format.Format) error {
	folder, name := path.Split(top.Path())
	if top.Kind() == layout.Folder || f.File != nil && path.Ext(name) == f.Ending() || path.Base(folder) == f.Entry {
		return nil
	}
	return fmt.Errorf("%s is a file, which is copied as it is: name its folder to export that as %s", top.Path(), f.Name)
}
