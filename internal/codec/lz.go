package codec

import (
	"errors"
	"io"

	"runfs/internal/codec/fault"
)

// LZF and BloscLZ share their layout. A control byte below 32 is followed by
// that many literals and one more. Any other has a match's length in its top
// three bits, and the high bits of its distance in the rest.
const (
	lzLongMatch   = 7    // the length goes on in the next byte
	lzMaxDistance = 8192 // in BloscLZ, this one says that two more bytes follow
)

var errDistance = errors.New("a match starts before the data")

// LZF is an Expander.
func LZF(dst, src []byte) (int, error) { return expandLZ(dst, src, false) }

// BloscLZ is an Expander.
func BloscLZ(dst, src []byte) (int, error) { return expandLZ(dst, src, true) }

func expandLZ(dst, src []byte, blosc bool) (int, error) {
	n := 0
	for len(src) > 0 {
		control := int(src[0])
		if blosc && n == 0 {
			control &= 31 // the rest is a version mark
		}
		src = src[1:]
		if control < 32 {
			if control >= len(src) {
				return 0, fault.ErrTruncated
			}
			if control >= len(dst)-n {
				return 0, io.ErrShortBuffer
			}
			n += copy(dst[n:], src[:control+1])
			src = src[control+1:]
			continue
		}
		length, distance, used := readLZMatch(control, src, blosc)
		switch {
		case used == 0:
			return 0, fault.ErrTruncated
		case distance > n:
			return 0, errDistance
		case length > len(dst)-n:
			return 0, io.ErrShortBuffer
		}
		src = src[used:]
		// Each pass doubles what an overlapping match can copy.
		for from, end := n-distance, n+length; n < end; {
			n += copy(dst[n:end], dst[from:n])
		}
	}
	return n, nil
}

// readLZMatch uses no bytes if src is too short.
func readLZMatch(control int, src []byte, blosc bool) (length, distance, used int) {
	length = control >> 5
	for more := length == lzLongMatch; more && used < len(src); used++ {
		length += int(src[used])
		more = blosc && src[used] == 255
	}
	if used == len(src) {
		return 0, 0, 0
	}
	distance = control&31<<8 + int(src[used]) + 1
	used++
	if blosc && distance == lzMaxDistance {
		if used+2 > len(src) {
			return 0, 0, 0
		}
		distance += int(src[used])<<8 + int(src[used+1])
		used += 2
	}
	return length + 2, distance, used
}
