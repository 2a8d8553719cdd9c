package layout

import (
	"context"

	"runfs/internal/parallel"
	"runfs/internal/selector"
)

// Selectors is those that fit in a folder.
func (n *Node) Selectors(ctx context.Context) (rows []selector.Row, err error) {
	defer n.finish(&err)
	defer parallel.Recover(&err)
	switch inner, _, err := n.enter(); {
	case err != nil:
		return nil, err
	case inner.View != nil:
		return selector.Fitting(n.tree.context(ctx), *inner.View), nil
	case inner.Role == RoleGroup:
		return selector.In(selector.InGroup), nil
	case n.IsDirectory():
		return selector.In(selector.InRuns), nil
	}
	return nil, nil
}

// IsDirectory is true of a folder on disk that is no run, and so may hold runs.
func (n *Node) IsDirectory() bool { return n.place != nil && n.Role() == RoleOther }
