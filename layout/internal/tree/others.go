package tree

import (
	"context"
	"slices"

	"runfs/internal/fault"
	"runfs/internal/names"
	"runfs/internal/view"
)

// maxSoftLinks ends a cycle of links on the way to a REF.
const maxSoftLinks = 40

// viewOf is all of a dataset of the group, whose selectors may name the file's others.
func (g *group) viewOf(d view.Dataset) view.View {
	d.Other = g.other
	v := view.OfDataset(d, g.inputs)
	v.Follow = FollowView
	return v
}

// other is view.Dataset.Other. It goes through the tree's own folders and links, and so finds a dataset as it shows there.
func (g *group) other(ctx context.Context, fromRoot bool, path []string) (view.View, error) {
	var way []*Node
	for at := g; at != nil; at = at.parent {
		way = append(way, at.node())
	}
	slices.Reverse(way)
	if fromRoot {
		way = way[:1]
	}
	rest := make([]string, len(path))
	for i, name := range path {
		rest[i] = names.Encode(name)
	}
	for links := 0; len(rest) > 0; {
		name, at := rest[0], way[len(way)-1]
		rest = rest[1:]
		if name == ".." && len(way) > 1 {
			way = way[:len(way)-1]
			continue
		}
		if at.View != nil || links > maxSoftLinks {
			return view.View{}, fault.ErrNotFound
		}
		child, err := at.Child(ctx, name)
		switch {
		case err != nil:
			return view.View{}, err
		case child.Kind == names.Symlink:
			rest, links = append(namesIn(child.Target), rest...), links+1
		default:
			way = append(way, child)
		}
	}
	switch found := way[len(way)-1]; {
	case found.View != nil:
		return *found.View, nil
	case found.Role == RoleGroup:
		return view.View{}, fault.ErrNotFound
	}
	// A dataset that is damaged, or whose link leads nowhere, must not give way to another of its name.
	return view.View{}, fault.New(fault.ErrUnreadable, "%s cannot be read; its own folder says why", path[len(path)-1])
}
