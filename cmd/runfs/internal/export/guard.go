package export

import (
	"context"
	"fmt"

	"runfs/layout"
)

// guard notices a run or a plain file that changes, so that no export mixes two versions.
type guard struct {
	tree   *layout.Tree
	stamps map[string]string // of the outermost folder that is exported of each
}

func newGuard(tree *layout.Tree) *guard { return &guard{tree, map[string]string{}} }

// stampOf is empty for a folder that is in no run or file.
func stampOf(ctx context.Context, node *layout.Node) (string, error) {
	xattrs, err := node.XattrsContext(ctx)
	if err != nil {
		return "", at(node.Path(), err)
	}
	for _, xattr := range xattrs {
		if xattr.Name == "user.generation" {
			return xattr.Value, nil
		}
	}
	return "", nil
}

// watch records the folder's version, if it has one, or compares it with the recorded one.
func (g *guard) watch(ctx context.Context, node *layout.Node) (watched bool, err error) {
	stamp, err := stampOf(ctx, node)
	if err != nil {
		return false, err
	}
	if earlier, known := g.stamps[node.Path()]; known && earlier != stamp {
		return false, at(node.Path(), fmt.Errorf("%w during the export, so nothing was exported: try again once it is complete", layout.ErrChanged))
	}
	if stamp != "" {
		g.stamps[node.Path()] = stamp
	}
	return stamp != "", nil
}

func (g *guard) check(ctx context.Context, path string) error {
	node, err := g.tree.Resolve(ctx, path)
	if err != nil {
		return at(path, err)
	}
	_, err = g.watch(ctx, node)
	return err
}

func (g *guard) checkAll(ctx context.Context) error {
	for path := range g.stamps {
		if err := g.check(ctx, path); err != nil {
			return err
		}
	}
	return nil
}

// at puts a path of the tree before an error.
func at(path string, err error) error {
	if path == "" {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}
