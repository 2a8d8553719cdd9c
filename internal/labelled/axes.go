package labelled

import "runfs/internal/array"

// The vectors of a detector's frames. Present has a boolean for each module.
const (
	Present  = "present"
	PulseIDs = "pulse_ids"
	CellIDs  = "cell_ids"
)

// Seconds is the hidden vector of a simulation's time.
const Seconds = "seconds"

// Axis is what is known of one axis of an entry, or of a plain dataset.
type Axis struct {
	Name string // may be empty
	// Coordinates is nil, or has one for each step. Units is theirs, and Calendar that of netCDF's times. Both may be empty.
	Coordinates     array.Array
	Units, Calendar string
	// InTrain takes the place of Coordinates for a mesh, whose window can move. It gives evenly spaced float64, or nil.
	InTrain func(train uint64) array.Array
	// OfField says that the values are a simulation's or a netCDF variable, and no detector's images.
	OfField bool
	// Along an assembled image, Pitch is the metres from pixel to pixel, and Beam is
	// where the beam is, in pixels. Elsewhere both are 0.
	Beam, Pitch float64

	element Element     // of Coordinates
	marked  array.Array // nil, or booleans that are true for coordinates that are no data
}

// NamedAxes has an Axis for each axis of an entry, or of a plain dataset, or is nil.
func (e Entries) NamedAxes() []Axis {
	if e.Values == nil || len(e.Axes) != len(e.gridShape()) {
		return nil
	}
	return e.Axes
}

// AllAxes has an Axis for each axis of Values. It is empty for the entries of a key, and for what is not known.
func (e Entries) AllAxes() []Axis {
	all, named := make([]Axis, len(e.Values.Shape())), e.NamedAxes()
	copy(all[len(all)-len(named):], named)
	return all
}

// WithAxes takes an Axis for each axis of Values, as AllAxes gives them.
func (e Entries) WithAxes(all []Axis) Entries {
	e.Axes = all[len(all)-len(e.gridShape()):]
	return e
}

// cutAxes is what a region of an entry, or of a plain dataset, leaves of its axes, which may be nil.
func cutAxes(axes []Axis, entry array.Region) []Axis {
	var kept []Axis
	for i, axis := range axes {
		if !entry[i].Dropped {
			kept = append(kept, axis.cut(entry[i]))
		}
	}
	return kept
}

func (a Axis) cut(kept array.Axis) Axis {
	if a.Pitch != 0 {
		a.Beam, a.Pitch = (a.Beam-float64(kept.Start))/float64(kept.Step), a.Pitch*float64(kept.Step)
	}
	return a.move(func(steps array.Array) array.Array { return array.Slice(steps, array.Region{kept}) })
}

// Floats is Coordinates that are real numbers as float64, with NaN where they are marked.
func (a Axis) Floats() array.Array {
	floats := array.Convert(a.Coordinates, array.Float64)
	if a.marked == nil {
		return floats
	}
	return array.Fill(floats, a.marked, nanOf(array.Float64))
}

// ImageAxes is the y and x of an assembled image, if entries still end in both.
func (e Entries) ImageAxes() (y, x Axis, ok bool) {
	axes := e.NamedAxes()
	if n := len(axes); n >= 2 && axes[n-2].Pitch != 0 && axes[n-1].Pitch != 0 {
		return axes[n-2], axes[n-1], true
	}
	return y, x, false
}
