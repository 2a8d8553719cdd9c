package tree

import (
	"context"
	"slices"

	"runfs/internal/format"
	"runfs/internal/names"
)

// item is a name that runfs puts in a folder. Its node is made when it is looked up.
type item struct {
	name   string
	kind   names.Kind
	listed bool
	make   func(ctx context.Context) (*Node, error)
}

type items []item

func (all items) lookup(ctx context.Context, name string) (*Node, error) {
	for _, it := range all {
		if it.name == name {
			return it.make(ctx)
		}
	}
	return nil, Absent(name)
}

func (all items) has(name string) bool {
	return slices.ContainsFunc(all, func(it item) bool { return it.name == name })
}

func (all items) entries() names.Entries {
	entries := names.Entries{}
	for _, it := range all {
		if it.listed {
			entries = append(entries, names.Entry{Name: it.name, Kind: it.kind})
		}
	}
	return entries
}

func (all items) folder() *Node {
	return &Node{Lookup: all.lookup, List: Listed(all.entries()), ListIn: all.listIn, Known: all.known}
}

func subfolder(name string, make func() *Node) item {
	return item{name, names.Folder, true, func(context.Context) (*Node, error) { return make(), nil }}
}

func fileItem(name string, write func(ctx context.Context) (format.Content, error)) item {
	return item{name, names.File, true, func(ctx context.Context) (*Node, error) {
		content, err := write(ctx)
		if err != nil {
			return nil, err
		}
		return FileOf(content), nil
	}}
}

func jsonItem(name string, describe func(ctx context.Context) (any, error)) item {
	return fileItem(name, func(ctx context.Context) (format.Content, error) {
		value, err := describe(ctx)
		if err != nil {
			return nil, err
		}
		text, err := format.JSON(value)
		return format.Bytes(text), err
	})
}

func textItem(name string, write func(ctx context.Context) (string, error)) item {
	return fileItem(name, func(ctx context.Context) (format.Content, error) {
		text, err := write(ctx)
		return format.Bytes([]byte(text)), err
	})
}

func (it item) listedIf(listed bool) item {
	it.listed = listed
	return it
}

// refused keeps an item's name, but makes looking it up fail if there is an error.
func (it item) refused(err error) item {
	if err != nil {
		it.make = func(context.Context) (*Node, error) { return nil, err }
	}
	return it
}

// refused is item.refused for every item. It changes all.
func (all items) refused(err error) items {
	for i := range all {
		all[i] = all[i].refused(err)
	}
	return all
}
