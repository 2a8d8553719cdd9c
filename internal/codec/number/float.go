package number

import (
	"math"
	"math/bits"
)

// Float is a binary float, by where its fields lie.
type Float struct {
	Size           int
	BigEndian, VAX bool
	Implied        bool // the mantissa's leading 1 is not stored
	SignAt         int

	ExponentAt, ExponentBits int
	MantissaAt, MantissaBits int
	Bias                     int64
}

// IEEE returns the little-endian standard float of 2, 4 or 8 bytes.
func IEEE(size int) Float {
	exponentBits := 11
	switch size {
	case 2:
		exponentBits = 5
	case 4:
		exponentBits = 8
	}
	mantissaBits := 8*size - 1 - exponentBits
	return Float{
		Size: size, Implied: true, SignAt: 8*size - 1, ExponentAt: mantissaBits, ExponentBits: exponentBits,
		MantissaBits: mantissaBits, Bias: 1<<(exponentBits-1) - 1,
	}
}

// Valid reports whether the fields lie within the bytes.
func (t Float) Valid() bool {
	return t.SignAt < 8*t.Size && t.ExponentBits > 0 && t.ExponentBits <= 32 && t.MantissaBits > 0 &&
		max(t.ExponentAt+t.ExponentBits, t.MantissaAt+t.MantissaBits) <= 8*t.Size && (!t.VAX || t.Size%2 == 0)
}

// Native reports whether it is a standard float, in either byte order.
func (t Float) Native() bool {
	t.BigEndian = false
	return (t.Size == 2 || t.Size == 4 || t.Size == 8) && t == IEEE(t.Size)
}

// Decode returns the nearest float64.
func (t Float) Decode(src []byte) float64 {
	var w word
	w.load(src, t.BigEndian || t.VAX)
	if t.VAX { // little-endian pairs of bytes, in big-endian order
		Swap(w[:t.Size], w[:t.Size], 2)
	}
	return math.Copysign(t.magnitude(&w), 0.5-float64(w.bits(t.SignAt, 1)))
}

func (t Float) magnitude(w *word) float64 {
	exponent := int64(w.bits(t.ExponentAt, t.ExponentBits))
	fractionBits := t.MantissaBits
	if !t.Implied {
		fractionBits--
	}
	switch special := exponent == 1<<t.ExponentBits-1 && !t.VAX; {
	case special && w.all(t.MantissaAt, fractionBits, 0):
		return math.Inf(1)
	case special:
		return math.Float64frombits(0x7ff8 << 48) // the bits of NumPy's NaN, which are not those of math.NaN
	case t.VAX && exponent == 0:
		return 0
	}
	// Gather the leading bits of the mantissa. Of the rest, rounding needs only whether any is set.
	var mantissa uint64
	if t.Implied && exponent > 0 {
		mantissa = 1
	}
	left := t.MantissaBits
	for left > 0 && mantissa>>63 == 0 {
		n := min(left, bits.LeadingZeros64(mantissa))
		left -= n
		mantissa = mantissa<<n | w.bits(t.MantissaAt+left, n)
	}
	if !w.all(t.MantissaAt, left, 0) {
		mantissa |= 1
	}
	scale := max(exponent, 1) - t.Bias - int64(fractionBits-left)
	return math.Float64frombits(IEEE(8).round(mantissa, scale))
}

// round returns the bits of the standard float nearest to mantissa * 2^scale, ties to even.
func (t Float) round(mantissa uint64, scale int64) uint64 {
	if mantissa == 0 {
		return 0
	}
	shift := bits.LeadingZeros64(mantissa)
	mantissa <<= shift
	exponent := scale - int64(shift) + 63 + t.Bias
	infinity := int64(1)<<t.ExponentBits - 1
	if exponent >= infinity {
		return uint64(infinity) << t.MantissaBits
	}
	dropped := int64(63-t.MantissaBits) + max(1-exponent, 0) // more for a subnormal
	if dropped > 64 {
		return 0
	}
	const half = 1 << 63
	kept, rest := mantissa>>dropped, mantissa<<(64-dropped)
	if rest > half || rest == half && kept&1 == 1 {
		kept++
	}
	// The leading bit, and any carry from rounding, add to the exponent.
	return uint64(max(exponent-1, 0))<<t.MantissaBits + kept
}

// FromInteger returns the bits of the standard float nearest to an integer, and whether it is finite.
func (t Float) FromInteger(magnitude uint64, negative bool) (uint64, bool) {
	return t.signed(t.round(magnitude, 0), negative)
}

// FromFloat returns the bits of the standard float nearest to value, and false if it overflows.
func (t Float) FromFloat(value float64) (uint64, bool) {
	if math.IsInf(value, 0) || math.IsNaN(value) {
		special := uint64(1<<t.ExponentBits-1) << t.MantissaBits
		if math.IsNaN(value) {
			special |= 1 << (t.MantissaBits - 1)
		}
		special, _ = t.signed(special, math.Signbit(value))
		return special, true
	}
	fraction, exponent := math.Frexp(math.Abs(value))
	return t.signed(t.round(uint64(fraction*(1<<53)), int64(exponent-53)), math.Signbit(value))
}

func (t Float) signed(magnitude uint64, negative bool) (uint64, bool) {
	finite := magnitude>>t.MantissaBits != 1<<t.ExponentBits-1
	if negative {
		magnitude |= 1 << t.SignAt
	}
	return magnitude, finite
}
