package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"runfs/internal/fault"
	"runfs/internal/parallel"
)

// local is a path on this machine.
type local struct {
	store *Store
	path  string
	fence string // if set, the path must resolve inside this folder or AllowPaths

	unconfined bool
}

// inode says which file a name leads to, and state which version of it.
type (
	inode struct{ device, number uint64 }
	state struct{ size, mtime, ctime int64 }
)

func inodeOf(st *unix.Stat_t) inode { return inode{st.Dev, st.Ino} }
func stateOf(st *unix.Stat_t) state { return state{st.Size, st.Mtim.Nano(), st.Ctim.Nano()} }
func isDir(st *unix.Stat_t) bool    { return st.Mode&unix.S_IFMT == unix.S_IFDIR }
func isRegular(st *unix.Stat_t) bool {
	return st.Mode&unix.S_IFMT == unix.S_IFREG
}

func infoOf(st *unix.Stat_t) Info {
	now := stateOf(st)
	return Info{
		IsDir:   isDir(st),
		Size:    st.Size,
		ModTime: time.Unix(st.Mtim.Unix()),
		// Not the device: its number differs between hosts that mount one file system.
		Version: version("", int64(st.Ino), now.size, now.mtime, now.ctime),
	}
}

func (l local) String() string            { return l.path }
func (l local) Base() string              { return filepath.Base(l.path) }
func (l local) Parent() Location          { return l.at(filepath.Dir(l.path)) }
func (l local) LocalPath() (string, bool) { return l.path, true }

func (l local) Child(name string) Location {
	if !leadsDown(name) {
		return nowhere{l, name}
	}
	return l.child(name)
}

func (l local) child(name string) local {
	return l.at(strings.TrimSuffix(l.path, "/") + "/" + name)
}

// at is another path with the same bounds.
func (l local) at(path string) local {
	l.path = path
	return l
}

func (l local) Stat() (Info, error) {
	var st unix.Stat_t
	if err := l.statUsable(&st); err != nil {
		return Info{}, err
	}
	return infoOf(&st), nil
}

func (l local) statUsable(st *unix.Stat_t) error {
	if l.restricted() {
		defer l.store.pool.borrow(l.path)()
	}
	if err := l.stat(st); err != nil {
		return err
	}
	if !isDir(st) && !isRegular(st) {
		return fmt.Errorf("%s is a device, FIFO or socket, not a regular file", l)
	}
	return nil
}

// stat briefly takes a descriptor if l is restricted.
func (l local) stat(st *unix.Stat_t) error {
	l.store.statCalls.Add(1)
	if !l.restricted() {
		return l.explain(uninterrupted(func() error { return unix.Stat(l.path, st) }))
	}
	fd, err := l.open(unix.O_PATH, st)
	if err == nil {
		closeDescriptor(fd)
	}
	return err
}

// open checks the descriptor, not the path, so that swapping a symlink gains nothing.
// flags has O_PATH or O_DIRECTORY, with which no device or FIFO is opened.
func (l local) open(flags int, st *unix.Stat_t) (int, error) {
	fd, err := openDescriptor(l.path, flags)
	if err != nil {
		return -1, l.explain(err)
	}
	if err := l.inspect(fd, st); err != nil {
		closeDescriptor(fd)
		return -1, err
	}
	return fd, nil
}

func (l local) inspect(fd int, st *unix.Stat_t) error {
	if !l.restricted() {
		return l.explain(fstat(fd, st))
	}
	resolved, err := os.Readlink(procPath(fd))
	if err != nil {
		return l.needsProc(err)
	}
	if err := fstat(fd, st); err != nil {
		return l.explain(err)
	}
	if st.Nlink == 0 {
		resolved = strings.TrimSuffix(resolved, " (deleted)")
	}
	return l.admit(resolved)
}

// openRegular opens l for reading if it is still the regular file want. The second
// open goes through the first descriptor, so it reaches the file that was checked.
func (l local) openRegular(want inode) (int, error) {
	var st unix.Stat_t
	handle, err := l.open(unix.O_PATH, &st)
	if errors.Is(err, fs.ErrNotExist) {
		return -1, changed(l, "was deleted or moved")
	} else if err != nil {
		return -1, err
	}
	defer closeDescriptor(handle)
	if !isRegular(&st) || inodeOf(&st) != want {
		return -1, changed(l, "was replaced")
	}
	fd, err := openDescriptor(procPath(handle), 0)
	if errors.Is(err, unix.ENOENT) {
		return -1, l.needsProc(err)
	}
	return fd, l.explain(err)
}

func (l local) List() ([]Entry, error) {
	defer l.store.pool.borrow(l.path)()
	var st unix.Stat_t
	fd, err := l.open(unix.O_DIRECTORY, &st)
	if err != nil {
		if l.stat(&st) == nil && !isDir(&st) {
			return nil, notFolder(l)
		}
		return nil, err
	}
	folder := os.NewFile(uintptr(fd), l.path)
	found, err := folder.ReadDir(-1)
	_ = folder.Close() // it was only read
	if err != nil {
		return nil, l.explain(err)
	}
	l.store.pool.expect(len(found))
	entries := make([]Entry, 0, len(found))
	for _, e := range found {
		isFolder, isFile := e.IsDir(), e.Type().IsRegular()
		if e.Type()&fs.ModeSymlink != 0 {
			broken := l.child(e.Name()).stat(&st) != nil
			isFolder, isFile = !broken && isDir(&st), broken || isRegular(&st)
		}
		if isFolder || isFile {
			entries = append(entries, Entry{Name: e.Name(), IsDir: isFolder})
		}
	}
	sortEntries(entries)
	return entries, nil
}

// explain gives a system call's error its path and kind.
func (l local) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENOTDIR), errors.Is(err, unix.ENAMETOOLONG):
		return absent(l)
	case errors.Is(err, unix.EACCES), errors.Is(err, unix.EPERM):
		return fault.New(fault.ErrDenied, "%s: permission denied", l)
	case errors.Is(err, unix.ELOOP):
		return fault.New(fault.ErrLoop, "%s: too many symbolic links", l)
	case errors.Is(err, unix.ESTALE):
		return changed(l, "was deleted or replaced on its server")
	}
	return fmt.Errorf("%s: %w", l, err)
}

func (l local) needsProc(err error) error {
	return fault.Unreadable(fmt.Errorf("%s: cannot open it safely without /proc: %w", l, err))
}

func changed(l Location, how string) error {
	return fault.New(fault.ErrChanged, "%s %s since it was opened", l, how)
}

func notFolder(l Location) error {
	return fault.New(fault.ErrNotFolder, "%s is not a folder", l)
}

func procPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

func openDescriptor(path string, flags int) (fd int, err error) {
	err = uninterrupted(func() error {
		fd, err = unix.Open(path, flags|unix.O_RDONLY|unix.O_CLOEXEC, 0)
		return err
	})
	return fd, err
}

func closeDescriptor(fd int) {
	_ = unix.Close(fd) // it was only read
}

func fstat(fd int, st *unix.Stat_t) error {
	return uninterrupted(func() error { return unix.Fstat(fd, st) })
}

func uninterrupted(call func() error) error {
	defer parallel.CallStorage(context.Background()).Return()
	for {
		if err := call(); err == nil || !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
