package labelled

import "runfs/internal/array"

// Packing is how a plain dataset's stored numbers stand for physical values.
type Packing struct {
	array.Packing
	// IsPacked is false if the two are the same but for the marks.
	IsPacked bool
	// Err is why they cannot be unpacked.
	Err error
	// Label is that of the physical values.
	Label func() (Label, error)

	stored Entries // for its Label and Element
}

// WithPacking shows the physical values of a dataset of real numbers, if they are packed and that can be undone.
// A packed dataset has Marks, even if nothing is marked.
func (e Entries) WithPacking(p Packing) Entries {
	if e.Marks == nil {
		return e
	}
	if p.IsPacked {
		e = e.WithoutUnits()
	}
	p.stored = Entries{Label: e.Label, Element: e.Element}
	e = e.withMarks(func(m *Marks) { m.Packing = &p })
	if p.IsPacked && p.Err == nil {
		e, _ = e.Unpacked()
	}
	return e
}

// IsPacked reports whether the values are those of a packed dataset, physical or as stored.
func (e Entries) IsPacked() bool {
	return e.Marks != nil && e.Marks.Packing != nil && e.Marks.Packing.IsPacked
}

// AsStored is the stored numbers of a dataset that has at most been cut.
func (e Entries) AsStored() Entries {
	if e.Marks == nil || e.Marks.Packing == nil {
		return e
	}
	stored := e.Marks.Packing.stored
	e.Values, e.Label, e.Element = e.Marks.Stored, stored.Label, stored.Element
	return e.withMarks(func(m *Marks) { m.areNaN = false })
}

// Unpacked is the physical values of a dataset of real numbers that has at most been cut: float64, and NaN where marked.
func (e Entries) Unpacked() (Entries, error) {
	e = e.AsStored()
	e.Element = nil
	if e.Marks == nil {
		e.Values = array.Unpack(e.Values, array.NoPacking, array.Marking{Type: e.Values.DType()})
		return e, nil
	}
	p := e.Marks.Packing
	e.Label = p.Label
	return e.unpack(p.Packing), p.Err
}

func (e Entries) unpack(packing array.Packing) Entries {
	e.Values = array.Unpack(e.Values, packing, e.Marks.By)
	if e.Marks.Masked != nil {
		e.Values = array.Fill(e.Values, e.Marks.Masked, nanOf(array.Float64))
	}
	return e.withMarks(func(m *Marks) { m.areNaN, m.cleared = true, nil })
}
