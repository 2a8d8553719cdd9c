package grouped

import (
	"context"

	"runfs/internal/array"
	"runfs/internal/array/reduce"
	"runfs/internal/format"
	"runfs/internal/labelled"
	"runfs/internal/report/preview"
	"runfs/internal/report/stats"
)

// HasMeans reports whether each group has one mean, so that the table shows it and it can be plotted.
func HasMeans(e labelled.Entries) bool { return e.Values.DType().IsReal() && len(e.EntryShape()) == 0 }

// HasShortTable reports whether the size of the table takes little reading. Without means it takes
// no more than the size of each statistic does.
func HasShortTable(e labelled.Entries) bool {
	return !HasMeans(e) || e.Reads(float64(e.Rows.Count)) <= format.MostListed
}

// Table is a CSV with a line for each group.
func (g Entries) Table(ctx context.Context) (format.Content, error) {
	return format.Measure(ctx, g.entries.ID, "groups.csv of "+g.entries.Title, func(ctx context.Context) (format.Content, error) {
		sizes, err := g.groups.Sizes(ctx)
		if err != nil {
			return nil, err
		}
		entries := array.Compute(array.Int64, g.groups.Len(), func(i int64) (uint64, error) { return uint64(sizes[i]), nil })
		columns := []format.Column{format.FullColumn(g.by.Column, g.axis.Coordinates), format.FullColumn("entries", entries)}
		if HasMeans(g.entries) {
			counts, err := floats(ctx, g.Statistic(reduce.Count).Values)
			if err != nil {
				return nil, err
			}
			counted := func(group int64) (int64, bool) { return group, counts[group] > 0 }
			for _, s := range []reduce.Statistic{reduce.Mean, reduce.Std, reduce.Min, reduce.Max} {
				columns = append(columns, format.Column{Name: string(s), Values: g.Statistic(s).Values, Row: counted})
			}
		}
		return format.Columns(ctx, g.groups.Len(), columns)
	})
}

// Preview plots the mean of each group. It is drawn when it is read.
func (g Entries) Preview() format.Content {
	return preview.Drawn(g.entries, func(ctx context.Context, label labelled.Label) (_ []byte, err error) {
		plot := preview.Groups{Axis: g.by.Column, Whole: g.by.Scan == nil, Title: g.entries.Title, MeanUnits: label.Units}
		if g.by.Scan != nil {
			plot.AxisUnits = g.by.Scan.Units
		}
		if plot.Places, err = floats(ctx, g.axis.Coordinates); err != nil {
			return nil, err
		}
		if plot.Means, err = floats(ctx, g.Statistic(reduce.Mean).Values); err != nil {
			return nil, err
		}
		return plot.PNG()
	})
}

func floats(ctx context.Context, a array.Array) ([]float64, error) {
	data := make([]byte, array.ByteLen(a))
	err := a.Read(ctx, 0, data)
	return stats.Floats(nil, a.DType(), data), err
}
