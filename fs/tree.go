package fs

import (
	"context"
	"time"

	"runfs/internal/array"
	"runfs/internal/budget"
	"runfs/internal/usage"
	"runfs/layout"
)

// tree is what a mount needs of a layout.Tree. Tests put one in its place that stalls, lies and panics.
type tree interface {
	resolve(ctx context.Context, path string) (item, error)
	Permit(ctx context.Context, path string, user layout.User, shown layout.Shown) error
	Budget() budget.Budget
	ReportFor(uid uint32, path string, err error)
	Account(uid uint32) *usage.Account
	AddStatus(name string, counters func() map[string]int64)
}

// item is what a mount needs of a layout.Node: one version of a folder, file or symlink.
type item interface {
	ReadAtContext(ctx context.Context, p []byte, off int64) (int, error)
	Extents(ctx context.Context, off, length int64) (extents []array.Extent, found, isArray bool)
	Span(off int64) (start, end int64)
	Kind() layout.Kind
	Size() int64
	ModTime() time.Time
	Target() string
	Version() uint64
	Volatile() bool
	Allocated() int64
	Next(ctx context.Context, off int64, hole bool) (int64, error)
	XattrsContext(ctx context.Context) ([]layout.Xattr, error)
	List(ctx context.Context) (layout.Listing, error)
	Permit(ctx context.Context, user layout.User) error
}

type layoutTree struct{ *layout.Tree }

func (t layoutTree) resolve(ctx context.Context, path string) (item, error) {
	node, err := t.Resolve(ctx, path)
	if err != nil {
		return nil, err
	}
	return node, nil
}
