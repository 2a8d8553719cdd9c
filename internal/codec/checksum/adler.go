package checksum

import "encoding/binary"

const (
	adlerModulus = 65521
	// adlerBlock keeps the vector code's 32-bit lanes from overflowing.
	adlerBlock = 32 << 10
)

// Adler32 returns the checksum of RFC 1950.
func Adler32(data []byte) uint32 {
	a, b := uint64(1), uint64(0)
	for len(data) > 0 {
		block := data[:min(len(data), adlerBlock)]
		data = data[len(block):]
		sum, weighted, n := adlerVectors(block)
		a, b = a+sum, b+weighted+uint64(n)*a
		for block = block[n:]; len(block) >= 8; block = block[8:] {
			// A product gathers four 16-bit lanes, each with its weight, in the highest.
			const lanes = 0x00ff00ff00ff00ff
			word := binary.LittleEndian.Uint64(block)
			even, odd := word&lanes, word>>8&lanes
			b += 8*a + (even*0x0008000600040002+odd*0x0007000500030001)>>48
			a += (even + odd) * 0x0001000100010001 >> 48
		}
		for _, v := range block {
			a += uint64(v)
			b += a
		}
		a, b = a%adlerModulus, b%adlerModulus
	}
	return uint32(b<<16 | a)
}
