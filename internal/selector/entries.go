package selector

import (
	"context"
	"slices"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/run"
	"runfs/internal/view"
	"runfs/internal/work"
)

func parseEntries(s Selector) (Func, error) {
	positions, err := parsePositions(s.Argument)
	filter := &index.Filter{Keep: func(_ context.Context, _ index.Train, kept index.Picks) (index.Picks, error) {
		if positions.List != nil {
			listed, _ := positions.Listed(kept.Len())
			return kept.Choose(listed), nil
		}
		start, count := positions.Range.Over(kept.Len())
		return kept.Slice(start, positions.Range.Step, count), nil
	}}
	return func(_ context.Context, v *Narrowed) error {
		return v.Narrow(run.Filter{ByPosition: true, For: func(*run.Source, string) (*index.Filter, error) { return filter, nil }})
	}, err
}

func needUnitSI(s Selector, v view.View) error {
	if format := v.Run.Whole.Format; !format.HasUnitSI {
		return fault.New(fault.ErrInvalid, "%s: it is for openPMD series, and this run is %s", s.Text, format.Name)
	}
	return nil
}

func parseTrim(s Selector) (Func, error) {
	return func(ctx context.Context, v *Narrowed) error {
		if v.Dataset != nil {
			return s.explained(trimDataset(ctx, &v.View))
		}
		if trimmer := keyTrimmerOf(v.View); trimmer != nil {
			return s.explained(trimKey(ctx, &v.View, trimmer))
		}
		if err := needUnitSI(s, v.View); err != nil {
			return err
		}
		return s.explained(v.Narrow(run.Filter{For: trimFilter, Trims: true}))
	}, nil
}

func trimFilter(source *run.Source, _ string) (*index.Filter, error) {
	trimmer, ok := source.Backend.(run.Trimmer)
	if !ok {
		return nil, nil
	}
	return &index.Filter{Depends: index.OnPart, Keep: func(ctx context.Context, t index.Train, kept index.Picks) (index.Picks, error) {
		used, err := trimmer.UsedRows(ctx, t.Part)
		return kept.Trim(used), err
	}}, nil
}

type usedRowsKey work.ID

func trimDataset(ctx context.Context, v *view.View) error {
	e, err := v.Entries(ctx)
	if err != nil {
		return err
	}
	used, err := work.Do(ctx, usedRowsKey(e.ID), work.Job[int64]{
		Name: "@trim of " + e.Title, Memory: 4 << 20,
		Run: func(ctx context.Context) (int64, int64, error) {
			used, err := array.UsedRows(ctx, e.Values)
			return used, 0, err
		},
	})
	v.Add(view.Step{OnlyCuts: true, Apply: func(_ context.Context, e labelled.Entries, _ view.Settings) (labelled.Entries, error) {
		region := array.Whole(e.Values.Shape())
		dropped := region[0].Count - used
		region[0].Count = used
		e.Info = append(slices.Clip(e.Info), func(info map[string]any) error {
			earlier, _ := info["trimmed"].(int64)
			info["trimmed"] = earlier + dropped
			return nil
		})
		return e.Slice(region), nil
	}})
	return err
}
