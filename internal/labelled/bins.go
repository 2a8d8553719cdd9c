package labelled

import (
	"slices"

	"runfs/internal/array"
	"runfs/internal/array/bins"
	"runfs/internal/array/reduce"
	"runfs/internal/fault"
)

// Histogram counts the values of each entry in each bin. They have passed reduce.Check, and fill is as for ReduceAxes.
func (e Entries) Histogram(b *bins.Bins, fill string) (Entries, error) {
	label, err := e.Describe()
	return e.histogram(b, Axis{Name: "bin", Coordinates: b.Middles(), Units: label.Units}, fill), err
}

// CountIn is Histogram for one bin, without its axis.
func (e Entries) CountIn(b *bins.Bins, fill string) Entries {
	e = e.histogram(b, Axis{}, fill)
	axes := e.AllAxes()[:1]
	e.Values = array.Reshape(e.Values, e.Values.Shape()[:1])
	return e.WithAxes(axes)
}

func (e Entries) histogram(b *bins.Bins, axis Axis, fill string) Entries {
	return e.intoBins(len(e.Values.Shape())-1, axis, fill, func(in reduce.Input) array.Array { return in.Histogram(b) }).WithoutScale()
}

// Profile turns the last axes, which have the shape of the pixels, into an axis of the means in each bin.
func (e Entries) Profile(b *bins.Bins, pixels reduce.Pixels, axis Axis, fill string) (Entries, error) {
	image := pixels.Places.Shape()
	if array.CheckSize(array.Boolean, image) != nil || array.Count(image) > reduce.MostPixels {
		return e, fault.New(fault.ErrTooLarge, "@radial: images of %v are over the limit of %d pixels; take a part with @roi", image, reduce.MostPixels)
	}
	axis.Coordinates = b.Middles()
	if len(image) < len(e.Values.Shape()) {
		return e.intoBins(len(image), axis, fill, func(in reduce.Input) array.Array { return in.Profile(b, pixels) }), nil
	}
	// A plain dataset that is one image has no axis of entries.
	return e.WithNewEntries().intoBins(len(image), axis, fill, func(in reduce.Input) array.Array {
		in.Values = array.Reshape(in.Values, slices.Concat([]int64{1}, image))
		if in.Gaps != nil {
			in.Gaps = array.Reshape(in.Gaps, in.Values.Shape())
		}
		return array.Reshape(in.Profile(b, pixels), []int64{b.Len()})
	}), nil
}

// intoBins puts an axis of bins in the place of so many last axes.
func (e Entries) intoBins(lastAxes int, axis Axis, fill string, how func(reduce.Input) array.Array) Entries {
	axes := e.AllAxes()
	e = e.reduce(reduce.Mean, fill, func(in reduce.Input, _ reduce.Statistic) array.Array { return how(in) })
	e.Colour, e.grid = false, nil
	return e.WithAxes(append(axes[:len(axes)-lastAxes], axis))
}
