package tree

import (
	"context"

	"runfs/cache"
	"runfs/internal/array/reduce"
	"runfs/internal/format"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/report/grouped"
	"runfs/internal/report/preview"
	"runfs/internal/report/stats"
	"runfs/internal/work"
)

// stats is the folder of that name.
func (f valueFolder) stats(e labelled.Entries) *Node {
	return &Node{
		Weight: e.Weight(),
		Known:  func(ctx context.Context) names.Entries { return f.knownOfStats(ctx, e) },
		List: func(ctx context.Context) (names.Listing, error) {
			return f.statsItems(e, grouped.ReadsOf(ctx, f.View, e)).entries(), nil
		},
		ListIn: func(ctx context.Context, form *format.Format) (names.Chosen, error) {
			return f.statsItems(e, grouped.ReadsOf(ctx, f.View, e)).listIn(ctx, form)
		},
		Lookup: func(ctx context.Context, name string) (*Node, error) {
			if all := f.statsItems(e, grouped.Reads{}); all.has(name) || reduce.Check(e.Values) != nil {
				return all.lookup(ctx, name)
			}
			return f.statistic(ctx, name)
		},
	}
}

// statsItems lists a file only if its size takes little reading.
func (f valueFolder) statsItems(e labelled.Entries, reads grouped.Reads) (all items) {
	if stats.CanSummarise(e.Values.DType()) {
		summary := jsonItem("summary.json", func(ctx context.Context) (any, error) {
			g, err := grouped.Of(ctx, f.View)
			if err != nil {
				return nil, err
			}
			return pass(ctx, "summary.json", e, stats.SummaryMemory, g.Summary)
		})
		all = append(all, summary.listedIf(reads.Summary <= format.MostListed))
	}
	if reduce.Check(e.Values) == nil {
		all = append(all, f.statistics(reads.Shape <= format.MostListed)...)
	}
	if f.By != nil {
		all = append(all, item{"groups.csv", names.File, reads.Table <= format.MostListed, f.groupsTable})
	}
	if f.By != nil && grouped.HasMeans(e) {
		all = append(all, item{"preview.png", names.File, reads.Shape <= format.MostListed, func(ctx context.Context) (*Node, error) {
			return f.statistic(ctx, string(reduce.Mean)+pictureEnding)
		}})
	} else if preview.Can(e.Values.DType(), e.Values.Shape()) {
		all = append(all, fileItem("preview.png", func(ctx context.Context) (format.Content, error) { return f.preview(ctx, e) }))
	}
	value := textItem("value.txt", func(ctx context.Context) (string, error) { return f.singleValue(ctx) })
	return append(all, value.listedIf(false))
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
