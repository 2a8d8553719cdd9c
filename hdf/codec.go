package hdf

import (
	"bytes"
	"math"

	"runfs/hdf/internal/format"
	"runfs/internal/codec/number"
)

// codec turns elements as they are stored into elements of a Type.
type codec struct {
	*Type
	storedSize int
	decode     decodeFunc // nil if the two are the same
}

// decodeFunc decodes any number of packed elements. x may be nil unless they are variable.
type decodeFunc func(x *expander, dst, src []byte) error

func (c *codec) decodeAll(x *expander, dst, src []byte) error {
	if c.decode == nil {
		copy(dst, src)
		return nil
	}
	return c.decode(x, dst, src)
}

// each makes the codec apply a function to one element at a time.
func (c *codec) each(decodeOne decodeFunc) {
	size, storedSize := c.Size, c.storedSize
	c.decode = func(x *expander, dst, src []byte) error {
		for ; len(src) > 0; dst, src = dst[size:], src[storedSize:] {
			if err := decodeOne(x, dst[:size], src[:storedSize]); err != nil {
				return err
			}
		}
		return nil
	}
}

func newCodec(t *format.Datatype) (c *codec, err error) {
	c = &codec{Type: &Type{Size: t.Size}, storedSize: t.Size}
	var base *codec
	if t.Base != nil {
		if base, err = newCodec(t.Base); err != nil {
			return nil, err
		}
	}
	switch t.Class {
	case format.IntegerClass, format.BitfieldClass:
		c.integer(t.Integer)
	case format.FloatClass:
		c.float(t.Float)
	case format.StringClass:
		c.fixedString(t.Padding)
	case format.ComplexClass:
		c.Class, c.Size, c.decode = Complex, 2*base.Size, base.decode
	case format.ArrayClass:
		c.Class, c.Size, c.decode = Array, t.Size/base.storedSize*base.Size, base.decode
		c.Base, c.Dims = base.Type, t.Dims
	case format.EnumClass:
		err = c.enum(t, base)
	case format.CompoundClass:
		err = c.compound(t)
	case format.VariableClass:
		c.variable(t, base)
	case format.ReferenceClass:
		c.reference(t)
	default:
		c.Class = Opaque
	}
	if err == nil && c.Size > format.MaxBytes {
		err = format.Unsupported("elements of %d bytes, over the limit of %d", c.Size, format.MaxBytes)
	}
	return c, err
}

func (c *codec) swapIf(bigEndian bool) {
	if size := c.Size; bigEndian && size > 1 {
		c.decode = func(_ *expander, dst, src []byte) error {
			number.Swap(dst, src, size)
			return nil
		}
	}
}

func (c *codec) integer(t number.Integer) {
	c.Class, c.Size = Uint, t.NativeSize()
	if t.Signed {
		c.Class = Int
	}
	if t.Native() {
		c.swapIf(t.BigEndian)
		return
	}
	c.each(func(_ *expander, dst, src []byte) error {
		value, fits := t.Decode(src)
		if !fits {
			return format.Unsupported("an integer that needs more than 64 bits")
		}
		number.Put(dst, value)
		return nil
	})
}

func (c *codec) float(t number.Float) {
	c.Class = Float
	if t.Native() {
		c.swapIf(t.BigEndian)
		return
	}
	c.Size = 8
	c.each(func(_ *expander, dst, src []byte) error {
		number.Put(dst, math.Float64bits(t.Decode(src)))
		return nil
	})
}

func (c *codec) fixedString(padding int) {
	c.Class = String
	if padding == format.NULPadded {
		return
	}
	c.each(func(_ *expander, dst, src []byte) error {
		if padding == format.SpacePadded {
			src = bytes.TrimRight(src, " ")
		} else {
			src = beforeNUL(src)
		}
		clear(dst[copy(dst, src):])
		return nil
	})
}

func beforeNUL(text []byte) []byte {
	if end := bytes.IndexByte(text, 0); end >= 0 {
		return text[:end]
	}
	return text
}

func (c *codec) enum(t *format.Datatype, base *codec) error {
	c.Class, c.Size, c.Base, c.decode = Enum, base.Size, base.Type, base.decode
	values := make([]byte, len(t.Names)*c.Size)
	if err := c.decodeAll(nil, values, t.Values); err != nil {
		return err
	}
	for i, name := range t.Names {
		c.Names = append(c.Names, EnumValue{name, integerValue(c.Base, values[i*c.Size:][:c.Size])})
	}
	return nil
}

// integerValue reads an Int, or the bits of a Uint.
func integerValue(t *Type, element []byte) int64 {
	if t.Class == Int {
		return number.Extend(number.Get(element), 8*t.Size)
	}
	return int64(number.Get(element))
}

func (c *codec) compound(t *format.Datatype) error {
	c.Class, c.Size = Compound, 0
	codecs, plain := make([]*codec, len(t.Members)), true
	for i, m := range t.Members {
		member, err := newCodec(m.Type)
		if err != nil {
			return err
		}
		codecs[i], plain = member, plain && member.decode == nil && m.Offset == c.Size
		c.Members = append(c.Members, Member{m.Name, c.Size, member.Type})
		c.Size += member.Size
	}
	if plain && c.Size == t.Size {
		return nil
	}
	c.each(func(x *expander, dst, src []byte) error {
		for i, member := range codecs {
			if err := member.decodeAll(x, dst[:member.Size], src[t.Members[i].Offset:][:member.storedSize]); err != nil {
				return err
			}
			dst = dst[member.Size:]
		}
		return nil
	})
	return nil
}
