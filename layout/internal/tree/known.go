package tree

import (
	"context"
	"slices"
	"strconv"

	"runfs/internal/array/reduce"
	"runfs/internal/format"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/report/grouped"
)

// RunsKnown is the Known of a folder of runs.
func RunsKnown(context.Context) names.Entries { return files(runsTableName) }

func (f runFolder) known(ctx context.Context) names.Entries {
	return slices.DeleteFunc(f.items(false, false).known(ctx), func(entry names.Entry) bool { return entry.Name == pulsesName })
}

func (s source) known(ctx context.Context) names.Entries {
	tables, _, _ := s.entriesTables()
	return append(s.items(0).known(ctx), files(tables...)...)
}

func (g *group) known(ctx context.Context) names.Entries { return g.items().known(ctx) }

func (f valueFolder) known(ctx context.Context) (all names.Entries) {
	if e, err := f.Entries(ctx); err == nil {
		all = append(f.items(e), f.columnsTable(e, func() bool { return false })...).known(ctx)
		all = slices.DeleteFunc(all, func(entry names.Entry) bool { return entry.Name == "axes" && f.axesItems(e) == nil })
	}
	if f.Key != nil {
		all = append(all, files("unreadable.csv")...)
	}
	return all
}

// knownOfTrains has the first train stand for all.
func (f valueFolder) knownOfTrains(ctx context.Context) (all names.Entries) {
	rows, err := f.rows(ctx)
	if err != nil || rows.Trains == 0 {
		return nil
	}
	e, err := f.Train(ctx, rows.Train(0))
	for _, form := range format.Formats {
		if err == nil && format.ByEnding(form.Ending()) == form && !form.ListedForTrains && form.Accepts(e) {
			all = append(all, files(strconv.FormatUint(rows.Train(0), 10)+form.Ending())...)
		}
	}
	return all
}

// knownOfStats has the mean stand for all the statistics.
func (f valueFolder) knownOfStats(ctx context.Context, e labelled.Entries) names.Entries {
	all := f.statsItems(e, grouped.Reads{}).known(ctx)
	if reduce.Check(e.Values) == nil {
		all = append(all, files(string(reduce.Mean)+".csv", string(reduce.Mean)+pictureEnding)...)
	}
	return all
}
