package tree

import (
	"context"
	"strconv"

	"runfs/internal/names"
	"runfs/internal/selector"
	"runfs/internal/view"
)

// narrow looks a selector up in the folder of a view. again makes that folder for another view.
func narrow(ctx context.Context, name string, v view.View, again func(view.View) *Node) (*Node, error) {
	narrowed, err := selector.Apply(ctx, v, name)
	if err != nil {
		return nil, err
	}
	weighed := func(v view.View) *Node {
		node := again(v)
		node.Weight += v.Weight()
		return node
	}
	if narrowed.Split == nil {
		return weighed(narrowed.View), nil
	}
	return &Node{
		List: Listed(names.Generate(narrowed.Parts(), names.Folder, func(i int64) string { return strconv.FormatInt(i, 10) })),
		Lookup: func(_ context.Context, name string) (*Node, error) {
			i, ok := partNumber(name)
			if !ok {
				return nil, Absent(name)
			}
			part, err := narrowed.Part(i)
			if err != nil {
				return nil, err
			}
			return weighed(part), nil
		},
	}, nil
}

func partNumber(name string) (int64, bool) {
	number, ok := names.Number(name)
	return int64(number), ok && number < 1<<63
}
