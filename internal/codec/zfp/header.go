// Package zfp decodes version 5 of the ZFP codec, as the H5Z-ZFP filter and ADIOS2 store it.
//
// An array of up to four axes is cut into blocks of four values a side. A block's values become
// integers, pass through a transform, and are stored a bit plane at a time, highest first.
package zfp

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"runfs/internal/codec/fault"
)

const (
	magic        = 'z' | 'f'<<8 | 'p'<<16
	codecVersion = 5
	maxRank      = 4

	maxBlockBits = 16658
	maxPrecision = 64
	minExponent  = -1074 // a lower one stands for the reversible mode

	// Where each range of the 12-bit mode starts. Fixed rates come first.
	modePrecision  = 2048
	modeReversible = 2176
	modeAccuracy   = 2177
	modeExpert     = 4095 // the four settings follow
	exponentOffset = 16495
)

// A Header tells the type and shape of an array, and where the coding of each block ends.
type Header struct {
	float     bool
	wide      bool // values have 64 bits, not 32
	bigEndian bool
	rank      int
	shape     [maxRank]int // fastest axis first, and 1 beyond the rank

	minBits, maxBits int // for each block
	precision        int // the most bit planes
	minExponent      int // that of the lowest plane
}

// ParseHeader reads the filter's parameters: a word of version numbers, and then ZFP's own header.
func ParseHeader(params []uint32) (h Header, err error) {
	var header [20]byte
	if len(params) < 4 || len(params) > 1+len(header)/4 {
		return h, fmt.Errorf("invalid parameters %v", params)
	}
	// The writer took its header's bytes for words. Its values have the same byte order.
	h.bigEndian = params[1]&0xffffff != magic
	for i, word := range params[1:] {
		if h.bigEndian {
			word = bits.ReverseBytes32(word)
		}
		binary.LittleEndian.PutUint32(header[4*i:], word)
	}
	r := bitReader{data: header[:4*(len(params)-1)]}
	if r.read(24) != magic {
		return h, fmt.Errorf("parameters %v are not a ZFP header", params)
	}
	version := uint32(r.read(8))
	if params[0]&0xfff >= 0x110 { // from H5Z-ZFP 1.1.0, the first word has it too
		version = max(version, params[0]>>12&15)
	}
	if version != codecVersion {
		return h, fmt.Errorf("version %d of the codec: %w", version, fault.ErrUnsupported)
	}
	h.wide = r.read(1) == 1
	h.float = r.read(1) == 1
	h.rank = int(r.read(2)) + 1
	h.shape = [maxRank]int{1, 1, 1, 1}
	for axis := range h.rank {
		// The filter leaves out axes of length 1, which would fill blocks with padding.
		if h.shape[axis] = int(r.read(48/h.rank)) + 1; h.shape[axis] == 1 {
			return h, fmt.Errorf("parameters %v have an axis of length 1", params)
		}
	}
	h.readMode(&r)
	if r.overrun() || h.minBits > h.maxBits || h.precision > maxPrecision {
		return h, fmt.Errorf("parameters %v have no valid mode", params)
	}
	return h, nil
}

func (h *Header) readMode(r *bitReader) {
	h.minBits, h.maxBits, h.precision, h.minExponent = 1, maxBlockBits, maxPrecision, minExponent
	switch mode := int(r.read(12)); {
	case mode < modePrecision:
		h.minBits, h.maxBits = mode+1, mode+1
	case mode < modeReversible:
		h.precision = mode - modePrecision + 1
	case mode == modeReversible:
		h.minExponent--
	case mode < modeExpert:
		h.minExponent += mode - modeAccuracy
	default:
		h.minBits = int(r.read(15)) + 1
		h.maxBits = int(r.read(15)) + 1
		h.precision = int(r.read(7)) + 1
		h.minExponent = int(r.read(15)) - exponentOffset
	}
}

func (h *Header) reversible() bool { return h.minExponent < minExponent }

func (h *Header) valueSize() int {
	if h.wide {
		return 8
	}
	return 4
}

// Size is how many bytes Decode gives. It is at most 2⁵¹.
func (h *Header) Size() uint64 {
	return uint64(h.valueSize() * h.shape[0] * h.shape[1] * h.shape[2] * h.shape[3])
}
