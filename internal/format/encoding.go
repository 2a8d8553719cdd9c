package format

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"runfs/internal/array"
	"runfs/internal/labelled"
)

// encoding is what a self-describing file says of its values, so that a reader can tell what they mean.
// It has the attributes of netCDF's conventions. Where those cannot tell the marks, it has no units.
type encoding struct {
	labelled.Label
	numbers  []numberAttribute
	unsigned bool
	marked   string // the sentence of info.json
}

// numberAttribute is one or several elements.
type numberAttribute struct {
	name  string
	dtype array.DType
	data  []byte
}

func (a numberAttribute) shape() []int64 {
	if n := len(a.data) / a.dtype.Size; n != 1 {
		return []int64{int64(n)}
	}
	return nil
}

func encodingOf(e labelled.Entries) (c encoding, err error) {
	m := e.Marks
	if c.Label, err = e.Describe(); err != nil || m == nil || e.HasNaNForMarks() {
		return c, err
	}
	t, isTold := e.Values.DType(), m.By.IsEmpty() && m.Masked == nil
	if e.ShowsStored() {
		isTold = c.addMarking(t, m.By) && m.Masked == nil
	}
	if e.ShowsStored() && e.IsPacked() && m.Packing.Err == nil {
		c.addPacking(m.Packing.Packing)
		physical, err := m.Packing.Label()
		if err != nil {
			return c, err
		}
		c.Units, c.unsigned = physical.Units, t.Kind != m.By.Type.Kind
	}
	c.marked = m.Says
	if !isTold {
		c.Units, c.UnitsName = "", ""
	}
	return c, nil
}

// addMarking reports whether every format can hold it: JSON has no infinity. NaN needs no telling.
func (c *encoding) addMarking(t array.DType, m array.Marking) (complete bool) {
	complete = true
	var values [][]byte
	for _, value := range m.Values {
		switch x := array.Float64At(t, value, 0); {
		case math.IsInf(x, 0):
			complete = false
		case !math.IsNaN(x) && !slices.ContainsFunc(values, func(known []byte) bool { return bytes.Equal(known, value) }):
			values = append(values, value)
		}
	}
	if len(values) > 0 {
		c.numbers = append(c.numbers, numberAttribute{"_FillValue", t, values[0]})
	}
	if len(values) > 1 {
		c.numbers = append(c.numbers, numberAttribute{"missing_value", t, slices.Concat(values[1:]...)})
	}
	for _, bound := range []numberAttribute{{"valid_min", t, m.Min}, {"valid_max", t, m.Max}} {
		if bound.data != nil && math.Abs(array.Float64At(t, bound.data, 0)) <= math.MaxFloat64 {
			c.numbers = append(c.numbers, bound)
		}
	}
	return complete
}

func (c *encoding) addPacking(p array.Packing) {
	if p.Scale == 1 && p.Offset == 0 {
		return
	}
	if p.OffsetFirst {
		p.Offset *= p.Scale
	}
	number := func(name string, x float64) numberAttribute {
		return numberAttribute{name, array.Float64, binary.LittleEndian.AppendUint64(nil, math.Float64bits(x))}
	}
	c.numbers = append(c.numbers, number("scale_factor", p.Scale), number("add_offset", p.Offset))
}

// zarrAttributes is those on which xarray is meant to act. Floats have all the digits of a float64, in which it compares them.
func (c encoding) zarrAttributes() map[string]any {
	attributes := map[string]any{}
	for _, a := range c.numbers {
		var values []any
		for element := range slices.Chunk(a.data, a.dtype.Size) {
			if value := Value(a.dtype, nil, element); a.dtype.Kind != array.Float {
				values = append(values, value)
			} else {
				values = append(values, Number(array.Float64At(a.dtype, element, 0), 8))
			}
		}
		attributes[a.name] = values
		if len(values) == 1 {
			attributes[a.name] = values[0]
		}
	}
	if c.unsigned {
		attributes["_Unsigned"] = "true"
	}
	return attributes
}
