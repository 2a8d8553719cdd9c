package tree

import (
	"slices"
	"testing"

	"runfs/hdf"
	"runfs/internal/array"
	"runfs/internal/h5"
	"runfs/internal/labelled"
	"runfs/internal/names"
)

func TestCSVIsListedUpTo100000Values(t *testing.T) {
	trace := h5.Element{DType: array.DType{
		Kind: array.Void, Size: 4000, Fields: []array.Field{{Name: "trace", Type: uint32Type, Shape: []int64{1000}}},
	}}
	text := &hdf.Type{Class: hdf.VarString, Size: 8}
	pair := h5.Element{
		DType: array.DType{Kind: array.Object, Size: 16},
		Type:  &hdf.Type{Class: hdf.Compound, Size: 16, Members: []hdf.Member{{Name: "a", Type: text}, {Name: "b", Offset: 8, Type: text}}},
	}
	number := h5.Element{DType: uint32Type}
	for _, c := range []struct {
		element h5.Element
		shape   []int64
		listed  bool
	}{
		{number, nil, true},
		{number, []int64{100, 1000}, true},
		{number, []int64{100, 1001}, false},
		{number, []int64{0, 64, 64}, true},
		{number, []int64{0, 20000, 20000}, false}, // its header alone is EFBIG
		{number, []int64{100_001, 0}, false},
		{trace, []int64{100}, true},
		{trace, []int64{101}, false},
		{pair, []int64{50_000}, true},
		{pair, []int64{50_001}, false},
	} {
		v := labelled.Entries{Values: array.Constant(c.element.DType, c.shape, nil), Element: c.element}
		if listed := slices.Contains(valueFolder{}.formatItems(v).entries(), names.Entry{Name: "data.csv", Kind: names.File}); listed != c.listed {
			t.Errorf("%v %v: listed is %t", c.element.DType, c.shape, listed)
		}
	}
}
