// Package shuffle puts bytes and bits that were grouped by significance back into their elements.
package shuffle

import "encoding/binary"

// UndoBytes undoes a byte shuffle of elements of the given size. src has a row
// for each byte of an element, and then any bytes that make no whole element.
// dst is at least as long.
func UndoBytes(dst, src []byte, size int) {
	count := len(src) / size
	if count == 0 || size == 1 {
		copy(dst, src)
		return
	}
	dst = dst[:len(src)]
	copy(dst[count*size:], src[count*size:])
	done := interleaveVectors(dst, src, size, count)
	if size == 2 || size == 4 || size == 8 {
		done = interleaveWords(dst, src, size, count, done)
	}
	for row := range size {
		for i, b := range src[row*count+done : (row+1)*count] {
			dst[(done+i)*size+row] = b
		}
	}
}

// interleaveWords goes on from element i, a word of dst at a time, and returns where it stopped.
func interleaveWords(dst, src []byte, size, count, i int) int {
	le := binary.LittleEndian
	switch size {
	case 2:
		for ; i+4 <= count; i += 4 {
			word := uint64(le.Uint32(src[i:i+4])) | uint64(le.Uint32(src[count+i:count+i+4]))<<32
			le.PutUint64(dst[2*i:2*i+8], swapBits(swapBits(word, 16, 0xffff0000), 8, 0x0000ff000000ff00))
		}
	case 4:
		a, b, c, d := src[:count], src[count:][:count], src[2*count:][:count], src[3*count:][:count]
		for ; i < count; i++ {
			le.PutUint32(dst[4*i:4*i+4], uint32(a[i])|uint32(b[i])<<8|uint32(c[i])<<16|uint32(d[i])<<24)
		}
	default:
		for ; i < count; i++ {
			le.PutUint64(dst[8*i:8*i+8], column(src, count, i))
		}
	}
	return i
}

// column gathers byte i of eight rows of n bytes.
func column(src []byte, n, i int) uint64 {
	return uint64(src[i]) | uint64(src[n+i])<<8 | uint64(src[2*n+i])<<16 | uint64(src[3*n+i])<<24 |
		uint64(src[4*n+i])<<32 | uint64(src[5*n+i])<<40 | uint64(src[6*n+i])<<48 | uint64(src[7*n+i])<<56
}
