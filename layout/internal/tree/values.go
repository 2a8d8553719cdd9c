package tree

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/report/tables"
	"runfs/internal/selector"
	"runfs/internal/view"
)

// valueFolder is the folder of a key or a dataset. It holds no index, which would escape the cache's budget.
type valueFolder struct{ view.View }

func valueNode(v view.View) *Node {
	f := valueFolder{v}
	node := &Node{Role: RoleKey, View: &f.View, Lookup: f.lookup, List: f.list, ListIn: f.listIn, Known: f.known, Xattrs: f.xattrs}
	if v.Dataset != nil {
		node.Role, node.Weight = RoleDataset, 2048
		for _, d := range v.Dataset.Stored.Datasets {
			node.Weight += d.Weight()
		}
	}
	return node
}

func (f valueFolder) list(ctx context.Context) (names.Listing, error) {
	e, err := f.Entries(ctx)
	if err != nil {
		return nil, err
	}
	return append(f.items(e), f.columnsTable(e, func() bool { return tables.IsShort(ctx, f.View, e) })...).entries(), nil
}

func (f valueFolder) lookup(ctx context.Context, name string) (*Node, error) {
	if selector.Is(name) {
		return narrow(ctx, name, f.View, valueNode)
	}
	if f.Key != nil && name == "trains" { // single trains read even where the whole does not
		return f.trains(), nil
	}
	if f.Key != nil && name == "unreadable.csv" {
		return fileIf(tables.Unreadable(ctx, f.View))
	}
	e, err := f.Entries(ctx)
	if err != nil {
		return nil, err
	}
	if e.Scale.Mixed && strings.HasPrefix(name, "data.") {
		return nil, fault.New(fault.ErrNotFound, "the units of %s differ between trains; read trains/, or select trains that are alike, or in openPMD add @si", f.Key.Name)
	}
	if f.Key != nil && e.Values == nil && strings.HasPrefix(name, "data.") {
		return nil, fault.New(fault.ErrNotFound, "%s changes its shape, type or units between trains; read trains/, or select trains that are alike", f.Key.Name)
	}
	return append(f.items(e), f.columnsTable(e, func() bool { return false })...).lookup(ctx, name)
}

// columnsTable is table.csv, if @columns asks for it.
func (f valueFolder) columnsTable(e labelled.Entries, listed func() bool) items {
	if f.EntryColumns == nil || e.Values == nil {
		return nil
	}
	return items{{"table.csv", names.File, listed(), func(ctx context.Context) (*Node, error) {
		return weighedFile(tables.EntryColumns(ctx, f.View, e))
	}}}.refused(e.Refusal)
}

// tooLarge refuses a dataset of which only regions can be read, because its bytes cannot be counted.
func tooLarge(e labelled.Entries) error {
	if err := array.CheckSize(e.Values.DType(), e.Values.Shape()); err != nil {
		return fmt.Errorf("%s: %w; select a part with @roi", e.Title, err)
	}
	return nil
}

func (f valueFolder) items(e labelled.Entries) items {
	var all items
	switch {
	case e.Values == nil:
	case tooLarge(e) != nil:
		all = refusedArrays(tooLarge(e), false)
	default:
		all = append(f.formatItems(e), f.axesFolder(e))
		if e.HasArray() {
			all = append(all, subfolder("stats", func() *Node { return f.stats(e) }).refused(e.Refusal))
		}
	}
	if f.Key != nil {
		all = append(all, f.trainVectors(e)...)
	}
	all = append(all, jsonItem("info.json", func(ctx context.Context) (any, error) { return f.info(ctx, e) }))
	if f.Key != nil {
		all = append(all, subfolder("trains", f.trains))
	}
	if f.IsStored() {
		all = append(all, subfolder("chunks", f.chunks))
	}
	return all
}

// trainVectors is the arrays that say which train each entry is of, and the like.
func (f valueFolder) trainVectors(e labelled.Entries) items {
	identity := f.identity()
	whole := slices.Concat(
		vectorItems("entry_train_ids", e.TrainIDs(), identity, e.Weight()),
		vectorItems("counts", e.Rows.Counts(f.Run.Trains), identity, e.Weight()))
	for _, vector := range e.Vectors {
		if !vector.Hidden {
			whole = append(whole, vectorItems(vector.Name, vector.Values, identity, e.Weight())...)
		}
	}
	return slices.Concat(
		append(whole, frameTable(e)...).refused(f.Run.Incomplete(e.Rows.Lost)),
		vectorItems("train_ids", f.Run.TrainIDs(), identity, 0).refused(f.Run.Incomplete(nil)))
}

// identity is the xattrs that say which key it is.
func (f valueFolder) identity() []Xattr {
	if f.Key == nil {
		return nil
	}
	return []Xattr{{"user.source", f.Source.Name}, {"user.key", f.Key.Name}, {"user.origin", f.Source.Origin}}
}

func (f valueFolder) xattrs(ctx context.Context) ([]Xattr, error) {
	e, err := f.Entries(ctx)
	if err == nil && e.Values != nil && tooLarge(e) == nil {
		e, err = e.Padded(ctx)
	}
	if err != nil {
		return nil, err
	}
	return valueXattrs(e, e.Values, f.identity())(ctx)
}

func (f valueFolder) info(ctx context.Context, e labelled.Entries) (any, error) {
	info := map[string]any{"dtype": nil, "shape": nil, "entry_shape": nil, "nbytes": nil}
	if f.Key != nil {
		info["source"], info["key"], info["origin"] = f.Source.Name, f.Key.Name, f.Source.Origin
		info["section"], info["index_group"] = f.Source.Section, f.Key.Group()
		info["train_count"], info["trains_with_entries"] = len(f.Run.Trains), e.Rows.Trains
		if e.Rows.Lost != nil {
			info["incomplete"] = e.Rows.Lost.Error()
		}
	}
	info["formats"] = []string{}
	if e.Values != nil && tooLarge(e) == nil {
		info["formats"] = format.Holding(ctx, e)
	}
	groups, err := f.groupAxes(ctx)
	if err != nil {
		return nil, err
	}
	info["groups"] = groups
	return info, describeEntries(ctx, e, info)
}
