package labelled

import (
	"bytes"
	"cmp"

	"runfs/internal/array"
	"runfs/internal/fault"
)

// Gaps marks the places that have no value: absent modules, masked pixels, entries that were
// added. What Values holds there means nothing, until Filled puts the fill value in.
type Gaps struct {
	Where array.Array // booleans, in the shape of the values
	// AllBits says that integers are filled with every bit set, as a mask is, and not with 0.
	AllBits bool
	// NeedsFill names a selector after which 0 would pass for data, so that integers need @fill.
	NeedsFill string
	// Zeroed says that Values holds zeros there, so that Where need not be read to fill them with 0.
	Zeroed bool
}

// WithGaps adds to the gaps that there are.
func (e Entries) WithGaps(more Gaps) Entries {
	if old := e.Gaps; old != nil {
		more = Gaps{array.Either(old.Where, more.Where), old.AllBits || more.AllBits, cmp.Or(old.NeedsFill, more.NeedsFill), false}
	}
	e.Gaps = &more
	return e
}

func joinGaps(all []Entries) *Gaps {
	var joined *Gaps
	where := make([]array.Array, len(all))
	for i, e := range all {
		where[i] = array.Constant(array.Boolean, e.Values.Shape(), []byte{0})
		if e.Gaps != nil {
			where[i], joined = e.Gaps.Where, new(*e.Gaps)
		}
	}
	if joined != nil {
		joined.Where = array.Concat(where)
	}
	return joined
}

// Convert changes the type of the values, which array.CheckConvert has allowed.
func (e Entries) Convert(to array.DType) Entries {
	if from := e.Values.DType(); e.Gaps != nil && !array.Widens(from, to) {
		// What stands in a gap must not be found out of range.
		e = e.fillGaps(make([]byte, from.Size))
	}
	converted := array.Convert(e.Values, to)
	if e.Marks != nil {
		e.Marks = e.convertMarks(converted)
	}
	e.Values = converted
	return e
}

func (e Entries) fillGaps(element []byte) Entries {
	e.Values = array.Fill(e.Values, e.Gaps.Where, element)
	if e.Marks != nil && e.Marks.cleared != nil {
		return e.withMarks(func(m *Marks) { m.cleared = array.Fill(m.cleared, e.Gaps.Where, element) })
	}
	return e
}

// Filled puts the fill value in the gaps, and in the marks after FillMarks. From then on it is data.
// fill is the argument of @fill, or empty for the type's own. One that does not suit the type becomes the Refusal.
func (e Entries) Filled(fill string) Entries {
	if e.Marks != nil && e.Marks.filled {
		element, err := (&Gaps{NeedsFill: "@masked"}).element(e.Values.DType(), fill)
		if err == nil {
			e.Values = e.replaceMarked(element)
		}
		e.Marks, e.Refusal = nil, cmp.Or(e.Refusal, err)
	}
	if e.Gaps == nil {
		return e
	}
	element, err := e.Gaps.element(e.Values.DType(), fill)
	if err == nil && (!e.Gaps.Zeroed || !array.IsZero(element)) {
		e = e.fillGaps(element)
	}
	e.Gaps, e.Refusal = nil, cmp.Or(e.Refusal, err)
	return e
}

// settleFill is for where the fill value must suit the type. One that is given becomes data. Otherwise gaps stay.
func (e Entries) settleFill(fill string) Entries {
	filled := e.Filled(fill)
	if fill != "" {
		return filled
	}
	e.Refusal = filled.Refusal
	return e
}

// Remap gives each value another. Gaps that @fill has not made data hold the new type's fill value,
// and a reduction still leaves them out. So it does marked values, which become NaN, or 0 in a type that has none.
func (e Entries) Remap(fill string, change func(array.Array) array.Array) Entries {
	if fill != "" && e.Gaps != nil && e.Mask != nil {
		// A later @masked must still find what was never recorded: the gaps that no bit of the mask explains.
		unrecorded := array.Fill(e.Gaps.Where, array.Convert(e.Mask, array.Boolean), []byte{0})
		e.Mask = array.Fill(e.Mask, unrecorded, bytes.Repeat([]byte{0xff}, e.Mask.DType().Size))
	}
	if e = e.settleFill(fill); e.Values.DType().Kind == array.Float {
		e = e.MarksAsNaN()
	}
	e.Values = change(e.inRange())
	if e.Gaps != nil {
		e.Gaps = &Gaps{Where: e.Gaps.Where, AllBits: e.Gaps.AllBits}
	}
	if e.Marks == nil {
		return e
	}
	wereNaN, t := e.Marks.areNaN, e.Values.DType()
	e = e.withMarks(func(m *Marks) { m.areNaN, m.cleared = t.Kind == array.Float, nil })
	if element, _ := new(Gaps).element(t, ""); !wereNaN {
		e.Values = e.replaceMarked(element)
	}
	return e
}

func (g *Gaps) element(t array.DType, fill string) ([]byte, error) {
	switch {
	case fill != "":
		element, ok := array.ParseElement(t, fill)
		if !ok {
			return nil, fault.New(fault.ErrInvalid, "@fill=%s: the type %v cannot hold that; choose another value, or add @dtype", fill, t)
		}
		return element, nil
	case t.Kind == array.Float || t.Kind == array.Complex:
		element, _ := array.ParseElement(t, "nan")
		return element, nil
	case g.NeedsFill != "":
		return nil, fault.New(fault.ErrInvalid, "%s: the type %v has no NaN, and 0 would pass for data; add @fill=N or @dtype=f8", g.NeedsFill, t)
	case g.AllBits && t.Kind != array.Bool:
		return bytes.Repeat([]byte{0xff}, t.Size), nil
	}
	return make([]byte, t.Size), nil
}
