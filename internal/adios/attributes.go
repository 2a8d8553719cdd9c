package adios

import (
	"bytes"
	"encoding/binary"
	"slices"

	"runfs/bp"
	"runfs/internal/array"
	"runfs/internal/datafile"
	"runfs/internal/format"
)

// Attribute is the value of one.
type Attribute struct {
	typ     bp.Type
	numbers []byte
	strings []string

	IsList bool
	// IsBoolean shows bytes as true and false.
	IsBoolean bool
}

func attributeOf(a bp.Attribute) Attribute {
	return Attribute{typ: a.Type, numbers: a.Numbers, strings: a.Strings, IsList: a.IsList}
}

func (a Attribute) equal(other *Attribute) bool {
	return other != nil && a.typ == other.typ && a.IsList == other.IsList && bytes.Equal(a.numbers, other.numbers) && slices.Equal(a.strings, other.strings)
}

func (a Attribute) weight() int64 {
	weight := len(a.numbers)
	for _, text := range a.strings {
		weight += 16 + len(text)
	}
	return int64(weight)
}

func (a Attribute) dtype() array.DType {
	if a.IsBoolean && a.typ == bp.Uint8 {
		return array.Boolean
	}
	return dtypeOf(a.typ)
}

// Unsigned is the first number of an attribute of integers, unless that is negative. a may be nil.
func (a *Attribute) Unsigned() (uint64, bool) {
	if a == nil || a.typ > bp.Uint64 || len(a.numbers) == 0 {
		return 0, false
	}
	var padded [8]byte
	size := copy(padded[:a.typ.Size()], a.numbers)
	return binary.LittleEndian.Uint64(padded[:]), a.typ >= bp.Uint8 || padded[size-1] < 0x80
}

func (a Attribute) value() any {
	if a.typ != bp.String {
		var shape []int64
		if a.IsList {
			shape = []int64{int64(len(a.numbers)) / a.typ.Size()}
		}
		return format.Value(a.dtype(), shape, a.numbers)
	}
	list := make([]any, len(a.strings))
	for i, text := range a.strings {
		list[i] = format.Value(array.DType{Kind: array.Bytes, Size: len(text)}, nil, []byte(text))
	}
	if !a.IsList && len(list) == 1 {
		return list[0]
	}
	return list
}

// Attributes is datafile.Attributes. A step that is in an Outline has none that cannot be read.
type Attributes map[string]Attribute

// Has is datafile.Attributes'.
func (a Attributes) Has(name string) bool { _, has := a[name]; return has }

// MayHave is Has.
func (a Attributes) MayHave(name string) bool { return a.Has(name) }

// Failure is nil.
func (a Attributes) Failure(string) error { return nil }

// Value is datafile.Attributes'.
func (a Attributes) Value(name string) any {
	if !a.Has(name) {
		return nil
	}
	return a[name].value()
}

// Values is labelled.Attributes'.
func (a Attributes) Values() (values map[string]any, failures map[string]string) {
	values = map[string]any{}
	for name, attribute := range a {
		values[name] = attribute.value()
	}
	return values, nil
}

// Text is an attribute that is one string, alone or in a list.
func (a Attributes) Text(name string) (string, bool) {
	if strings := a[name].strings; len(strings) == 1 {
		return strings[0], true
	}
	return "", false
}

// Fixed is an attribute of numbers.
func (a Attributes) Fixed(name string) (datafile.Element, []byte, bool) {
	attribute, has := a[name]
	if !has || attribute.typ == bp.String {
		return datafile.Element{}, nil, false
	}
	return datafile.Element{DType: attribute.dtype()}, attribute.numbers, true
}

// Numbers is an attribute of real numbers.
func (a Attributes) Numbers(name string) ([]float64, bool) {
	element, data, ok := a.Fixed(name)
	if !ok {
		return nil, false
	}
	return array.Float64s(element.DType, data)
}
