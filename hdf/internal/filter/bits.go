package filter

import (
	"encoding/binary"
	"math/bits"
)

// A bitReader reads from the most significant bit of each byte down. Past the
// end it reads zeros, so callers check the length first, or overrun afterwards.
type bitReader struct {
	data     []byte
	position uint64 // in bits
}

// windowBits is how many bits of a window are sure to come from the data.
const windowBits = 57

// window returns the next bits, the first of them highest.
func (r *bitReader) window() uint64 {
	at := r.position / 8
	if at+8 <= uint64(len(r.data)) {
		return binary.BigEndian.Uint64(r.data[at:]) << (r.position % 8)
	}
	var tail [8]byte
	copy(tail[:], r.data[min(at, uint64(len(r.data))):])
	return binary.BigEndian.Uint64(tail[:]) << (r.position % 8)
}

// read returns the next n bits, up to 64.
func (r *bitReader) read(n uint) uint64 {
	var high uint64
	if n > windowBits {
		high = r.window() >> 32 << (n - 32)
		r.position += 32
		n -= 32
	}
	low := r.window() >> (64 - n)
	r.position += uint64(n)
	return high | low
}

// unary counts the zeros before the next one, and passes that too.
func (r *bitReader) unary() uint64 {
	start := r.position
	for !r.overrun() {
		if w := r.window(); w != 0 {
			r.position += uint64(bits.LeadingZeros64(w)) + 1
			return r.position - start - 1
		}
		r.position += windowBits
	}
	return 0
}

func (r *bitReader) overrun() bool { return r.position > 8*uint64(len(r.data)) }

// putUint stores the low bytes of v in all of dst.
func putUint(dst []byte, v uint64, bigEndian bool) {
	if bigEndian {
		v = bits.ReverseBytes64(v) >> (64 - 8*len(dst))
	}
	switch len(dst) {
	case 1:
		dst[0] = byte(v)
	case 2:
		binary.LittleEndian.PutUint16(dst, uint16(v))
	case 4:
		binary.LittleEndian.PutUint32(dst, uint32(v))
	default:
		binary.LittleEndian.PutUint64(dst, v)
	}
}
