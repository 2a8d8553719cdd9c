package fs

import (
	"io"
	"time"

	"runfs/layout"
)

// tree is what a mount needs of a layout.Tree. Tests put one in its place that stalls, lies and panics.
type tree interface {
	resolve(path string) (item, error)
	Permit(path string, user layout.User) error
	Report(path string, err error)
	AddStatus(name string, counters func() map[string]int64)
}

// item is what a mount needs of a layout.Node: one version of a folder, file or symlink.
type item interface {
	io.ReaderAt
	Kind() layout.Kind
	Size() int64
	ModTime() time.Time
	Target() string
	Version() uint64
	Volatile() bool
	Allocated() int64
	Next(off int64, hole bool) (int64, error)
	Xattrs() ([]layout.Xattr, error)
	List() (layout.Listing, error)
	Permit(user layout.User) error
}

type layoutTree struct{ *layout.Tree }

func (t layoutTree) resolve(path string) (item, error) {
	node, err := t.Resolve(path)
	if err != nil {
		return nil, err
	}
	return node, nil
}
