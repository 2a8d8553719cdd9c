// Package number converts the integers and floats that a file may describe, bit by bit.
package number

import (
	"encoding/binary"
	"slices"
)

// MaxSize is the most bytes that a number may have.
const MaxSize = 32

// word is a number's bytes, little-endian, with room to read past them.
type word [MaxSize + 9]byte

func (w *word) load(src []byte, bigEndian bool) {
	copy(w[:], src)
	if bigEndian {
		slices.Reverse(w[:len(src)])
	}
}

// bits returns n bits, at most 64, from bit at upwards.
func (w *word) bits(at, n int) uint64 {
	value := binary.LittleEndian.Uint64(w[at/8:])>>(at%8) | uint64(w[at/8+8])<<(64-at%8)
	return value & (1<<n - 1)
}

// all reports whether n bits, however many, equal those of a pattern of all zeros or all ones.
func (w *word) all(at, n int, pattern uint64) bool {
	for ; n > 0; at, n = at+64, n-64 {
		if count := min(n, 64); w.bits(at, count) != pattern>>(64-count) {
			return false
		}
	}
	return true
}

// Put stores the low bytes of value in dst, little-endian.
func Put(dst []byte, value uint64) {
	for i := range dst {
		dst[i] = byte(value >> (8 * i))
	}
}

// Get reads a little-endian number of up to 8 bytes.
func Get(src []byte) (value uint64) {
	for i, b := range src {
		value |= uint64(b) << (8 * i)
	}
	return value
}

// Extend copies the sign of a number of some bits into those above.
func Extend(value uint64, bits int) int64 { return int64(value<<(64-bits)) >> (64 - bits) }

// Swap copies numbers of 2, 4 or 8 bytes into the other byte order.
func Swap(dst, src []byte, size int) {
	switch size {
	case 2:
		for i := 0; i+2 <= len(src); i += 2 {
			binary.LittleEndian.PutUint16(dst[i:], binary.BigEndian.Uint16(src[i:]))
		}
	case 4:
		for i := 0; i+4 <= len(src); i += 4 {
			binary.LittleEndian.PutUint32(dst[i:], binary.BigEndian.Uint32(src[i:]))
		}
	default:
		for i := 0; i+8 <= len(src); i += 8 {
			binary.LittleEndian.PutUint64(dst[i:], binary.BigEndian.Uint64(src[i:]))
		}
	}
}

// Integer is an integer of Precision bits, from bit Offset of Size bytes.
type Integer struct {
	Size              int
	BigEndian, Signed bool
	Offset, Precision int
}

// Valid reports whether the bits lie within the bytes.
func (t Integer) Valid() bool { return t.Precision > 0 && t.Offset+t.Precision <= 8*t.Size }

// NativeSize is the size of the machine integer that stands for it.
func (t Integer) NativeSize() int {
	size := 1
	for size < min(t.Size, 8) {
		size *= 2
	}
	return size
}

// Native reports whether it is a machine integer, in either byte order.
func (t Integer) Native() bool { return t.Size == t.NativeSize() && t.Precision == 8*t.Size }

// Decode returns the bits of the value as an int64 or uint64, and whether it fits in one.
func (t Integer) Decode(src []byte) (uint64, bool) {
	var w word
	w.load(src, t.BigEndian)
	kept := min(t.Precision, 64)
	value, above := w.bits(t.Offset, kept), uint64(0)
	if t.Signed {
		signed := Extend(value, kept)
		value, above = uint64(signed), uint64(signed>>63)
	}
	return value, w.all(t.Offset+kept, t.Precision-kept, above)
}
