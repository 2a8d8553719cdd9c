package zfp

import (
	"encoding/binary"
	"math/bits"
)

// windowBits is how many bits may be read at once.
const windowBits = 56

// A bitReader reads from the least significant bit of each byte up. Past the end it reads zeros.
type bitReader struct {
	data     []byte
	position int // in bits
}

// window returns the next bits, the first of them lowest.
func (r *bitReader) window() uint64 {
	at := r.position >> 3
	if at+8 <= len(r.data) {
		return binary.LittleEndian.Uint64(r.data[at:]) >> (r.position & 7)
	}
	var tail [8]byte
	copy(tail[:], r.data[min(at, len(r.data)):])
	return binary.LittleEndian.Uint64(tail[:]) >> (r.position & 7)
}

func (r *bitReader) read(n int) uint64 {
	v := r.window() & (1<<(n&63) - 1)
	r.position += n
	return v
}

// zeros counts the zeros before the next one, and passes that too. It reads at most limit bits.
func (r *bitReader) zeros(limit int) int {
	for count := 0; count < limit; count += windowBits {
		n := min(limit-count, windowBits)
		if run := bits.TrailingZeros64(r.window()); run < n {
			r.position += run + 1
			return count + run
		}
		r.position += n
	}
	return limit
}

func (r *bitReader) overrun() bool { return r.position > 8*len(r.data) }
