package convention

import (
	"context"
	"slices"

	"runfs/internal/h5"
	"runfs/internal/labelled"
	"runfs/internal/work"
)

// sourcesOfAxes is every way in which a plain file states the axes of a dataset. The first that applies counts.
// A source is nil if it does not, and else has an Axis for each of shape.
var sourcesOfAxes = []func(r *reader, ctx context.Context, p *Place, shape []int64) []labelled.Axis{
	(*reader).dimensionScales,
	(*reader).nxdataAxes,
}

func (r *reader) axes(ctx context.Context, p *Place, shape []int64) []labelled.Axis {
	for _, source := range sourcesOfAxes {
		if axes := source(r, ctx, p, shape); axes != nil {
			return withoutRepeats(axes)
		}
	}
	return nil
}

// withoutRepeats leaves the second of two axes with one name unknown.
func withoutRepeats(axes []labelled.Axis) []labelled.Axis {
	for i, axis := range axes {
		if slices.ContainsFunc(axes[:i], func(earlier labelled.Axis) bool { return earlier.Name == axis.Name }) {
			axes[i] = labelled.Axis{OfField: axis.OfField}
		}
	}
	return axes
}

type vectorKey struct {
	file       *h5.File
	path, name string
}

// vector is the axis that the dataset at a place, which may be nil, makes if it has one axis of numbers or text.
// Many datasets share one, and its attributes name them all, so it is kept.
func (r *reader) vector(ctx context.Context, p *Place, name string) labelled.Axis {
	if p == nil {
		return labelled.Axis{Name: name}
	}
	axis, err := work.Load(ctx, p.File.Cache(), vectorKey{p.File, p.path(), name}, func() (labelled.Axis, int64, error) {
		own := new(reader)
		d := own.dataset(p)
		if d == nil || len(d.Shape) != 1 || !d.Element.HasArray() || d.Element.NarrowestType().Fields != nil || isBareDimension(own.attributes(p)) {
			return labelled.Axis{Name: name}, 0, own.err
		}
		values := own.values(ctx, p, d)
		axis, err := labelled.AxisOf(name, values)
		if own.failed(err) || len(values.Values.Shape()) != 1 {
			axis = labelled.Axis{Name: name}
		}
		return axis, 2 * d.Weight(), own.err
	})
	r.failed(err)
	return axis
}

// fitted keeps only the name of an axis that has not so many steps.
func fitted(axis labelled.Axis, steps int64) labelled.Axis {
	if axis.Coordinates != nil && axis.Coordinates.Shape()[0] != steps {
		return labelled.Axis{Name: axis.Name}
	}
	return axis
}
