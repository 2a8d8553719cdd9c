package tree

import (
	"context"
	"slices"
	"strings"

	"runfs/hdf"
	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/names"
	"runfs/internal/report/tables"
)

const entriesStem, tableEnding = "@entries.", "csv"

// entriesTables is @entries.csv or, in a source with several index groups, @entries.GROUP.csv for each.
func (s source) entriesTables() (known, groups []string, err error) {
	if groups, err = tables.EntryGroups(s.View); err == nil && len(groups) == 0 {
		groups = []string{""}
	}
	for _, group := range groups {
		if group != "" {
			group = names.Encode(group) + "."
		}
		known = append(known, entriesStem+group+tableEnding)
	}
	return known, groups, err
}

func (s source) entriesTable(ctx context.Context, name string) (*Node, error) {
	known, groups, err := s.entriesTables()
	if err != nil {
		return nil, err
	}
	if i := slices.Index(known, name); i >= 0 {
		return weighedFile(tables.Entries(ctx, s.View, groups[i]))
	}
	return nil, fault.New(fault.ErrNotFound, "this source has no %s, but it has %s", name, strings.Join(known, " "))
}

func (g *group) table(ctx context.Context) (*Node, error) {
	if g.object.Kind() != hdf.KindGroup {
		return nil, fault.ErrNotFound
	}
	return weighedFile(tables.Group(ctx, g.place()))
}

func (g *group) original(context.Context) (*Node, error) {
	original, err := g.file.Original()
	if err != nil {
		return nil, err
	}
	return FileOf(original), nil
}

func weighedFile(content format.Content, weight int64, err error) (*Node, error) {
	if err != nil {
		return nil, err
	}
	node := FileOf(content)
	node.Weight += weight
	return node, nil
}
