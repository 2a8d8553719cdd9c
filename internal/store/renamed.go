package store

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"runfs/internal/fault"
)

// maxNamesSearched bounds the search in one folder for a file that was renamed.
const maxNamesSearched = 20_000

// reopen is openRegular, but follows a rename.
func (l local) reopen(want inode) (int, error) {
	fd, err := l.openRegular(want)
	if errors.Is(err, fault.ErrChanged) {
		if now, found := l.renamed(want); found {
			return now.openRegular(want)
		}
	}
	return fd, err
}

// renamed finds a file again after its descriptor was closed: under another name
// in its folder or, if that is gone, under its name in a folder next to it.
func (l local) renamed(want inode) (local, bool) {
	searched, rest := filepath.Dir(l.path), ""
	fd, err := openDescriptor(searched, unix.O_DIRECTORY)
	if err != nil {
		searched, rest = filepath.Dir(searched), l.Base()
		if fd, err = openDescriptor(searched, unix.O_DIRECTORY); err != nil {
			return l, false
		}
	}
	folder := os.NewFile(uintptr(fd), searched)
	names, _ := folder.Readdirnames(maxNamesSearched) // on failure, the file counts as gone
	_ = folder.Close()                                // it was only read
	for _, name := range names {
		var st unix.Stat_t
		path := filepath.Join(searched, name, rest)
		if unix.Lstat(path, &st) == nil && inodeOf(&st) == want {
			return l.at(path), true
		}
	}
	return l, false
}
