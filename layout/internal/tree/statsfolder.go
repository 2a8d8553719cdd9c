package tree

import (
	"context"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/array/reduce"
	"runfs/internal/format"
	"runfs/internal/labelled"
	"runfs/internal/report/grouped"
	"runfs/internal/report/preview"
	"runfs/internal/report/stats"
	"runfs/internal/work"
)

// stats is the folder of that name.
func (f valueFolder) stats(e labelled.Entries) *Node {
	var all items
	if stats.CanSummarise(e.Values.DType()) {
		summary := jsonItem("summary.json", func(ctx context.Context) (any, error) {
			e, err := f.EntriesWithGaps(ctx)
			if err != nil {
				return nil, err
			}
			return pass(ctx, "summary.json", e, stats.SummaryMemory, func(ctx context.Context) (any, error) { return stats.Summary(ctx, e.ToReduce()) })
		})
		all = append(all, summary.listedIf(e.Reads(float64(array.Len(e.Values))) <= format.MostListed))
	}
	if reduce.Check(e.Values) == nil {
		all = append(all, f.statistics()...)
	}
	if f.By != nil {
		all = append(all, f.groupsTable(e))
	}
	if f.By != nil && grouped.HasMeans(e) {
		all = append(all, fileItem("preview.png", f.groupsPreview))
	} else if preview.Can(e.Values.DType(), e.Values.Shape()) {
		all = append(all, fileItem("preview.png", func(ctx context.Context) (format.Content, error) { return f.preview(ctx, e) }))
	}
	value := textItem("value.txt", func(ctx context.Context) (string, error) { return f.singleValue(ctx) })
	node := append(all, value.listedIf(false)).folder()
	node.Weight = e.Weight()
	return node
}

func (f valueFolder) singleValue(ctx context.Context) (string, error) {
	e, err := f.EntriesWithGaps(ctx)
	if err == nil {
		e, err = e.Padded(ctx)
	}
	if err != nil {
		return "", err
	}
	return pass(ctx, "value.txt", e, stats.ValueMemory(e.Values), func(ctx context.Context) (string, error) {
		return stats.WholeValue(ctx, e.ToReduce(), stats.Settings{RTol: f.RTol, ATol: f.ATol, Reduce: f.Reduce})
	})
}

type passKey struct {
	id   work.ID
	name string
}

// pass makes the content of a file as owned work. The file's node keeps the result.
func pass[T any](ctx context.Context, name string, e labelled.Entries, memory int64, run func(context.Context) (T, error)) (T, error) {
	return work.Do(ctx, passKey{e.ID, name}, work.Job[T]{
		Name: name + " of " + e.Title, Memory: memory,
		Run: func(ctx context.Context) (T, int64, error) {
			value, err := run(ctx)
			return value, cache.Unkept, err
		},
	})
}
