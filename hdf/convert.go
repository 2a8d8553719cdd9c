package hdf

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"runfs/hdf/internal/format"
	"runfs/hdf/internal/saturate"
	"runfs/internal/codec/number"
)

// convertFunc converts one element of a virtual dataset's source. It rounds and truncates
// fractions as libhdf5 does, but fails where that would clip a value.
type convertFunc func(collected *parts, dst, src []byte) error

var errOutOfRange = format.Unsupported("a value does not fit the virtual dataset's type")

// newConversion returns nil if the types are the same.
func newConversion(to, from *Type) (convertFunc, error) {
	if to.equal(from) {
		return nil, nil //nolint:nilnil // There is nothing to do.
	}
	return conversion(to, from)
}

func conversion(to, from *Type) (convertFunc, error) {
	both := func(class Class) bool { return to.Class == class && from.Class == class }
	switch {
	case to.equal(from):
		return copyElement, nil
	case both(Enum):
		return enumConversion(to, from), nil
	case isNumber(to) && isNumber(from):
		return numberConversion(withoutNames(to), withoutNames(from)), nil
	case both(Complex):
		return elementwise(&Type{Class: Float, Size: to.Size / 2}, &Type{Class: Float, Size: from.Size / 2})
	case both(Array) && slices.Equal(to.Dims, from.Dims):
		return elementwise(to.Base, from.Base)
	case both(String):
		return convertString, nil
	case both(Compound):
		return compoundConversion(to, from)
	case both(Sequence):
		return sequenceConversion(to.Base, from.Base)
	}
	return nil, format.Unsupported("its type cannot be converted to that of the virtual dataset")
}

func copyElement(_ *parts, dst, src []byte) error {
	copy(dst, src)
	return nil
}

func convertString(_ *parts, dst, src []byte) error {
	text := bytes.TrimRight(src, "\x00")
	if len(text) > len(dst) {
		return errOutOfRange
	}
	clear(dst[copy(dst, beforeNUL(text)):])
	return nil
}

func withoutNames(t *Type) *Type {
	if t.Class == Enum {
		return t.Base
	}
	return t
}

func isNumber(t *Type) bool { return withoutNames(t).Class <= Float }

func numberConversion(to, from *Type) convertFunc {
	toFloat, fromFloat := number.IEEE(to.Size), number.IEEE(from.Size)
	convert := func(src []byte) (uint64, bool) {
		if from.Class == Float {
			value := decodeFloat(fromFloat, src)
			if to.Class == Float {
				return toFloat.FromFloat(value)
			}
			bits, fits := integerBits(to, uint64(math.Abs(value)), value <= -1)
			return bits, fits && math.Abs(value) < 1<<64
		}
		value := integerValue(from, src)
		magnitude, negative := uint64(value), from.Class == Int && value < 0
		if negative {
			magnitude = -magnitude
		}
		if to.Class == Float {
			return toFloat.FromInteger(magnitude, negative)
		}
		return integerBits(to, magnitude, negative)
	}
	return func(_ *parts, dst, src []byte) error {
		bits, fits := convert(src)
		if !fits {
			return errOutOfRange
		}
		number.Put(dst, bits)
		return nil
	}
}

func decodeFloat(t number.Float, src []byte) float64 {
	switch t.Size {
	case 4:
		return float64(math.Float32frombits(uint32(number.Get(src))))
	case 8:
		return math.Float64frombits(number.Get(src))
	}
	return t.Decode(src)
}

// integerBits returns the bits of an integer in a type, and whether it fits.
func integerBits(t *Type, magnitude uint64, negative bool) (uint64, bool) {
	largest := uint64(math.MaxUint64) >> (64 - 8*t.Size)
	if t.Class == Int {
		largest /= 2
	}
	if negative {
		return -magnitude, t.Class == Int && magnitude-1 <= largest
	}
	return magnitude, magnitude <= largest
}

// enumConversion matches values by their names.
func enumConversion(to, from *Type) convertFunc {
	byName, values := map[string]int64{}, map[int64]int64{}
	for _, n := range to.Names {
		byName[n.Name] = n.Value
	}
	for _, n := range from.Names {
		if value, ok := byName[n.Name]; ok {
			values[n.Value] = value
		}
	}
	return func(_ *parts, dst, src []byte) error {
		value, ok := values[integerValue(from.Base, src)]
		if !ok {
			return errOutOfRange
		}
		number.Put(dst, uint64(value))
		return nil
	}
}

// elementwise converts as many elements as it is given.
func elementwise(to, from *Type) (convertFunc, error) {
	convert, err := conversion(to, from)
	return func(collected *parts, dst, src []byte) error {
		for ; len(src) > 0; dst, src = dst[to.Size:], src[from.Size:] {
			if err := convert(collected, dst[:to.Size], src[:from.Size]); err != nil {
				return err
			}
		}
		return nil
	}, err
}

// compoundConversion matches members by their names.
func compoundConversion(to, from *Type) (convertFunc, error) {
	byName := map[string]Member{}
	for _, m := range from.Members {
		byName[m.Name] = m
	}
	sources, converts := make([]Member, len(to.Members)), make([]convertFunc, len(to.Members))
	for i, m := range to.Members {
		if sources[i] = byName[m.Name]; sources[i].Type == nil {
			return nil, format.Unsupported("it lacks the virtual dataset's member %q", m.Name)
		}
		var err error
		if converts[i], err = conversion(m.Type, sources[i].Type); err != nil {
			return nil, fmt.Errorf("member %q: %w", m.Name, err)
		}
	}
	return func(collected *parts, dst, src []byte) error {
		for i, m := range to.Members {
			if err := converts[i](collected, dst[m.Offset:][:m.Type.Size], src[sources[i].Offset:][:sources[i].Type.Size]); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func sequenceConversion(to, from *Type) (convertFunc, error) {
	convert, err := elementwise(to, from)
	return func(collected *parts, dst, src []byte) error {
		elements := collected.list[number.Get(src)]
		part, err := collected.add(dst, saturate.Mul(int64(len(elements)/from.Size), int64(to.Size)))
		if err != nil {
			return err
		}
		return convert(collected, part, elements)
	}, err
}
