package grouped

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"runfs/internal/array"
	"runfs/internal/array/reduce"
	"runfs/internal/format"
	"runfs/internal/labelled"
	"runfs/internal/report/preview"
)

// Statistic is one over the entries of each group, with an axis for each @by. Every axis has a
// name and coordinates. The values must pass reduce.Check.
func (g Entries) Statistic(s reduce.Statistic) labelled.Entries {
	result := g.statistic(s)
	shape, groups := result.Values.Shape(), len(g.divisions)
	for i, axis := range result.Axes[groups:] {
		if axis.Coordinates == nil {
			axis.Coordinates, axis.Units = indices(shape[groups+i]), ""
		}
		axis.Name = cmp.Or(axis.Name, fmt.Sprintf("dim_%d", i))
		result.Axes[groups+i] = axis
	}
	return result
}

func indices(n int64) array.Array {
	return array.Compute(array.Int64, n, func(i int64) (uint64, error) { return uint64(i), nil })
}

// statistic has only those coordinates that are known.
func (g Entries) statistic(s reduce.Statistic) labelled.Entries {
	e := g.entries
	result := labelled.Entries{
		ID: e.ID.With(string(s)), Values: g.input().Stats(s, g.groups), Axes: append(g.axes(), e.AllAxes()[1:]...),
		Title: e.Title, Scale: e.Scale, Label: e.Label, Colour: e.Colour, Geometry: e.Geometry, FileStem: string(s),
	}
	for i, axis := range result.Axes {
		if axis.InTrain != nil { // the entries have no one grid
			result.Axes[i] = labelled.Axis{Name: axis.Name}
		}
	}
	if len(g.divisions) > 1 {
		result.Values = array.Reshape(result.Values, slices.Concat(g.shape(), e.EntryShape()))
	}
	result.Refusal = array.CheckSize(result.Values.DType(), result.Values.Shape())
	if s == reduce.Count || s == reduce.Sum && g.weights != nil {
		return result.WithoutUnits()
	}
	return result
}

// CSV has a line for each value of a statistic.
func (g Entries) CSV(ctx context.Context, s reduce.Statistic) (format.Content, error) {
	e := g.Statistic(s)
	if e.Refusal != nil {
		return nil, e.Refusal
	}
	return format.Measure(ctx, e.ID, string(s)+".csv of "+e.Title, func(ctx context.Context) (format.Content, error) {
		columns := append(axisColumns(e.Axes, e.Values.Shape()), format.FullColumn(string(s), e.Values))
		return format.Columns(ctx, array.Len(e.Values), columns)
	})
}

// axisColumns has the coordinates of each element of a shape, in C order.
func axisColumns(axes []labelled.Axis, shape []int64) []format.Column {
	columns := make([]format.Column, len(axes))
	for i, axis := range axes {
		along := slices.Concat(shape[i:i+1], slices.Repeat([]int64{1}, len(shape)-i-1))
		columns[i] = format.FullColumn(axis.Name, array.Broadcast(array.Reshape(axis.Coordinates, along), shape))
	}
	return columns
}

// Picture shows a statistic. It is drawn when it is read. remark is as for preview.Assembled.
func (g Entries) Picture(s reduce.Statistic, remark string) (format.Content, error) {
	if t := g.entries.Values.DType(); t.Kind != array.Float && (s == reduce.Min || s == reduce.Max) {
		// An empty group is then a gap in the picture, and no error.
		g.entries = g.entries.Convert(array.Float64)
		g.entries.ID = g.entries.ID.With("as floats")
	}
	e, name := g.statistic(s), string(s)
	if g.weights != nil && (s == reduce.Mean || s == reduce.Std || s == reduce.Sum) {
		name = "weighted " + name
	}
	return preview.Statistic(e, name, remark, func(ctx context.Context) (string, error) {
		if g.groups == nil {
			return "", nil
		}
		sizes, err := g.sizes(ctx)
		return g.describe(sizes), err
	}), e.Refusal
}
