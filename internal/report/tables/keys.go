// Package tables makes the CSV files that tell of several keys, datasets or runs.
package tables

import (
	"context"
	"fmt"
	"maps"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/labelled"
	"runfs/internal/report/inventory"
	"runfs/internal/report/stats"
	"runfs/internal/run"
	"runfs/internal/view"
	"runfs/internal/work"
)

// Keys is keys.csv. A damaged key keeps its line, without what cannot be read of it.
func Keys(ctx context.Context, v view.View) (format.Content, error) {
	header := []any{"source", "key", "dtype", "entry_shape", "units", "path"}
	return byKey(ctx, v, "keys.csv", v.Run.Whole.Sources, header, func(ctx context.Context, key inventory.Key) ([]any, error) {
		form := key.Form(ctx, v)
		if form.Err != nil && !fault.IsLasting(form.Err) {
			return nil, form.Err
		}
		return []any{form.DType, inventory.ShapeText(form.Shape[min(1, len(form.Shape)):]), form.Units, key.Path}, nil
	})
}

// Changed is changed.csv: the control keys of real scalars that have more than one value in view.
func Changed(ctx context.Context, v view.View) (format.Content, error) {
	if err := v.Run.Incomplete(lostSources(v.Run.Whole)); err != nil {
		return nil, err
	}
	sources := maps.Clone(v.Run.Whole.Sources)
	maps.DeleteFunc(sources, func(_ string, source *run.Source) bool { return source.Section != run.ControlSection })
	header := []any{"source", "key", "min", "max", "units"}
	return byKey(ctx, v, "changed.csv", sources, header, func(ctx context.Context, key inventory.Key) ([]any, error) {
		cells, err := change(ctx, v, key)
		if fault.IsMalformed(err) {
			err = v.Run.Incomplete(err)
		}
		return cells, err
	})
}

// lostSources is why a run may lack whole sources: an aggregator has no file left to name them.
func lostSources(r *run.Run) error {
	for _, loss := range r.Losses {
		if loss.Aggregator != "" && !r.Records(loss.Aggregator) {
			return loss.Cause
		}
	}
	return nil
}

func change(ctx context.Context, v view.View, key inventory.Key) ([]any, error) {
	in, err := key.In(v)
	if err != nil {
		return nil, err
	}
	e, err := in.Entries(ctx)
	if err == nil && e.Values == nil { // joined runs may differ in its type
		in.Add(view.Step{Apply: asFloat64})
		e, err = in.Entries(ctx)
	}
	if err == nil && e.Values == nil { // or in its units, which is a change without a range
		if form, err := in.Empty(ctx); err != nil || !isRealScalar(form) {
			return nil, err
		}
		return []any{nil, nil, nil}, e.Refusal
	}
	if err != nil || !isRealScalar(e) {
		return nil, err
	}
	if e.Refusal != nil {
		return nil, e.Refusal
	}
	cells, err := stats.CellsOf(work.Quiet(ctx), e.ToReduce())
	if err != nil || !cells.Varies {
		return nil, err
	}
	label, err := e.Describe()
	return []any{cells.Min, cells.Max, label.Units}, err
}

func isRealScalar(e labelled.Entries) bool {
	return e.Values != nil && len(e.EntryShape()) == 0 && e.Values.DType().IsReal()
}

func asFloat64(_ context.Context, e labelled.Entries, _ view.Settings) (labelled.Entries, error) {
	if !isRealScalar(e) {
		return e, nil
	}
	return e.Convert(array.Float64), nil
}

// byKey has a line for each key that rest returns cells for.
func byKey(ctx context.Context, v view.View, name string, sources map[string]*run.Source, header []any,
	rest func(context.Context, inventory.Key) ([]any, error),
) (format.Content, error) {
	return format.Measure(ctx, v.ID.With(name), name, func(ctx context.Context) (format.Content, error) {
		lines, unlisted, err := inventory.Collect(ctx, v.Run.Whole, "sources", sources, func(key inventory.Key) ([]byte, error) {
			cells, err := rest(ctx, key)
			if err != nil {
				return nil, fmt.Errorf("%s %s: %w", key.Source.Name, key.Name, err)
			}
			if cells == nil {
				return nil, nil
			}
			return format.AppendLine(nil, append([]any{key.Source.Name, key.Name}, cells...)...), nil
		})
		if err == nil && len(unlisted) > 0 {
			err = v.Run.Incomplete(unlisted[0])
		}
		return format.Bytes(append(format.AppendLine(nil, header...), lines...)), err
	})
}
