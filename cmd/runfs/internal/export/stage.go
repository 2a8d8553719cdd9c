package export

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// stagedTop is the export's top, a file or a folder, inside the stage.
const stagedTop = "unfinished"

// stage is a new folder at the destination, so on the same file system, in which an
// export is put together. It is not hidden: after a kill, it should be seen and removed.
type stage struct {
	dest destination
	path string
	root *os.Root // no name or symlink leads out of it
	keep bool     // it holds a replaced file that could not be put back
}

func newStage(dest destination) (*stage, error) {
	s := &stage{dest: dest, path: filepath.Join(dest.folder, "runfs-export-"+rand.Text()[:8]+".partial")}
	if err := os.Mkdir(s.path, 0o700); err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w", dest.folder, errors.Unwrap(err))
	}
	var err error
	if s.root, err = os.OpenRoot(s.path); err != nil {
		return nil, both(err, os.Remove(s.path))
	}
	return s, nil
}

func staged(to string) string { return path.Join(stagedTop, to) }

func (s *stage) remove() error {
	err := s.root.Close()
	if s.keep {
		return err
	}
	return both(err, os.RemoveAll(s.path))
}

type move struct{ from, to string }

// publish gives the export its names. All that it replaces goes before any of it
// comes, so even a kill between two renames leaves no mix of old and new.
func (s *stage) publish(names []string, force bool) error {
	var out, in []move
	for i, name := range names {
		from, to := filepath.Join(s.path, stagedTop), filepath.Join(s.dest.folder, name)
		if s.dest.name == "" {
			from = filepath.Join(from, name)
		}
		if _, err := os.Lstat(to); err == nil && force {
			out = append(out, move{to, filepath.Join(s.path, "replaced-"+strconv.Itoa(i))})
		}
		in = append(in, move{from, to})
	}
	moves := slices.Concat(out, in)
	for i, m := range moves {
		if err := renameToNew(m.from, m.to); err != nil {
			return both(err, s.undo(moves[:i]))
		}
	}
	return nil
}

func (s *stage) undo(moves []move) error {
	for _, m := range slices.Backward(moves) {
		if err := renameToNew(m.to, m.from); err != nil {
			s.keep = true
			return fmt.Errorf("what was replaced is kept in %s: %w", s.path, err)
		}
	}
	return nil
}

// renameToNew fails if the new name is taken, as it may have been during the export.
func renameToNew(from, to string) error {
	err := unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
	if errors.Is(err, unix.EINVAL) || errors.Is(err, unix.ENOSYS) { // NFS and others lack the flag.
		if _, err = os.Lstat(to); err == nil {
			err = fs.ErrExist
		} else {
			err = unix.Rename(from, to)
		}
	}
	switch {
	case errors.Is(err, fs.ErrExist):
		return existsError(to)
	case err != nil:
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}
