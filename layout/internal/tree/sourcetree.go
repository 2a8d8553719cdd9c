package tree

import (
	"context"
	"errors"
	"slices"
	"strings"

	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/names"
	"runfs/internal/parallel"
	"runfs/internal/run"
	"runfs/internal/view"
)

// sourceTree makes folders of the slashes in sources' names, under sources/ and trains/ID/.
type sourceTree struct {
	view view.View
	// auxiliary says that the sources are the auxiliary ones.
	auxiliary bool
	// leaf is the folder of one source.
	leaf func(source view.View) *Node
	// lists says whether to list a source. All are listed if it is nil.
	lists func(ctx context.Context, source *run.Source) bool
}

func (t sourceTree) sources() map[string]*run.Source {
	if t.auxiliary {
		return t.view.Run.Whole.Auxiliary
	}
	return t.view.Run.Whole.Sources
}

// under is the sources whose names begin with prefix.
func (t sourceTree) under(prefix string) []*run.Source {
	var sources []*run.Source
	for name, source := range t.sources() {
		if strings.HasPrefix(name, prefix) {
			sources = append(sources, source)
		}
	}
	return sources
}

// folder is what lies under prefix, which is empty or ends in a slash.
func (t sourceTree) folder(prefix string) *Node {
	return &Node{
		Lookup: func(_ context.Context, name string) (*Node, error) { return t.lookup(prefix, name) },
		List:   func(ctx context.Context) (names.Listing, error) { return t.list(ctx, prefix) },
	}
}

func (t sourceTree) list(ctx context.Context, prefix string) (names.Entries, error) {
	sources := t.under(prefix)
	entries := make(names.Entries, len(sources))
	err := parallel.Each(ctx, len(sources), func(i int) error {
		name, _, isDeeper := strings.Cut(sources[i].Name[len(prefix):], "/")
		if t.lists != nil && !t.lists(ctx, sources[i]) {
			return nil
		}
		entries[i].Name = names.Encode(name)
		if !isDeeper && t.view.Run.Whole.Current(sources[i]) != nil {
			entries[i].Kind = names.Symlink
		}
		return ctx.Err()
	})
	return entries.Sorted(), err
}

func (t sourceTree) lookup(prefix, name string) (*Node, error) {
	decoded, ok := names.Decode(name)
	if !ok || strings.Contains(decoded, "/") {
		return nil, Absent(name)
	}
	source := t.sources()[prefix+decoded]
	if source == nil {
		if len(t.under(prefix+decoded+"/")) == 0 {
			return nil, fault.ErrNotFound
		}
		return t.folder(prefix + decoded + "/"), nil
	}
	if current := t.view.Run.Whole.Current(source); current != nil {
		return linkUp(strings.Count(prefix, "/"), names.EncodePath(current.Name)), nil
	}
	if len(t.under(source.Name+"/")) == 0 {
		return t.leaf(t.view.InSource(source)), nil
	}
	return overlay(t.leaf(t.view.InSource(source)), t.folder(source.Name+"/")), nil
}

// overlay is for a source whose name is also the start of other sources' names.
func overlay(source, deeper *Node) *Node {
	both := *source
	both.Lookup = func(ctx context.Context, name string) (*Node, error) {
		node, err := source.Lookup(ctx, name)
		if errors.Is(err, fault.ErrNotFound) {
			return deeper.Lookup(ctx, name)
		}
		return node, err
	}
	withDeeper := func(ctx context.Context, own names.Listing) (names.Listing, error) {
		others, err := deeper.List(ctx)
		if err != nil {
			return nil, err
		}
		return slices.Concat(own.(names.Entries), others.(names.Entries)).Sorted(), nil
	}
	both.List = func(ctx context.Context) (names.Listing, error) {
		own, err := source.List(ctx)
		if err != nil {
			return nil, err
		}
		return withDeeper(ctx, own)
	}
	both.ListIn = func(ctx context.Context, form *format.Format) (names.Chosen, error) {
		chosen, err := source.Chosen(ctx, form)
		if err != nil {
			return chosen, err
		}
		chosen.Listing, err = withDeeper(ctx, chosen.Listing)
		return chosen, err
	}
	return &both
}
