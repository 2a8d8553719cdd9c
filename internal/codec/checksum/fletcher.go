// Package checksum computes the sums that guard chunks.
//
// Both are a sum of the data, and a sum of that sum after each step. A block of
// n steps adds its own two sums, and to the second n times the first so far.
package checksum

import "encoding/binary"

// fletcherBlock keeps the vector code's 32-bit lanes from overflowing.
const fletcherBlock = 8192

// Fletcher32 returns libhdf5's checksum: of big-endian words, the last padded with zero.
func Fletcher32(data []byte) uint32 {
	var a, b uint64
	for len(data) > 1 {
		block := data[:min(len(data)&^1, fletcherBlock)]
		data = data[len(block):]
		sum, weighted, n := fletcherVectors(block)
		a, b = a+sum, b+weighted+uint64(n/2)*a
		for block = block[n:]; len(block) > 1; block = block[2:] {
			a += uint64(binary.BigEndian.Uint16(block))
			b += a
		}
		a, b = fold(a), fold(b)
	}
	if len(data) == 1 {
		a += uint64(data[0]) << 8
		b += a
	}
	return uint32(fold(b)<<16 | fold(a))
}

// fold reduces modulo 65535 as libhdf5 does: only zero becomes zero.
func fold(sum uint64) uint64 {
	if sum == 0 {
		return 0
	}
	return (sum-1)%0xffff + 1
}
