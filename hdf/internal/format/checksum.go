package format

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

const checksumSize = 4

// Checksum is Bob Jenkins's lookup3 hash with a seed of 0, which guards metadata and hashes names.
func Checksum(data []byte) uint32 {
	a := 0xdeadbeef + uint32(len(data))
	b, c := a, a
	if len(data) == 0 {
		return c
	}
	word := binary.LittleEndian.Uint32
	for ; len(data) > 12; data = data[12:] {
		a, b, c = a+word(data), b+word(data[4:]), c+word(data[8:])
		a, c = (a-c)^bits.RotateLeft32(c, 4), c+b
		b, a = (b-a)^bits.RotateLeft32(a, 6), a+c
		c, b = (c-b)^bits.RotateLeft32(b, 8), b+a
		a, c = (a-c)^bits.RotateLeft32(c, 16), c+b
		b, a = (b-a)^bits.RotateLeft32(a, 19), a+c
		c, b = (c-b)^bits.RotateLeft32(b, 4), b+a
	}
	var tail [12]byte
	copy(tail[:], data)
	a, b, c = a+word(tail[:]), b+word(tail[4:]), c+word(tail[8:])
	c = (c ^ b) - bits.RotateLeft32(b, 14)
	a = (a ^ c) - bits.RotateLeft32(c, 11)
	b = (b ^ a) - bits.RotateLeft32(a, 25)
	c = (c ^ b) - bits.RotateLeft32(b, 16)
	a = (a ^ c) - bits.RotateLeft32(c, 4)
	b = (b ^ a) - bits.RotateLeft32(a, 14)
	return (c ^ b) - bits.RotateLeft32(b, 24)
}

// IgnoreChecksums is set by fuzz targets, whose changes would otherwise reach few parsers.
var IgnoreChecksums bool

func matches(data, checksum []byte) bool {
	return IgnoreChecksums || Checksum(data) == binary.LittleEndian.Uint32(checksum)
}

var errChecksum = fmt.Errorf("%w: its checksum is wrong", errTorn)

// verified returns what lies between a structure's signature and its final checksum.
func (s *Source) verified(data []byte, signature string) *cursor {
	end := len(data) - checksumSize
	switch {
	case end < len(signature) || string(data[:len(signature)]) != signature:
		return &cursor{err: fmt.Errorf("%w: its signature is wrong", errTorn)}
	case !matches(data[:end], data[end:]):
		return &cursor{err: errChecksum}
	}
	return s.cursor(data[len(signature):end])
}
