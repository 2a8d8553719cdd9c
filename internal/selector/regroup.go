package selector

import (
	"context"
	"errors"
	"fmt"

	"runfs/cache"
	"runfs/internal/labelled"
	"runfs/internal/view"
	"runfs/internal/work"
)

func parseUnfold(s Selector) (_ Func, err error) {
	var piece int64
	if s.Argument != "" {
		if piece, err = parseInt(s.Argument); err != nil || piece < 1 {
			return nil, fmt.Errorf("%q is not a positive number of steps", s.Argument)
		}
	}
	step := view.Step{ReadsValues: piece == 0, Apply: func(ctx context.Context, e labelled.Entries, _ view.Settings) (labelled.Entries, error) {
		if len(e.EntryShape()) == 0 {
			return e, s.Invalid(errors.New("these entries are scalars, with no axis to unfold"))
		}
		return e.Unfold(ctx, piece)
	}}
	return func(_ context.Context, v *Narrowed) error { return s.explained(v.Regroup(step, view.Several)) }, nil
}

func parseDense(s Selector) (Func, error) {
	return func(_ context.Context, v *Narrowed) error {
		// What counts is the fullest train here, whatever later selectors leave out.
		here := v.View
		here.Run = new(*v.Run) // which is about to get another ID
		step := view.Step{Apply: func(ctx context.Context, e labelled.Entries, _ view.Settings) (labelled.Entries, error) {
			if e.Scope.Outline {
				return e.Dense(1)
			}
			each, err := fullestTrain(ctx, here, e.Key)
			if err != nil {
				return e, err
			}
			return e.Dense(each)
		}}
		return s.explained(v.Regroup(step, func(ctx context.Context, name string) (int64, error) {
			key, err := keyOf(here, name)
			if err != nil {
				return 0, err
			}
			most, err := key.MostEntries(ctx)
			return max(1, most), err
		}))
	}, nil
}

// keyOf is a key of a source's view, or the view itself if it is that of the key.
func keyOf(v view.View, name string) (view.View, error) {
	if v.Key != nil {
		return v, nil
	}
	return v.InKey(name)
}

type fullestKey work.ID

func fullestTrain(ctx context.Context, v view.View, name string) (int64, error) {
	return cache.LoadContext(ctx, v.Run.Whole.Cache, cache.Metadata, fullestKey(v.ID.With(name)), func() (int64, int64, error) {
		key, err := keyOf(v, name)
		if err != nil {
			return 0, 0, err
		}
		e, err := key.Entries(ctx)
		if err != nil {
			return 0, 0, err
		}
		return e.Rows.Most(), 8, nil
	})
}
