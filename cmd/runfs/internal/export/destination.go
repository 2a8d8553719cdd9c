package export

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"runfs/layout"
)

// destination is a name in an existing folder, or that folder itself.
type destination struct {
	folder  string // absolute, and without symlinks
	name    string // empty if the exported folder's contents go into folder
	sources []string
}

func findDestination(dest string, top *layout.Node, sources []string) (destination, error) {
	switch dest {
	case "":
		return destination{}, errors.New("DEST is empty")
	case "-":
		return destination{}, errors.New("use 'runfs cat' to write to standard output")
	}
	d := destination{folder: dest, sources: sources}
	info, err := os.Stat(dest)
	switch isFile := top.Kind() == layout.File; {
	case err == nil && info.IsDir():
		if isFile {
			d.name = path.Base(top.Path())
		}
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return d, err
	case isFile:
		// Split does not clean: "link/.." must mean what it does to the kernel.
		d.folder, d.name = filepath.Split(dest)
	default:
		d.folder, d.name = filepath.Split(strings.TrimRight(dest, "/"))
	}
	if d.folder, err = realPath(d.folder); err != nil {
		if strings.Contains(dest, "://") {
			err = errors.New("DEST is a local path, not a URL")
		}
		return d, fmt.Errorf("cannot write to %s: %w", dest, err)
	}
	for _, source := range sources {
		if inside(d.folder, source) {
			return d, fmt.Errorf("%s is inside the SOURCE %s, which runfs never writes to", dest, source)
		}
	}
	return d, nil
}

func realPath(name string) (string, error) {
	if !filepath.IsAbs(name) {
		current, err := os.Getwd()
		if err != nil {
			return "", err
		}
		name = current + "/" + name
	}
	return filepath.EvalSymlinks(name)
}

// inside reports whether inner is outer or lies in it. It compares
// inodes, not names, since a bind mount gives a folder a second name.
func inside(inner, outer string) bool {
	outerInfo, err := os.Stat(outer)
	if err != nil {
		return false
	}
	if inner, err = realPath(inner); err != nil {
		return false
	}
	for ; ; inner = filepath.Dir(inner) {
		if info, err := os.Stat(inner); err == nil && os.SameFile(info, outerInfo) {
			return true
		}
		if inner == "/" {
			return false
		}
	}
}

// check says why something of that kind may not take a name in the folder.
func (d destination) check(name string, kind layout.Kind, force bool) error {
	target := filepath.Join(d.folder, name)
	info, err := os.Lstat(target)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, source := range d.sources {
		if inside(source, target) {
			return fmt.Errorf("replacing %s would destroy the SOURCE %s", target, source)
		}
	}
	// /dev/stdout is a symlink, which root must not be told to replace.
	switch mode := info.Mode(); {
	case mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0, d.folder == "/dev":
		return fmt.Errorf("%s is not a regular file: use 'runfs cat' to write to a pipe or a device", target)
	case mode.IsDir() && kind == layout.File:
		return fmt.Errorf("%s is a folder, and a file does not replace one", target)
	case !force:
		return existsError(target)
	}
	return nil
}

func existsError(target string) error {
	return fmt.Errorf("%s: %w; --force replaces it", target, fs.ErrExist)
}
