// Package labelled has labelled entries: an array, the train of each entry, and units. That is all
// that a key's or a dataset's folder is made from, whether the values are stored or computed.
package labelled

import (
	"slices"

	"runfs/internal/array"
	"runfs/internal/diffraction"
	"runfs/internal/index"
	"runfs/internal/work"
)

// Entries is immutable: its methods, and the functions of selectors, return changed copies.
type Entries struct {
	ID work.ID
	// Values has the entries along its first axis, or is a plain dataset of any shape. It is
	// nil for entries that differ in shape or type, and for a null dataspace.
	Values array.Array
	// Rows says which entries each train has. It is nil for a plain dataset.
	Rows *index.Rows
	// Trains is those in view, with entries or without, ascending.
	Trains []uint64
	// Positions is where each entry stood in its train before any choice among them. It is nil like Rows.
	Positions array.Array
	// Vectors are further arrays with a row for each entry, such as pulse IDs.
	Vectors []Vector
	// Gaps is nil if every value is there.
	Gaps *Gaps
	// Marks is nil unless a convention says which stored values are not data.
	Marks *Marks
	// Mask has the shape of Values, and is cut and moved as they are. It may be nil.
	Mask array.Array
	// Axes may be nil; see NamedAxes. Geometry is the file that assembled them, if one did.
	Axes     []Axis
	Geometry string
	// ReadsEach is how many stored values must be read for each value, if a reduction has made that more than 1.
	ReadsEach float64

	Key     string // its full name; empty for a plain dataset
	Title   string
	Element Element // may be nil
	Scale   Scale
	// RunUnits is those in which the entries are stored, where runs are joined. Entries that differ in it are not alike.
	RunUnits string
	// Label may be nil. It reads attributes, so it is asked only when they are wanted. See Describe.
	Label func() (Label, error)
	// Info adds fields to info.json.
	Info []func(info map[string]any) error
	// Unbounded says that the first axis may grow to billions, as for particles and for datasets that can be extended.
	Unbounded bool
	// Colour says that a last axis of 3 is red, green and blue.
	Colour bool
	// Header has a user's lines for the header of a CBF. It may be nil.
	Header *diffraction.Experiment
	grid   *Grid

	Scope   Scope
	history index.History // of a plain dataset; see History

	// These are set for one file. Squeezed says that Values is a single entry, without the entry axis.
	Squeezed bool
	FileStem string // the file's name without its ending; empty for "data"

	// Refusal is why the values cannot be read, though their folder lists them.
	Refusal error
}

// Vector is shown as NAME.npy beside the values.
type Vector struct {
	Name   string
	Values array.Array
	Hidden bool // it is for headers only, and reading it may find that there is none
}

// The hidden vectors of a single module's frames.
const (
	OwnPulseIDs = "image.pulseId"
	OwnCellIDs  = "image.cellId"
)

// Weight is the memory that the entries hold beyond the usual.
func (e Entries) Weight() int64 {
	if e.Rows == nil {
		return 0
	}
	return e.Rows.Weight()
}

// Reads is how many stored values must be read for so many of the values.
func (e Entries) Reads(values float64) float64 { return values * max(1, e.ReadsEach) }

// EntryShape is the shape of one entry, or of one step along a dataset's first axis.
func (e Entries) EntryShape() []int64 {
	if e.Squeezed {
		return e.Values.Shape()
	}
	return e.Values.Shape()[min(1, len(e.Values.Shape())):]
}

// TrainIDs is the train of each entry, or nil for a plain dataset.
func (e Entries) TrainIDs() array.Array {
	if e.Rows == nil {
		return nil
	}
	return e.Rows.TrainIDs()
}

// Vector is the values of the vector of that name, or nil.
func (e Entries) Vector(name string) array.Array {
	if i := slices.IndexFunc(e.Vectors, func(v Vector) bool { return v.Name == name }); i >= 0 {
		return e.Vectors[i].Values
	}
	return nil
}

// WithInfo adds a field to info.json.
func (e Entries) WithInfo(name string, value any) Entries {
	e.Info = append(slices.Clip(e.Info), func(info map[string]any) error {
		info[name] = value
		return nil
	})
	return e
}

// Rearrange cuts or moves the values, and their gaps, marks and mask alike. It keeps their entries.
func (e Entries) Rearrange(move func(array.Array) array.Array) Entries {
	before := e.Values
	e.Values = move(before)
	if e.Marks != nil {
		e.Marks = e.Marks.move(before, e.Values, move)
	}
	if e.Mask != nil {
		e.Mask = move(e.Mask)
	}
	if e.Gaps != nil {
		gaps := *e.Gaps
		gaps.Where, e.Gaps = move(gaps.Where), &gaps
	}
	return e
}

// Retake makes other entries of the same values. take gets each array that has a row for each entry.
func (e Entries) Retake(rows *index.Rows, take func(array.Array) array.Array) Entries {
	e = e.Rearrange(take)
	e.Rows, e.Positions, e.Vectors = rows, take(e.Positions), slices.Clone(e.Vectors)
	for i := range e.Vectors {
		e.Vectors[i].Values = take(e.Vectors[i].Values)
	}
	return e
}
