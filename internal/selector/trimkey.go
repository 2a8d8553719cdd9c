package selector

import (
	"context"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/run"
	"runfs/internal/view"
	"runfs/internal/work"
)

// keyTrimmerOf is nil unless the keys in view are trimmed one by one.
func keyTrimmerOf(v view.View) run.KeyTrimmer {
	if v.Source == nil {
		return nil
	}
	trimmer, _ := v.Source.Backend.(run.KeyTrimmer)
	return trimmer
}

// trimKey is for one key. Nothing says which others go with it, and they would be cut to other lengths.
func trimKey(ctx context.Context, v *view.View, trimmer run.KeyTrimmer) error {
	if v.Key == nil || len(v.Steps) > 0 {
		return fault.New(fault.ErrInvalid, "each variable has its own length, so it must stand after a key, and before what changes the values")
	}
	key, own := v.Key.Name, v.Source.ID
	areEntries, err := trimmer.RowsAreEntries(key)
	if err != nil {
		return err
	}
	if !areEntries {
		return trimEachEntry(ctx, v, trimmer)
	}
	filter := &index.Filter{Depends: index.OnPart, Keep: func(ctx context.Context, t index.Train, kept index.Picks) (index.Picks, error) {
		used, err := trimmer.UsedRowsOf(ctx, key, t.ID)
		return kept.Trim(used), err
	}}
	return v.Narrow(run.Filter{Trims: true, For: func(source *run.Source, group string) (*index.Filter, error) {
		if source.ID != own || group != source.GroupOf(key) {
			return nil, nil
		}
		return filter, nil
	}})
}

// trimEachEntry cuts all to the longest that a train in view needs, so that they still make one array.
func trimEachEntry(ctx context.Context, v *view.View, trimmer run.KeyTrimmer) error {
	key, trains := v.Key.Name, v.Run.Trains
	used, err := work.Do(ctx, usedRowsKey(v.ID.With("trim", key)), work.Job[int64]{
		Name: "@trim of " + key, Memory: 4 << 20,
		Run: func(ctx context.Context) (longest, _ int64, _ error) {
			for _, train := range trains {
				used, err := trimmer.UsedRowsOf(ctx, key, train)
				if err != nil {
					return 0, 0, err
				}
				longest = max(longest, used)
			}
			return longest, 0, nil
		},
	})
	v.Add(view.Step{OnlyCuts: true, Apply: func(_ context.Context, e labelled.Entries, _ view.Settings) (labelled.Entries, error) {
		region := array.Whole(e.Values.Shape())
		dropped := max(0, region[1].Count-used)
		region[1].Count -= dropped
		return e.WithInfo("trimmed", dropped).Slice(region), nil
	}})
	return err
}

func (s subject) hasOwnRows() bool {
	trimmer := keyTrimmerOf(s.View)
	if trimmer == nil || s.Key == nil || len(s.Steps) > 0 {
		return false
	}
	_, err := trimmer.RowsAreEntries(s.Key.Name)
	return err == nil
}
