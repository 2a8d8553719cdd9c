package layout

import (
	"context"
	"path"

	"runfs/internal/h5"
	"runfs/internal/parallel"
	"runfs/internal/report/inventory"
	"runfs/layout/internal/catalog"
)

// Found is a key or a dataset.
type Found struct {
	Path  string
	DType string  // as in keys.csv; empty if it cannot be read
	Shape []int64 // nil if it is not known, as for a key that has lost data
	Units string
}

// Find visits the keys and datasets whose names have every word, in any case. A key's name includes
// its source's. What cannot be searched or described goes to problem, and spoils nothing else.
func (t *Tree) Find(ctx context.Context, words []string, visit func(Found) error, problem func(error)) (err error) {
	defer parallel.Recover(&err)
	return t.catalog.Walk(ctx, t.root, func(leaf catalog.Leaf) error {
		items, problems, err := t.findIn(t.context(ctx), leaf, words)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			problem(err)
		}
		for _, err := range problems {
			problem(err)
		}
		for _, item := range items {
			if item.Err != nil {
				problem(item.Err)
			}
			if err := visit(Found{path.Join(leaf.Path, item.Path), item.DType, item.Shape, item.Units}); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t *Tree) findIn(ctx context.Context, leaf catalog.Leaf, words inventory.Words) ([]inventory.Item, []error, error) {
	if leaf.Err != nil {
		return nil, nil, leaf.Err
	}
	switch snapshot, err := t.catalog.Enter(leaf.Path, leaf.Place); {
	case err != nil:
		return nil, nil, err
	case snapshot.Plain != nil:
		return words.InFile(ctx, snapshot.Plain.(*h5.File))
	case snapshot.Run != nil:
		items, problems, err := words.InRun(ctx, snapshot.View())
		for _, loss := range snapshot.Run.Losses {
			problems = append(problems, loss.Cause)
		}
		return items, problems, err
	}
	return nil, nil, nil
}
