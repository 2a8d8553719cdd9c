package tables

import (
	"context"
	"slices"
	"strings"

	"runfs/hdf"
	"runfs/internal/array"
	"runfs/internal/convention"
	"runfs/internal/fault"
	"runfs/internal/format"
)

// Group is a CSV with a column for each of a group's numeric vectors that is as long as the
// longest, or as an NXdata's signal. Edges of bins give their middles. It also returns the memory that the content holds.
func Group(ctx context.Context, place *convention.Place) (format.Content, int64, error) {
	file, group := place.File, place.Object
	links, err := group.Links()
	if err != nil {
		return nil, 0, err
	}
	curveLen, axis, err := place.Curve(ctx)
	if err != nil {
		return nil, 0, err
	}
	var columns []format.Column
	lines, weight := max(curveLen, 0), int64(0)
	for _, link := range links {
		values, held, err := vectorAt(ctx, place, link)
		if values != nil && link.Name == axis.Name && axis.Coordinates != nil {
			values = axis.Coordinates
		}
		switch {
		case err != nil:
			return nil, 0, fault.Unreadable(err) // it may have been the longest
		case ctx.Err() != nil:
			return nil, 0, ctx.Err()
		case values == nil || array.Len(values) < lines || curveLen >= 0 && array.Len(values) > lines:
			continue
		case array.Len(values) > lines:
			columns, lines, weight = nil, array.Len(values), 0
		}
		columns, weight = append(columns, format.FullColumn(link.Name, values)), weight+held
	}
	if len(columns) == 0 {
		return nil, 0, fault.New(fault.ErrNotFound, "%s has no dataset of numbers with one axis", group.Path())
	}
	slices.SortFunc(columns, func(a, b format.Column) int { return strings.Compare(a.Name, b.Name) })
	id := file.ID().And(file.Holder(group).ID()).WithNumber(uint64(group.Address()))
	content, err := format.Measure(ctx, id, "the table of "+group.Path(), func(ctx context.Context) (format.Content, error) {
		return format.Columns(ctx, lines, columns)
	})
	return content, weight, err
}

// vectorAt is the values of a dataset of numbers with one axis, and their memory. They are nil for anything else.
func vectorAt(ctx context.Context, group *convention.Place, link hdf.Link) (array.Array, int64, error) {
	place, err := group.Open(link.Name)
	if link.Kind == hdf.SoftLink && fault.IsAbsent(err) || err == nil && place.Object.Kind() != hdf.KindDataset {
		return nil, 0, nil
	}
	if err != nil {
		return nil, 0, err
	}
	d, err := group.File.DatasetOf(place.Object)
	if err != nil || d.HDF.Null() || len(d.Shape) != 1 || !d.Element.DType.IsNumber() {
		return nil, 0, err
	}
	if isVariable, err := place.IsVariable(); !isVariable {
		return nil, 0, err
	}
	e, err := place.Entries(ctx, d)
	if err != nil || len(e.Values.Shape()) != 1 {
		return nil, 0, err
	}
	return e.Values, d.Weight(), nil
}
