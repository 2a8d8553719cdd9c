package zfp

import "math"

// NewHeader is for a stream that has none. Its shape, of one to four axes, has the fastest first.
// Until a mode is set, it has libzfp's default: every bit plane.
func NewHeader(float, wide bool, shape []int) Header {
	h := Header{
		float: float, wide: wide, rank: len(shape), shape: [maxRank]int{1, 1, 1, 1},
		minBits: 1, maxBits: maxBlockBits, precision: maxPrecision, minExponent: minExponent,
	}
	copy(h.shape[:], shape)
	return h
}

// SetAccuracy is the mode that bounds the absolute error.
func (h *Header) SetAccuracy(tolerance float64) {
	if tolerance > 0 {
		_, exponent := math.Frexp(tolerance)
		h.minExponent = exponent - 1
	}
}

// SetRate is the mode with so many bits for each value, and blocks that are not aligned to words.
func (h *Header) SetRate(bitsPerValue float64) {
	bits := int(math.Floor(float64(len(order[h.rank]))*bitsPerValue + 0.5))
	// A block of floats has at least a flag and an exponent.
	if h.float && h.wide {
		bits = max(bits, 1+11)
	} else if h.float {
		bits = max(bits, 1+8)
	}
	h.minBits, h.maxBits = bits, bits
}

// SetPrecision is the mode with so many bit planes. Zero stands for all.
func (h *Header) SetPrecision(planes int) {
	if planes > 0 {
		h.precision = min(planes, maxPrecision)
	}
}
