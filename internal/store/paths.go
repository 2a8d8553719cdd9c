package store

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"runfs/internal/fault"
)

// clean tidies an absolute path. Unlike filepath.Clean, it takes ".." after a symlink
// as the kernel does. If the way there is broken, the path stays as it is.
func clean(path string) string {
	last := strings.LastIndex(path+"/", "/../")
	if last < 0 {
		return filepath.Clean(path)
	}
	end := last + len("/..")
	head, err := filepath.EvalSymlinks(path[:end])
	if err != nil {
		return path
	}
	return filepath.Join(head, path[end:])
}

// resolveExisting resolves the symlinks in as much of an absolute path as exists.
func resolveExisting(path string) string {
	for head := path; head != "/"; head = filepath.Dir(head) {
		if resolved, err := filepath.EvalSymlinks(head); err == nil {
			rest, _ := filepath.Rel(head, path) // both are absolute
			return filepath.Join(resolved, rest)
		}
	}
	return filepath.Clean(path)
}

func inside(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
	})
}

// outsideError is a refusal to follow a name out of the folders that are allowed.
type outsideError struct{ path, bounds string }

func (e *outsideError) Unwrap() error { return fault.ErrDenied }
func (e *outsideError) Error() string {
	if isURL(e.path) {
		return fmt.Sprintf("%s is outside %s", e.path, e.bounds)
	}
	return fmt.Sprintf("%s leads outside %s; if you trust it, name its folder with --allow-path", e.path, e.bounds)
}

const rawBounds = "the folder of the file that names it"

func (l local) restricted() bool { return l.fence != "" || l.store.opts.Confined && !l.unconfined }

// admit says whether l may be the file at resolved, a path without symlinks.
func (l local) admit(resolved string) error {
	s := l.store
	if inside(resolved, s.allowed...) {
		return nil
	}
	if l.fence != "" && !inside(resolved, l.fence) {
		return &outsideError{l.path, rawBounds}
	}
	return s.confine(l.path, resolved)
}

func (l local) Named(name string, reach Reach) (Location, error) {
	if name == "." && reach != Raw {
		return l, nil
	}
	if name == "" || strings.Contains(name, "\x00") {
		return nil, namedAbsent(l, name)
	}
	folders := []string{filepath.Dir(l.path), filepath.Dir(resolveExisting(l.path))}
	var cause error
	for _, path := range candidates(name, reach, append(l.store.prefixes.around(folders[0], reach), folders...)) {
		found, err := l.store.tryNamed(path, reach, folders)
		if err == nil {
			return found, nil
		}
		if cause == nil && !errors.Is(err, fs.ErrNotExist) {
			cause = err
		}
		// A later candidate would not be the file that libhdf5 reads.
		if _, refused := errors.AsType[*outsideError](err); refused {
			cause = err
			break
		}
	}
	if cause != nil {
		return nil, fmt.Errorf("%s names %q: %w", l, name, cause)
	}
	return nil, namedAbsent(l, name)
}

func namedAbsent(l Location, name string) error {
	return fault.New(fs.ErrNotExist, "%s names the file %q, which does not exist", l, name)
}

// candidates lists where to look for name, in libhdf5's order, but not in the working directory.
func candidates(name string, reach Reach, folders []string) []string {
	var paths []string
	if filepath.IsAbs(name) {
		paths = append(paths, clean(name))
		if reach == Raw {
			return paths
		}
		name = filepath.Base(name)
	}
	for _, folder := range folders {
		paths = append(paths, clean(folder+"/"+name))
	}
	return slices.Compact(paths)
}

func (s *Store) tryNamed(path string, reach Reach, folders []string) (Location, error) {
	found := local{store: s, path: path}
	if reach == Raw {
		resolved := resolveExisting(path)
		for _, folder := range folders {
			if found.fence = resolveExisting(folder); inside(resolved, found.fence) {
				break
			}
		}
		// Refused here too, so that the answer does not tell whether a private file exists.
		if err := found.admit(resolved); err != nil {
			return nil, err
		}
	}
	info, err := found.Stat()
	if err == nil && info.IsDir {
		err = isFolder(found)
	}
	return found, err
}

func isFolder(l Location) error { return fmt.Errorf("%s is a folder, not a file", l) }
