package tables

import (
	"context"
	"fmt"
	"math"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/labelled"
	"runfs/internal/view"
)

const maxCells = 100_000_000

// Columns is table.csv: the time and the REFs of @columns, for each train in view. It also returns
// the memory that its indexes hold. It must be called while a name is looked up.
func Columns(ctx context.Context, v view.View) (_ format.Content, weight int64, err error) {
	if err := v.Run.Incomplete(nil); err != nil {
		return nil, 0, err
	}
	trains, id := v.Run.Trains, v.ID
	if cells := len(trains) * (2 + len(v.Columns)); cells > maxCells {
		return nil, 0, fault.New(fault.ErrTooLarge, "a CSV of %d values is over the limit of 100 million: select fewer trains", cells)
	}
	nanoseconds, err := v.Run.Nanoseconds()
	if err != nil {
		return nil, 0, err
	}
	columns := []format.Column{{Name: "time", Values: v.Run.Timestamps(), Row: func(i int64) (int64, bool) {
		return i, nanoseconds[i] != 0 && nanoseconds[i] <= math.MaxInt64
	}}}
	weight = v.Run.Weight()
	for _, ref := range v.Columns {
		e, err := v.Ref(ctx, ref)
		if err != nil {
			return nil, 0, fmt.Errorf("@columns: %w", err)
		}
		columns = append(columns, format.Column{Name: ref, Values: e.Values, Gaps: e.Absent(), Row: func(i int64) (int64, bool) {
			first, count := e.Rows.Bounds(trains[i])
			return first, count > 0
		}})
		id, weight = id.And(e.ID), weight+e.Weight()+v.Weight()
	}
	content, err := format.Measure(ctx, id, "table.csv", func(ctx context.Context) (format.Content, error) {
		return format.Table(ctx, v.Run.TrainIDs(), columns)
	})
	return content, weight, err
}

// EntryColumns is the table.csv of a key or a dataset: a line for each of its entries, with the REFs of @columns.
func EntryColumns(ctx context.Context, v view.View, e labelled.Entries) (_ format.Content, weight int64, err error) {
	if len(e.Values.Shape()) == 0 {
		return nil, 0, fault.New(fault.ErrInvalid, "@columns: a single value has no entries")
	}
	var columns []format.Column
	if e.Rows != nil {
		columns = append(columns, format.FullColumn("train_id", e.TrainIDs()))
	}
	columns = append(columns, format.FullColumn("entry", e.EntryPositions()))
	if len(e.EntryShape()) == 0 && e.HasArray() && (e.Values.DType().Kind != array.Void || e.Values.DType().Fields != nil) {
		padded, err := e.Padded(ctx)
		if err != nil {
			return nil, 0, err
		}
		columns = append(columns, format.FullColumn("value", padded.Values))
	}
	weight = e.Weight()
	for _, ref := range v.EntryColumns {
		paired, err := ref.For(ctx, e)
		if err != nil {
			return nil, 0, fmt.Errorf("@columns: %w", err)
		}
		column := format.FullColumn(ref.Text, paired.Values)
		column.Gaps = paired.Absent()
		columns, weight = append(columns, column), weight+paired.Weight()
	}
	content, err := format.Measure(ctx, e.ID.With("columns"), "table.csv of "+e.Title, func(ctx context.Context) (format.Content, error) {
		return format.Columns(ctx, e.Values.Shape()[0], columns)
	})
	return content, weight, err
}

// IsShort reports whether EntryColumns is quick enough to size for ls -l.
func IsShort(ctx context.Context, v view.View, e labelled.Entries) bool {
	values := float64(array.Count(e.Values.Shape()[:min(1, len(e.Values.Shape()))]))
	if len(e.EntryShape()) == 0 {
		values += e.Reads(values)
	}
	for _, ref := range v.EntryColumns {
		values += ref.Reads(ctx, e)
	}
	return values <= format.MostListed
}
