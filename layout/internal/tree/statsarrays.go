package tree

import (
	"context"

	"runfs/internal/array/reduce"
	"runfs/internal/format"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/report/grouped"
)

// inGroups is the entries as statistics take them: with their gaps, and in the groups of @by if it is in the path.
func (f valueFolder) inGroups(ctx context.Context) (grouped.Entries, error) {
	e, err := f.EntriesWithGaps(ctx)
	if err != nil {
		return grouped.Entries{}, err
	}
	return grouped.By(ctx, e, f.By)
}

// statistics is mean.npy and the others, each with its unlisted twin.
func (f valueFolder) statistics() (all items) {
	for _, s := range reduce.Statistics {
		for _, form := range []*format.Format{format.NPYFormat, format.RawFormat} {
			all = append(all, item{string(s) + form.Ending(), names.File, form == format.NPYFormat, func(ctx context.Context) (*Node, error) {
				g, err := f.inGroups(ctx)
				if err != nil {
					return nil, err
				}
				node, err := openFormat(ctx, form, g.Statistic(s), f.identity())
				if err == nil {
					node.Weight += g.Weight()
				}
				return node, err
			}})
		}
	}
	return all
}

func (f valueFolder) groupsTable(e labelled.Entries) item {
	return fileItem("groups.csv", func(ctx context.Context) (format.Content, error) {
		g, err := f.inGroups(ctx)
		if err != nil {
			return nil, err
		}
		return g.Table(ctx)
	}).listedIf(grouped.HasShortTable(e))
}

func (f valueFolder) groupsPreview(ctx context.Context) (format.Content, error) {
	g, err := f.inGroups(ctx)
	if err != nil {
		return nil, err
	}
	return g.Preview(), nil
}
