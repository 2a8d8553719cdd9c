package hdf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"testing"
)

func TestConversions(t *testing.T) {
	i1, u1, i8, u8 := &Type{Class: Int, Size: 1}, &Type{Class: Uint, Size: 1}, &Type{Class: Int, Size: 8}, &Type{Class: Uint, Size: 8}
	f2, f4, f8 := &Type{Class: Float, Size: 2}, &Type{Class: Float, Size: 4}, &Type{Class: Float, Size: 8}
	text := func(n int) *Type { return &Type{Class: String, Size: n} }
	enum := func(names ...EnumValue) *Type { return &Type{Class: Enum, Size: 1, Base: i1, Names: names} }
	pair := func(base *Type) *Type { return &Type{Class: Array, Size: 2 * base.Size, Base: base, Dims: []int64{2}} }
	record := func(name string) *Type { return &Type{Class: Compound, Size: 1, Members: []Member{{name, 0, i1}}} }
	for _, c := range []struct {
		from, to    *Type
		value, want any // want is nil for a refusal
	}{
		{i8, i1, int64(-128), int8(-128)},
		{i8, i1, int64(-129), nil},
		{u1, i1, uint8(128), nil},
		{i1, u8, int8(-1), nil},
		{u8, f8, uint64(math.MaxUint64), float64(1 << 64)},
		{i8, f2, int64(65520), nil},
		{f8, u1, -0.9, uint8(0)},
		{f8, u1, 255.9, uint8(255)},
		{f8, u1, 256.0, nil},
		{f8, i8, -float64(1 << 63), int64(math.MinInt64)},
		{f8, i8, float64(1 << 63), nil},
		{f8, u8, float64(1 << 64), nil},
		{f8, i8, math.NaN(), nil},
		{f8, f4, 1e39, nil},
		{f8, f4, math.Inf(-1), float32(math.Inf(-1))},
		{f2, f4, uint16(0xc100), float32(-2.5)},
		{&Type{Class: Complex, Size: 8}, &Type{Class: Complex, Size: 16}, complex64(1 - 2i), 1 - 2i},
		{text(3), text(2), []byte("ab\x00"), []byte("ab")},
		{text(3), text(2), []byte("abc"), nil},
		{enum(EnumValue{"on", 1}), enum(EnumValue{"on", 5}), int8(1), int8(5)},
		{enum(EnumValue{"on", 1}), enum(EnumValue{"off", 1}), int8(1), nil},
		{enum(EnumValue{"on", 1}), f4, int8(1), float32(1)},
		{pair(i1), pair(f4), []int8{1, -2}, []float32{1, -2}},
		{record("a"), record("b"), int8(1), nil},
		{text(1), i1, []byte("1"), nil},
	} {
		src, _ := binary.Append(nil, binary.LittleEndian, c.value)
		dst := bytes.Repeat([]byte{0xa5}, c.to.Size)
		convert, err := conversion(c.to, c.from)
		if err == nil {
			err = convert(nil, dst, src)
		}
		if c.want == nil {
			if !errors.Is(err, ErrUnsupported) {
				t.Errorf("%v to %+v gives %x, %v", c.value, c.to, dst, err)
			}
		} else if want, _ := binary.Append(nil, binary.LittleEndian, c.want); err != nil || !bytes.Equal(dst, want) {
			t.Errorf("%v to %+v gives %x, %v; want %x", c.value, c.to, dst, err, want)
		}
	}
}
