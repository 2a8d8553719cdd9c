// Package mat makes the headers of a MATLAB file of version 5, without compression.
package mat

import (
	"encoding/binary"
	"fmt"
	"slices"
	"unicode/utf16"

	"runfs/internal/array"
)

// MaxBytes is the size from which MATLAB refuses a variable of this version.
const MaxBytes = 1 << 31

// The types of data elements, and the classes of variables, that are not in numbers.
const (
	int8Element   = 1
	int32Element  = 5
	uint32Element = 6
	matrixElement = 14
	utf16Element  = 17

	charClass   = 4
	logicalFlag = 0x200
	complexFlag = 0x800
)

type storage struct{ element, class uint32 }

var numbers = map[string]storage{
	"|b1": {2, 9 | logicalFlag},
	"|i1": {1, 8}, "<i2": {3, 10}, "<i4": {5, 12}, "<i8": {12, 14},
	"|u1": {2, 9}, "<u2": {4, 11}, "<u4": {6, 13}, "<u8": {13, 15},
	"<f4": {7, 7}, "<f8": {9, 6},
}

const tagBytes = 8

var le = binary.LittleEndian

// CanHold reports whether a variable can have that type, with its bytes as they are.
func CanHold(t array.DType) bool {
	_, ok := numbers[t.String()]
	return ok
}

// Header starts a file. Variables follow.
func Header() []byte {
	return fmt.Appendf(nil, "%-124s\x00\x01IM", "MATLAB 5.0 MAT-file, written by runfs")
}

// Numbers is what stands around the bytes of an array in C order, whose axes it reverses. A complex
// one has its real parts and then its imaginary parts, of type t, and a piece between them.
// The array must have fewer than MaxBytes bytes, and fewer along each axis.
func Numbers(name string, t array.DType, shape []int64, isComplex bool) [][]byte {
	axes := slices.Clone(shape)
	slices.Reverse(axes)
	for len(axes) < 2 {
		axes = append(axes, 1)
	}
	s, size := numbers[t.String()], array.Count(shape)*int64(t.Size)
	padding := make([]byte, -size&7)
	if !isComplex {
		return [][]byte{variable(name, s, axes, size), padding}
	}
	s.class |= complexFlag
	return [][]byte{variable(name, s, axes, size), slices.Concat(padding, tag(s.element, size)), padding}
}

// Text is a whole variable that is a row of characters.
func Text(name, text string) []byte {
	units := utf16.Encode([]rune(text))
	var data []byte
	for _, unit := range units {
		data = le.AppendUint16(data, unit)
	}
	axes := []int64{int64(min(1, len(units))), int64(len(units))}
	return padded(append(variable(name, storage{utf16Element, charClass}, axes, int64(len(data))), data...))
}

// variable is everything before a variable's values.
func variable(name string, s storage, axes []int64, size int64) []byte {
	var extents []byte
	for _, extent := range axes {
		extents = le.AppendUint32(extents, uint32(extent))
	}
	body := slices.Concat(
		element(uint32Element, le.AppendUint64(nil, uint64(s.class))),
		element(int32Element, extents),
		element(int8Element, []byte(name)),
		tag(s.element, size))
	rest := (size + 7) &^ 7
	if s.class&complexFlag != 0 {
		rest += tagBytes + rest
	}
	return append(tag(matrixElement, int64(len(body))+rest), body...)
}

func tag(kind uint32, size int64) []byte {
	return le.AppendUint32(le.AppendUint32(nil, kind), uint32(size))
}

func element(kind uint32, data []byte) []byte {
	return padded(append(tag(kind, int64(len(data))), data...))
}

func padded(data []byte) []byte { return append(data, make([]byte, -len(data)&7)...) }
