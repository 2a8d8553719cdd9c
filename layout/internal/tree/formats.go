package tree

import (
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/labelled"
	"runfs/internal/names"
)

// formatItems is the values in each format that accepts them.
func (f valueFolder) formatItems(e labelled.Entries) items {
	var all items
	for _, form := range format.Formats {
		if form.Accepts(e) {
			all = append(all, item{form.Entry, form.Kind(), form.Listed != nil && form.Listed(e), func(ctx context.Context) (*Node, error) {
				if form.Filling == nil {
					return openFormat(ctx, form, e, f.identity())
				}
				unfilled, err := f.Unfilled(ctx)
				if err != nil {
					return nil, err
				}
				return openFormat(ctx, form.WithFill(f.Fill), unfilled, f.identity())
			}})
		}
	}
	return all
}

func openFormat(ctx context.Context, f *format.Format, e labelled.Entries, identity []Xattr) (*Node, error) {
	out, err := f.Open(ctx, e)
	if err != nil {
		return nil, err
	}
	node := outputNode(out, e, identity)
	node.Weight += e.Weight()
	return node, nil
}

func outputNode(out format.Output, e labelled.Entries, identity []Xattr) *Node {
	var node *Node
	if out.Content != nil {
		node = FileOf(out.Content)
	} else {
		node = &Node{Weight: out.Weight, List: Listed(out.Listing), Lookup: func(ctx context.Context, name string) (*Node, error) {
			member, err := out.Lookup(ctx, name)
			switch {
			case errors.Is(err, fault.ErrNotFound):
				return nil, Absent(name)
			case err != nil:
				return nil, err
			case member.Content != nil: // one of a great many
				return unkept(outputNode(member, e, identity)), nil
			}
			return outputNode(member, e, identity), nil
		}}
	}
	if out.Train != nil {
		identity = append(slices.Clip(identity), trainXattr(*out.Train))
	}
	if out.Values != nil {
		node.Xattrs = valueXattrs(e, out.Values, identity)
	}
	return node
}

func trainXattr(train uint64) Xattr { return Xattr{"user.train_id", strconv.FormatUint(train, 10)} }

// smallFile is one of a great many files, in the format of its ending. It is not worth
// keeping unless it took a pass.
func smallFile(ctx context.Context, name string, e labelled.Entries, identity []Xattr) (*Node, error) {
	f := format.ByEnding(path.Ext(name))
	if f == nil || !f.Accepts(e) {
		return nil, fault.ErrNotFound
	}
	e.FileStem = strings.TrimSuffix(name, f.Ending())
	node, err := openFormat(ctx, f, e, identity)
	if err == nil && !f.Measured && !e.IsVariable() {
		node = unkept(node)
	}
	return node, err
}

// smallEndings is those with which such files are listed.
func smallEndings(e labelled.Entries) (endings []string) {
	for _, f := range format.Formats {
		if f.ListedForTrains && f.Accepts(e) {
			endings = append(endings, f.Ending())
		}
	}
	return endings
}

// vectorItems is NAME.npy and its unlisted twin, for an array that runfs makes itself.
func vectorItems(name string, a array.Array, identity []Xattr, weight int64) items {
	twin := func(f *format.Format, listed bool) item {
		return item{name + f.Ending(), names.File, listed, func(ctx context.Context) (*Node, error) {
			node, err := openFormat(ctx, f, labelled.Entries{Values: a}, identity)
			if err == nil {
				node.Weight += weight
			}
			return node, err
		}}
	}
	return items{twin(format.NPYFormat, true), twin(format.RawFormat, false)}
}

// refusedArrays is the array files of values that cannot be read at all.
func refusedArrays(cause error, listed bool) items {
	return items{
		{name: format.NPYFormat.Entry, kind: names.File, listed: listed},
		{name: format.RawFormat.Entry, kind: names.File, listed: listed},
	}.refused(cause)
}
