package array

import (
	"encoding/binary"
	"math"
	"strconv"
)

var le = binary.LittleEndian

// number is one element, held without loss: bits for an integer, else re and im.
type number struct {
	kind   Kind // Int, Uint or Float
	bits   uint64
	re, im float64
}

// LoadUint reads an unsigned integer of 1, 2, 4 or 8 bytes.
func LoadUint(src []byte) uint64 {
	switch len(src) {
	case 1:
		return uint64(src[0])
	case 2:
		return uint64(le.Uint16(src))
	case 4:
		return uint64(le.Uint32(src))
	}
	return le.Uint64(src)
}

func storeBits(dst []byte, bits uint64) {
	switch len(dst) {
	case 1:
		dst[0] = byte(bits)
	case 2:
		le.PutUint16(dst, uint16(bits))
	case 4:
		le.PutUint32(dst, uint32(bits))
	default:
		le.PutUint64(dst, bits)
	}
}

// LoadInt reads a signed integer of 1, 2, 4 or 8 bytes.
func LoadInt(src []byte) int64 {
	unused := 64 - 8*len(src)
	return int64(LoadUint(src)<<unused) >> unused
}

// FloatOfBits is the float of 2, 4 or 8 bytes that has those bits.
func FloatOfBits(bits uint64, size int) float64 {
	switch size {
	case 2:
		return fromHalf(uint16(bits))
	case 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func loadFloat(src []byte) float64 { return FloatOfBits(LoadUint(src), len(src)) }

// storeFloat reports false if a finite value became infinite.
func storeFloat(dst []byte, x float64) bool {
	switch len(dst) {
	case 2:
		le.PutUint16(dst, toHalf(x))
	case 4:
		le.PutUint32(dst, math.Float32bits(float32(x)))
	default:
		le.PutUint64(dst, math.Float64bits(x))
		return true
	}
	return math.IsInf(x, 0) || !math.IsInf(loadFloat(dst), 0)
}

func load(kind Kind, src []byte) number {
	switch kind {
	case Bool:
		return number{kind: Uint, bits: min(uint64(src[0]), 1)}
	case Uint:
		return number{kind: Uint, bits: LoadUint(src)}
	case Int:
		return number{kind: Int, bits: uint64(LoadInt(src))}
	case Complex:
		return number{kind: Float, re: loadFloat(src[:len(src)/2]), im: loadFloat(src[len(src)/2:])}
	}
	return number{kind: Float, re: loadFloat(src)}
}

// real rounds an integer once, to a float of that size.
func (n number) real(size int) float64 {
	switch {
	case n.kind == Int && size == 4:
		return float64(float32(int64(n.bits)))
	case n.kind == Uint && size == 4:
		return float64(float32(n.bits))
	case n.kind == Int:
		return float64(int64(n.bits))
	case n.kind == Uint:
		return float64(n.bits)
	}
	return n.re
}

// store reports false if the number is out of the type's range.
func (n number) store(kind Kind, dst []byte) bool {
	switch kind {
	case Bool:
		dst[0] = 0
		if n.bits != 0 || n.re != 0 {
			dst[0] = 1
		}
		return true
	case Float:
		return storeFloat(dst, n.real(len(dst)))
	case Complex:
		half := len(dst) / 2
		return storeFloat(dst[:half], n.real(half)) && storeFloat(dst[half:], n.im)
	}
	return n.storeInteger(kind, dst)
}

func (n number) storeInteger(kind Kind, dst []byte) bool {
	if n.kind == Float {
		switch whole := math.Trunc(n.re); {
		case whole >= 0 && whole < 1<<64:
			n = number{kind: Uint, bits: uint64(whole)}
		case whole < 0 && whole >= -(1<<63):
			n = number{kind: Int, bits: uint64(int64(whole))}
		default:
			return false
		}
	}
	storeBits(dst, n.bits)
	width := 8 * len(dst)
	if n.kind == Int && int64(n.bits) < 0 {
		return kind == Int && int64(n.bits)>>(width-1) == -1
	}
	if kind == Int {
		width--
	}
	return n.bits>>width == 0
}

func fromHalf(h uint16) float64 {
	exponent, fraction := int(h>>10&31), float64(h&1023)
	var x float64
	switch {
	case exponent == 0:
		x = math.Ldexp(fraction, -24)
	case exponent < 31:
		x = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		x = math.Inf(1)
	default:
		x = math.Float64frombits(0x7ff<<52 | uint64(h&1023)<<42)
	}
	if h>>15 != 0 {
		return math.Copysign(x, -1)
	}
	return x
}

func toHalf(x float64) uint16 {
	sign := uint16(math.Float64bits(x)>>48) & 0x8000
	x = math.Abs(x)
	switch {
	case math.IsNaN(x):
		return sign | 0x7e00
	case x >= 65520:
		return sign | 0x7c00
	case x == 0:
		return sign
	}
	_, exponent := math.Frexp(x)
	exponent = max(exponent, -13)
	// A fraction that rounds up to 2048 carries into the exponent, as it should.
	return sign | (uint16(exponent+13)<<10 + uint16(math.RoundToEven(math.Ldexp(x, 11-exponent))))
}

// Float64At returns element i of real numbers as a float64.
func Float64At(t DType, data []byte, i int) float64 {
	return load(t.Kind, data[i*t.Size:(i+1)*t.Size]).real(8)
}

// Float64s is all the elements of data. It is false unless they are real numbers.
func Float64s(t DType, data []byte) ([]float64, bool) {
	if !t.IsReal() {
		return nil, false
	}
	numbers := make([]float64, len(data)/t.Size)
	for i := range numbers {
		numbers[i] = Float64At(t, data, i)
	}
	return numbers, true
}

// ParseElement is the element of type t that a decimal number stands for. It reports false
// unless t holds it: exactly for integers and booleans, and within its range for floats.
func ParseElement(t DType, text string) ([]byte, bool) {
	var n number
	if signed, err := strconv.ParseInt(text, 10, 64); err == nil {
		n = number{kind: Int, bits: uint64(signed)}
	} else if unsigned, err := strconv.ParseUint(text, 10, 64); err == nil {
		n = number{kind: Uint, bits: unsigned}
	} else if n.re, err = strconv.ParseFloat(text, 64); err == nil {
		n.kind = Float
	} else {
		return nil, false
	}
	if math.IsNaN(n.re) {
		n.re = math.Float64frombits(0x7ff8 << 48) // NumPy's bits, which are not Go's
	}
	// From 2^53 on, a number that was not written as an integer has been rounded.
	isWhole := n.kind != Float || n.re == math.Trunc(n.re) && math.Abs(n.re) < 1<<53
	switch x := n.real(8); {
	case !t.IsNumber(), t.Kind == Bool && x != 0 && x != 1, (t.Kind == Int || t.Kind == Uint) && !isWhole:
		return nil, false
	}
	element := make([]byte, t.Size)
	return element, n.store(t.Kind, element)
}
