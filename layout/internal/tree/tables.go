package tree

import (
	"context"
	"slices"
	"strings"

	"runfs/internal/format"
	"runfs/internal/names"
	"runfs/internal/report/tables"
	"runfs/internal/selector"
)

// tables is the CSV files of a run. Those on all its keys open by name.
func (f runFolder) tables(listsTable bool) items {
	all := items{
		fileItem("keys.csv", func(ctx context.Context) (format.Content, error) { return tables.Keys(ctx, f.View) }).listedIf(false),
		fileItem("changed.csv", func(ctx context.Context) (format.Content, error) { return tables.Changed(ctx, f.View) }).listedIf(false),
		fileItem("run.csv", f.ownLine).listedIf(false),
	}
	if f.Columns == nil {
		return all
	}
	return append(all, item{"table.csv", names.File, listsTable, func(ctx context.Context) (*Node, error) {
		return weighedFile(tables.Columns(ctx, f.View))
	}})
}

// ownLine is the run's line of @runs.csv, which opens no other run.
func (f runFolder) ownLine(ctx context.Context) (format.Content, error) {
	return tables.Runs(ctx, func(_ context.Context, visit func(tables.Run) error) error { return visit(tables.Run{View: f.View}) }, nil)
}

// hasShortTable reports whether table.csv is quick enough to size for ls -l.
func (f runFolder) hasShortTable(ctx context.Context) bool {
	total := float64(len(f.Run.Trains))
	for _, ref := range f.Columns {
		total += storedValues(ctx, f.View, ref)
	}
	return total <= format.MostListed
}

// RunsLookup is the Lookup of a folder of runs, for the names that are no places.
func RunsLookup(each tables.EachRun) func(context.Context, string) (*Node, error) {
	return runsTable{each: each}.lookup
}

const runsTableName = "@runs.csv"

type runsTable struct {
	each tables.EachRun
	refs []string
}

func (t runsTable) lookup(ctx context.Context, name string) (*Node, error) {
	switch {
	case name == runsTableName:
		content, err := tables.Runs(ctx, t.each, t.refs)
		if err != nil {
			return nil, err
		}
		return FileOf(content), nil
	case !strings.HasPrefix(name, "@columns="):
		return nil, Absent(name)
	}
	s, err := selector.Parse(name, selector.InRun)
	if err != nil {
		return nil, err
	}
	t.refs = slices.Concat(t.refs, s.Refs())
	return &Node{Lookup: t.lookup, List: Listed(names.Entries{}), Known: RunsKnown}, nil
}
