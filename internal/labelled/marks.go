package labelled

import (
	"reflect"
	"slices"

	"runfs/internal/array"
)

// Marks are the values that only say "nothing here", by a convention of their format. Unlike gaps,
// they show as they are stored. Whatever is computed leaves them out alike: see Absent.
type Marks struct {
	// Stored is the numbers that decide. They are cut and moved with the values.
	Stored array.Array
	// By says which of those are marked, and Bad which of these stand for a bad pixel, not for a gap.
	By, Bad array.Marking
	// Masked is nil, or booleans that mark further places.
	Masked array.Array
	// Says is a sentence on what is marked. It is empty if nothing is.
	Says string
	// OfFrames says that they are those of a diffraction experiment's frames.
	OfFrames bool
	// Packing is nil but for a plain dataset.
	Packing *Packing

	filled  bool        // @masked has asked for the fill value in their place
	areNaN  bool        // the values hold NaN there
	cleared array.Array // nil, or the values with 0 there, if a marked one may be out of their type's range
}

// Where is booleans that are true where a value is marked.
func (m *Marks) Where() array.Array {
	switch {
	case m.By.IsEmpty() && m.Masked == nil:
		return array.Constant(array.Boolean, m.Stored.Shape(), []byte{0})
	case m.By.IsEmpty():
		return m.Masked
	}
	return either(m.By.Where(m.Stored), m.Masked)
}

func either(a, b array.Array) array.Array {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return array.Either(a, b)
}

func isSame(a, b array.Array) bool { return reflect.ValueOf(a).Comparable() && a == b }

// hasMarks reports whether any value may be marked.
func (e Entries) hasMarks() bool {
	return e.Marks != nil && (!e.Marks.By.IsEmpty() || e.Marks.Masked != nil)
}

// ShowsStored reports whether the values themselves tell their marks, so that one read gives both.
func (e Entries) ShowsStored() bool { return e.Marks != nil && isSame(e.Values, e.Marks.Stored) }

// HasNaNForMarks reports whether the values hold NaN wherever they are marked.
func (e Entries) HasNaNForMarks() bool { return e.Marks != nil && e.Marks.areNaN }

func (e Entries) withMarks(change func(m *Marks)) Entries {
	e.Marks = new(*e.Marks)
	change(e.Marks)
	return e
}

// Absent is booleans that are true for gaps and marked values. It is nil if there are neither.
func (e Entries) Absent() (absent array.Array) {
	if e.Gaps != nil {
		absent = e.Gaps.Where
	}
	if e.hasMarks() {
		absent = either(absent, e.Marks.Where())
	}
	return absent
}

// move is Rearrange for the marks. The entries have their values from before it.
func (m Marks) move(before, after array.Array, move func(array.Array) array.Array) *Marks {
	if isSame(before, m.Stored) {
		m.Stored = after
	} else {
		m.Stored = move(m.Stored)
	}
	for _, a := range []*array.Array{&m.Masked, &m.cleared} {
		if *a != nil {
			*a = move(*a)
		}
	}
	return &m
}

// joinMarks is the marks of entries whose values have been joined.
func joinMarks(all []Entries, values array.Array) *Marks {
	first := slices.IndexFunc(all, func(e Entries) bool { return e.Marks != nil })
	if first < 0 {
		return nil
	}
	m := all[first].Marks
	joined := &Marks{Stored: values, By: m.By, Bad: m.Bad, Says: m.Says}
	if !slices.ContainsFunc(all, func(e Entries) bool { return !e.ShowsStored() || e.Marks.Masked != nil || !e.Marks.By.Equal(m.By) }) {
		return joined
	}
	where, cleared := make([]array.Array, len(all)), make([]array.Array, len(all))
	for i, e := range all {
		where[i], cleared[i] = array.Constant(array.Boolean, e.Values.Shape(), []byte{0}), e.inRange()
		if e.Marks != nil {
			where[i] = e.Marks.Where()
		}
	}
	return &Marks{Stored: values, By: array.Marking{Type: values.DType()}, Masked: array.Concat(where), Says: m.Says, cleared: array.Concat(cleared)}
}

// inRange is the values, of which those that are marked mean nothing, but can be read.
func (e Entries) inRange() array.Array {
	if e.Marks != nil && e.Marks.cleared != nil {
		return e.Marks.cleared
	}
	return e.Values
}

// replaceMarked is the values with an element wherever they are marked.
func (e Entries) replaceMarked(element []byte) array.Array {
	switch m := e.Marks; {
	case !e.hasMarks():
		return e.Values
	case !e.ShowsStored() || m.By.IsEmpty():
		return array.Fill(e.inRange(), m.Where(), element)
	case m.Masked == nil:
		return m.By.Replace(e.Values, element)
	default:
		return array.Fill(m.By.Replace(e.Values, element), m.Masked, element)
	}
}

// convertMarks is the marks once the values have been converted to a type.
func (e Entries) convertMarks(converted array.Array) *Marks {
	m, from, to := *e.Marks, e.Values.DType(), converted.DType()
	switch {
	case e.ShowsStored() && from.Equal(m.By.Type) && array.HoldsExactly(from, to):
		m.Stored, m.By, m.Bad = converted, m.By.As(to), m.Bad.As(to)
	case m.areNaN && to.Kind == array.Float, !e.hasMarks():
	case m.cleared != nil || !array.Widens(from, to):
		m.cleared, m.areNaN = array.Convert(e.replaceMarked(make([]byte, from.Size)), to), false
	default:
		m.areNaN = false
	}
	return &m
}

// FillMarks asks for the fill value in place of the marked values, as in gaps. The entries have Marks.
func (e Entries) FillMarks() Entries { return e.withMarks(func(m *Marks) { m.filled = true }) }

// MarksAsNaN has NaN in place of the marked values of real numbers. If there may be any, integers become float64.
func (e Entries) MarksAsNaN() Entries {
	switch {
	case !e.hasMarks() || e.Marks.areNaN:
		return e
	case e.Values.DType().Kind == array.Float:
		e.Values = e.replaceMarked(nanOf(e.Values.DType()))
	case e.ShowsStored() && e.Values.DType().Equal(e.Marks.By.Type):
		return e.unpack(array.NoPacking)
	default:
		e.Values = array.Fill(array.Convert(e.inRange(), array.Float64), e.Marks.Where(), nanOf(array.Float64))
	}
	return e.withMarks(func(m *Marks) { m.areNaN, m.cleared = true, nil })
}

func nanOf(t array.DType) []byte {
	nan, _ := array.ParseElement(t, "nan")
	return nan
}
