package layout

import (
	"context"
	"slices"

	"runfs/cache"
	"runfs/internal/parallel"
	"runfs/internal/work"
	"runfs/layout/internal/catalog"
	"runfs/layout/internal/tree"
)

// Xattr is an extended attribute.
type Xattr = tree.Xattr

// Xattrs returns all of them, however large.
func (n *Node) Xattrs() ([]Xattr, error) { return n.XattrsContext(context.Background()) }

// XattrsContext is Xattrs, but gives up when ctx ends.
func (n *Node) XattrsContext(ctx context.Context) (xattrs []Xattr, err error) {
	defer n.finish(&err)
	defer parallel.Recover(&err)
	inner, snapshot, err := n.enter()
	if err != nil || inner.Kind == Symlink {
		return nil, err
	}
	if inner.Xattrs != nil {
		if xattrs, err = n.ownXattrs(n.tree.context(ctx), inner, snapshot); err != nil {
			return nil, err
		}
	}
	if snapshot != nil && snapshot.Generation != "" {
		xattrs = append(slices.Clip(xattrs), Xattr{Name: "user.generation", Value: snapshot.Generation})
	}
	return xattrs, nil
}

type xattrsKey nodeKey

// ownXattrs keeps long lists, since the kernel asks for one value at a time.
func (n *Node) ownXattrs(ctx context.Context, inner *tree.Node, snapshot *catalog.Snapshot) ([]Xattr, error) {
	const worthKeeping = 4 << 10
	if snapshot == nil {
		return inner.Xattrs(ctx)
	}
	return work.Load(ctx, n.tree.cache, xattrsKey{snapshot, n.version, n.path}, func() ([]Xattr, int64, error) {
		xattrs, err := inner.Xattrs(ctx)
		var cost int64
		for _, xattr := range xattrs {
			cost += int64(64 + len(xattr.Name) + len(xattr.Value))
		}
		if cost < worthKeeping {
			cost = cache.Unkept
		}
		return xattrs, cost, err
	})
}
