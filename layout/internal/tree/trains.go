package tree

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/format"
	"runfs/internal/names"
	"runfs/internal/run"
	"runfs/internal/view"
)

// trainsFolder is a run's data, train first.
func trainsFolder(v view.View) *Node {
	trains := v.Run.Trains
	return &Node{
		List: Listed(names.Generate(int64(len(trains)), names.Folder, func(i int64) string { return strconv.FormatUint(trains[i], 10) })),
		Lookup: func(_ context.Context, name string) (*Node, error) {
			id, ok := names.Number(name)
			if !ok || !v.Run.Has(id) {
				return nil, Absent(name)
			}
			t := train{v.Run, id}
			node := sourceTree{view: v, leaf: t.sourceFolder, lists: t.hasSource}.folder("")
			node.Xattrs = fixedXattrs(trainXattr(id))
			return node, nil
		},
	}
}

type train struct {
	view *run.View
	id   uint64
}

// hasGroup is true where it cannot tell, so that reading shows the cause.
func (t train) hasGroup(ctx context.Context, source *run.Source, group string) bool {
	rows, err := t.view.Rows(ctx, source, group)
	return err != nil || rows.Has(t.id)
}

func (t train) hasSource(ctx context.Context, source *run.Source) bool {
	if current := t.view.Whole.Current(source); current != nil {
		source = current
	}
	groups, err := source.Groups()
	return err != nil || slices.ContainsFunc(groups, func(group string) bool { return t.hasGroup(ctx, source, group) })
}

func (t train) sourceFolder(source view.View) *Node {
	return &Node{
		ListIn: func(ctx context.Context, form *format.Format) (names.Chosen, error) {
			return t.listKeysIn(ctx, source, form)
		},
		List: func(ctx context.Context) (names.Listing, error) { return t.listKeys(ctx, source) },
		Lookup: func(ctx context.Context, name string) (*Node, error) {
			key, err := findKey(source, strings.TrimSuffix(name, path.Ext(name)))
			if err != nil {
				return nil, err
			}
			return valueFolder{key}.trainFile(ctx, t.id, name)
		},
	}
}

func (t train) listKeys(ctx context.Context, v view.View) (names.Listing, error) {
	keys, err := v.Source.Keys()
	entries := names.Entries{}
	for _, name := range keys {
		if !t.hasGroup(ctx, v.Source, v.Source.GroupOf(name)) {
			continue
		}
		ending := format.NPYFormat.Ending()
		if key, err := v.InKey(name); err == nil {
			if v.Source.Runs > 1 && !(train{key.Key.View, t.id}).hasGroup(ctx, v.Source, key.Key.Group()) {
				continue // the train's run lacks the key
			}
			ending = valueFolder{key}.trainEndings(ctx)[0]
		}
		entries = append(entries, names.Entry{Name: names.Encode(name) + ending, Kind: names.File})
	}
	return entries.Sorted(), cmp.Or(err, ctx.Err())
}
