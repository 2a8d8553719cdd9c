package tree

import (
	"context"
	"path"
	"slices"
	"strings"

	"runfs/internal/array/reduce"
	"runfs/internal/format"
	"runfs/internal/names"
	"runfs/internal/report/grouped"
	"runfs/internal/report/preview"
)

const pictureEnding = ".png"

// statistics is mean.npy and the others, each with its unlisted twin.
func (f valueFolder) statistics(listed bool) (all items) {
	for _, s := range reduce.Statistics {
		for _, form := range []*format.Format{format.NPYFormat, format.RawFormat} {
			name := string(s) + form.Ending()
			all = append(all, item{name, names.File, listed && form == format.NPYFormat, func(ctx context.Context) (*Node, error) {
				return f.statistic(ctx, name)
			}})
		}
	}
	return all
}

// statistic is one of those in any format that is one file, or as a picture.
func (f valueFolder) statistic(ctx context.Context, name string) (*Node, error) {
	ending := path.Ext(name)
	s, form := reduce.Statistic(strings.TrimSuffix(name, ending)), format.ByEnding(ending)
	if !slices.Contains(reduce.Statistics, s) || form == nil && ending != pictureEnding {
		return nil, Absent(name)
	}
	if form == nil {
		return f.picture(ctx, s)
	}
	return f.inGroups(ctx, func(g grouped.Entries) (*Node, error) {
		switch e := g.Statistic(s); {
		case !form.Accepts(e):
			return nil, Absent(name)
		case form.Name == "csv": // whose lines are values here, not entries
			return fileIf(g.CSV(ctx, s))
		default:
			return openFormat(ctx, form, e, f.identity())
		}
	})
}

func (f valueFolder) picture(ctx context.Context, s reduce.Statistic) (*Node, error) {
	e, err := f.Entries(ctx)
	if err != nil {
		return nil, err
	}
	shown, remark, err := f.inOneImage(ctx, e)
	if err != nil {
		return nil, err
	}
	return shown.inGroups(ctx, func(g grouped.Entries) (*Node, error) { return fileIf(g.Picture(s, remark)) })
}

// inGroups makes a node that holds on to the entries as statistics take them.
func (f valueFolder) inGroups(ctx context.Context, open func(grouped.Entries) (*Node, error)) (*Node, error) {
	g, err := grouped.Of(ctx, f.View)
	if err != nil {
		return nil, err
	}
	node, err := open(g)
	if err == nil {
		node.Weight += g.Weight()
	}
	return node, err
}

func fileIf(content format.Content, err error) (*Node, error) {
	if err != nil {
		return nil, err
	}
	return FileOf(content), nil
}

func (f valueFolder) groupsTable(ctx context.Context) (*Node, error) {
	return f.inGroups(ctx, func(g grouped.Entries) (*Node, error) { return fileIf(g.Table(ctx)) })
}

// groupsCaption is nil without @by.
func (f valueFolder) groupsCaption() preview.Note {
	if f.By == nil {
		return nil
	}
	return func(ctx context.Context) (string, error) {
		g, err := grouped.Of(ctx, f.View)
		if err != nil {
			return "", err
		}
		return g.Caption(ctx)
	}
}
