package layout

import (
	"context"

	"runfs/internal/parallel"
	"runfs/internal/selector"
	"runfs/layout/internal/tree"
)

// Selectors is those that fit in a folder.
func (n *Node) Selectors(ctx context.Context) (rows []selector.Row, err error) {
	defer n.finish(&err)
	defer parallel.Recover(&err)
	inner, _, err := n.enter()
	if err != nil {
		return nil, err
	}
	return inner.Selectors(n.tree.context(ctx)), nil
}

// Unlisted is the names that open in a folder, beside those that it lists and its selectors.
func (n *Node) Unlisted(ctx context.Context) (all []tree.Unlisted, err error) {
	defer n.finish(&err)
	defer parallel.Recover(&err)
	inner, _, err := n.enter()
	if err != nil || inner.Kind != Folder {
		return nil, err
	}
	return inner.Unlisted(n.tree.context(ctx)), nil
}

// IsDirectory is true of a folder on disk that is no run, and so may hold runs.
func (n *Node) IsDirectory() bool { return n.place != nil && n.Role() == RoleOther }
