package inflate

import "encoding/binary"

const (
	maxMatch = 258

	// A turn of a fast loop checks no bounds, so it starts only this far from the
	// ends. It may load three words, and store six literals and a match rounded up
	// to whole vectors, or a word's worth of one-bit literals.
	inputMargin  = 32
	outputMargin = maxMatch + 62

	// Assembly cannot be preempted, so it returns after this many bytes.
	maxStretch = 256 << 10
)

// portableLoop decodes until it passes a limit, or is at the end of the block or
// an invalid literal or length. It returns false for an invalid distance.
func (d *decoder) portableLoop(t *tables, inLimit, outLimit int) bool {
	src, dst, in, out, stream, count := d.src, d.dst, d.in, d.out, d.bits, d.count
	for in < inLimit && out < outLimit {
		stream |= binary.LittleEndian.Uint64(src[in:in+8]) << (count & 63)
		in += int(7 - count>>3)
		count |= 56
		e := t.literal(stream)
		if e&notLiteral == 0 {
			for e&notLiteral == 0 && count >= maxCodeLength {
				binary.LittleEndian.PutUint16(dst[out:out+2], uint16(e>>16))
				out += e.literals()
				stream >>= e.width()
				count -= e.width()
				e = t.literals[stream&(1<<literalBits-1)]
			}
			continue
		}
		if e&special != 0 {
			break
		}
		length := e.number(stream)
		stream >>= e.width()
		count -= e.width()
		e = t.distance(stream)
		distance := e.number(stream)
		stream >>= e.width()
		count -= e.width()
		if e&special != 0 || distance > out {
			d.in, d.count = in, count
			return false
		}
		if length <= 16 && length <= distance {
			*(*[16]byte)(dst[out:]) = [16]byte(dst[out-distance:])
			out += length
		} else {
			out = repeat(dst, out, distance, length)
		}
	}
	d.in, d.out, d.bits, d.count = in, out, stream, count
	return true
}
