package labelled

import (
	"context"
	"slices"

	"runfs/internal/array"
	"runfs/internal/diffraction"
)

// Grid says where in space the values lie. It describes an entry, or all of a plain dataset.
type Grid struct {
	// Kept is what is in view of the array that is described.
	Kept array.Region
	// IsFrames says that it is the frames of a diffraction experiment, a step of the first axis for each exposure.
	IsFrames bool
	// Either may be nil. They read metadata, so they are asked only when a header is wanted.
	Mesh       func() (*Mesh, error)
	Experiment func(ctx context.Context) (diffraction.Experiment, error)
}

// Mesh is the position of the first value, and the distance between values, in metres along each axis.
type Mesh struct {
	Spacing []float64
	Origin  []float64 // nil if it is not the same for all entries
}

// gridShape is the shape that a Grid describes.
func (e Entries) gridShape() []int64 {
	if e.Rows == nil {
		return e.Values.Shape()
	}
	return e.EntryShape()
}

// OnGrid says where the values lie, as they are now.
func (e Entries) OnGrid(grid Grid) Entries {
	if e.Values != nil {
		grid.IsFrames = e.Marks != nil && e.Marks.OfFrames
		grid.Kept, e.grid = array.Whole(e.gridShape()), &grid
	}
	return e
}

// Grid is zero if it is not known, as it no longer is once anything but Slice has changed the shape.
func (e Entries) Grid() Grid {
	if e.grid == nil || !slices.Equal(e.grid.Kept.Shape(), e.gridShape()) {
		return Grid{}
	}
	return *e.grid
}

// Slice keeps a region of the values, which for a key has all of its entries.
func (e Entries) Slice(region array.Region) Entries {
	grid, described := e.Grid(), region[len(region)-len(e.gridShape()):]
	e.grid = nil
	if grid.Kept != nil {
		grid.Kept, e.grid = grid.Kept.Narrow(described), &grid
	}
	e.Axes, e.history = cutAxes(e.NamedAxes(), described), e.cutHistory(region)
	e.Colour = e.Colour && len(region) > 0 && region[len(region)-1].Count == 3
	return e.Rearrange(func(a array.Array) array.Array { return array.Slice(a, region) })
}

// Squeeze drops the entry axis of one entry, for its file.
func (e Entries) Squeeze() Entries {
	shape := e.EntryShape()
	e = e.Rearrange(func(a array.Array) array.Array { return array.Reshape(a, shape) })
	e.Squeezed = true
	return e
}
