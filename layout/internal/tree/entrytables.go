package tree

import (
	"context"
	"strings"

	"runfs/hdf"
	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/names"
	"runfs/internal/report/tables"
)

const entriesStem, tableEnding = "@entries.", "csv"

// entriesTable is @entries.csv or, in a source with several index groups, @entries.GROUP.csv.
func (s source) entriesTable(ctx context.Context, name string) (*Node, error) {
	groups, err := tables.EntryGroups(s.View)
	if err != nil {
		return nil, err
	}
	if len(groups) == 0 {
		groups = []string{""}
	}
	var known []string
	for _, group := range groups {
		own := entriesStem + tableEnding
		if group != "" {
			own = entriesStem + names.Encode(group) + "." + tableEnding
		}
		if known = append(known, own); own == name {
			return weighedFile(tables.Entries(ctx, s.View, group))
		}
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
