package labelled

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"runfs/internal/array"
	"runfs/internal/fault"
)

// mostCheckedSteps bounds the coordinates that are read only to see whether one is marked.
const mostCheckedSteps = 100_000

// AxisOf is the axis whose coordinates are the values of a plain dataset with one axis.
func AxisOf(name string, values Entries) (Axis, error) {
	label, err := values.Describe()
	axis := Axis{Name: name, Coordinates: values.Values, Units: label.Units, element: values.Element}
	if label.Attributes != nil {
		axis.Calendar, _ = label.Attributes.Text("calendar")
	}
	if !values.HasNaNForMarks() {
		axis.marked = values.Absent()
	}
	return axis, err
}

// HasCoordinates reports whether an axis has any, for all entries or for each train.
func (a Axis) HasCoordinates() bool { return a.Coordinates != nil || a.InTrain != nil }

// named is the axis with nothing but its name.
func (a Axis) named() Axis { return Axis{Name: a.Name, OfField: a.OfField} }

// move cuts or reorders the steps.
func (a Axis) move(move func(array.Array) array.Array) Axis {
	for _, steps := range []*array.Array{&a.Coordinates, &a.marked} {
		if *steps != nil {
			*steps = move(*steps)
		}
	}
	if inTrain := a.InTrain; inTrain != nil {
		a.InTrain = func(train uint64) array.Array {
			if steps := inTrain(train); steps != nil {
				return move(steps)
			}
			return nil
		}
	}
	return a
}

// CoordinatesOf is the coordinates of one of NamedAxes, as entries of their own. Those of a mesh have a row for each entry.
func (e Entries) CoordinatesOf(i int) Entries {
	axis := e.Axes[i]
	c := Entries{
		ID: e.ID.With("axis", axis.Name), Title: "the axis " + axis.Name + " of " + e.Title, Values: axis.Coordinates, Element: axis.element,
		Label: func() (Label, error) { return Label{Units: axis.Units}, nil }, Refusal: e.Refusal,
	}
	if axis.InTrain != nil {
		c.Values, c.Rows, c.Trains, c.Positions = e.PerTrain(e.gridShape()[i:i+1], axis.InTrain), e.Rows, e.Trains, e.Positions
	}
	return c
}

// PerTrain has a row of float64 for each entry: that of its train, or NaN where that is nil.
func (e Entries) PerTrain(shape []int64, of func(train uint64) array.Array) array.Array {
	return array.Gather(array.Float64, slices.Concat([]int64{e.Rows.Count}, shape), trainRows{e, shape, of})
}

// trainRows has a part for each train that has entries.
type trainRows struct {
	entries Entries
	shape   []int64
	of      func(train uint64) array.Array
}

func (r trainRows) Stretch(entry int64) array.Stretch {
	train := r.entries.Rows.TrainOf(entry)
	part, _ := slices.BinarySearch(r.entries.Trains, train)
	first, count := r.entries.Rows.Bounds(train)
	return array.Stretch{Part: part, Row: entry - first, Step: 1, Count: first + count - entry}
}

func (r trainRows) Open(part int) (array.Array, error) {
	train := r.entries.Trains[part]
	row := r.of(train)
	if row == nil {
		row = array.Constant(array.Float64, r.shape, nanOf(array.Float64))
	}
	_, count := r.entries.Rows.Bounds(train)
	return array.Broadcast(row, slices.Concat([]int64{count}, r.shape)), nil
}

func (r trainRows) Missing(_ int, row int64) error { return fmt.Errorf("there is no entry %d", row) }

// WithPlainAxes prepares the axes for a file or a picture. Coordinates that are alike in all trains become those
// of all entries, strings get one width, and what is marked becomes NaN. An axis that cannot be read keeps its name.
func (e Entries) WithPlainAxes(ctx context.Context) (Entries, error) {
	axes := slices.Clone(e.NamedAxes())
	for i, axis := range axes {
		var err error
		switch {
		case axis.InTrain != nil:
			axes[i], err = e.sharedAxis(ctx, axis)
		case axis.Coordinates != nil:
			axes[i], err = plainAxis(ctx, axis, e.CoordinatesOf(i))
		}
		if fault.IsLasting(err) {
			axes[i] = axis.named()
		} else if err != nil {
			return e, err
		}
	}
	e.Axes = axes
	return e, nil
}

// sharedAxis compares only the ends, since a mesh is evenly spaced. Entries that @dense has added do not count.
func (e Entries) sharedAxis(ctx context.Context, axis Axis) (Axis, error) {
	var shared array.Array
	var sharedEnds, ends [16]byte
	for i := range e.Rows.Trains {
		steps := axis.InTrain(e.Rows.Train(i))
		if steps == nil {
			continue
		}
		if n := array.Len(steps); n > 0 {
			if err := errors.Join(steps.Read(ctx, 0, ends[:8]), steps.Read(ctx, n-1, ends[8:])); err != nil {
				return axis, err
			}
		}
		if shared == nil {
			shared, sharedEnds = steps, ends
		} else if ends != sharedEnds {
			return axis, nil
		}
	}
	if shared != nil {
		axis.Coordinates, axis.InTrain = shared, nil
	}
	return axis, nil
}

func plainAxis(ctx context.Context, axis Axis, coordinates Entries) (Axis, error) {
	padded, err := coordinates.Padded(ctx)
	axis.Coordinates = padded.Values
	if err != nil || axis.marked == nil {
		return axis, err
	}
	t := axis.Coordinates.DType()
	if t.Kind != array.Float {
		flags := make([]byte, min(array.Len(axis.marked), mostCheckedSteps))
		if err := axis.marked.Read(ctx, 0, flags); err != nil || bytes.IndexByte(flags, 1) < 0 {
			return axis, err
		}
		t = array.Float64
	}
	axis.Coordinates, axis.marked = array.Fill(array.Convert(axis.Coordinates, t), axis.marked, nanOf(t)), nil
	return axis, nil
}

// joinAxes is what the axes of entries of successive trains have in common.
func joinAxes(all []Entries) []Axis {
	joined := slices.Clone(all[0].NamedAxes())
	if slices.ContainsFunc(all, func(e Entries) bool { return len(e.NamedAxes()) != len(joined) }) {
		return nil
	}
	for i, axis := range joined {
		var firstTrains []uint64
		var inTrain []func(uint64) array.Array
		for _, e := range all {
			switch other := e.Axes[i]; {
			case other.Name != axis.Name:
				joined[i] = Axis{}
			case other.Units != axis.Units || other.HasCoordinates() != axis.HasCoordinates():
				joined[i] = joined[i].named()
			case len(e.Trains) > 0:
				firstTrains, inTrain = append(firstTrains, e.Trains[0]), append(inTrain, other.InTrain)
			}
		}
		if joined[i].InTrain != nil && inTrain != nil {
			joined[i].InTrain = func(train uint64) array.Array {
				at, isFirst := slices.BinarySearch(firstTrains, train)
				if !isFirst {
					at = max(0, at-1)
				}
				return inTrain[at](train)
			}
		}
	}
	return joined
}
