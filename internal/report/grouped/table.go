package grouped

import (
	"context"

	"runfs/internal/array"
	"runfs/internal/array/reduce"
	"runfs/internal/format"
	"runfs/internal/labelled"
)

// HasMeans reports whether each group has one mean, so that the table shows it and it can be plotted.
func HasMeans(e labelled.Entries) bool { return e.Values.DType().IsReal() && len(e.EntryShape()) == 0 }

// Table is a CSV with a line for each group.
func (g Entries) Table(ctx context.Context) (format.Content, error) {
	return format.Measure(ctx, g.entries.ID, "groups.csv of "+g.entries.Title, func(ctx context.Context) (format.Content, error) {
		sizes, err := g.sizes(ctx)
		if err != nil {
			return nil, err
		}
		entries := array.Compute(array.Int64, g.groups.Len(), func(i int64) (uint64, error) { return uint64(sizes[i]), nil })
		columns := append(axisColumns(g.axes(), g.shape()), format.FullColumn("entries", entries))
		if HasMeans(g.entries) {
			data := make([]byte, 8*g.groups.Len())
			if err := g.input().Stats(reduce.Count, g.groups).Read(ctx, 0, data); err != nil {
				return nil, err
			}
			counted := func(group int64) (int64, bool) { return group, array.LoadInt(data[8*group:][:8]) > 0 }
			for _, s := range []reduce.Statistic{reduce.Mean, reduce.Std, reduce.Min, reduce.Max} {
				columns = append(columns, format.Column{Name: string(s), Values: g.input().Stats(s, g.groups), Row: counted})
			}
		}
		return format.Columns(ctx, g.groups.Len(), columns)
	})
}
