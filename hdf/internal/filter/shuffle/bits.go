package shuffle

import "encoding/binary"

// UndoBits undoes a bit shuffle of elements of the given size, whose count is a
// multiple of eight. src has a row for each bit of an element, lowest first.
// dst and scratch are at least as long as src.
func UndoBits(dst, src, scratch []byte, size int) {
	count := len(src) / size
	if size == 1 {
		transposeRows(dst[:count], src)
		return
	}
	for at := 0; at < len(src); at += count {
		transposeRows(scratch[at:at+count], src[at:at+count])
	}
	UndoBytes(dst, scratch[:len(src)], size)
}

// transposeRows turns eight rows of bits into bytes.
func transposeRows(dst, src []byte) {
	n := len(src) / 8
	for i := transposeVectors(dst, src, n); i < n; i++ {
		x := column(src, n, i)
		// Swap the off-diagonal quarters of each 2 × 2, 4 × 4 and 8 × 8 square.
		x = swapBits(x, 7, 0x00aa00aa00aa00aa)
		x = swapBits(x, 14, 0x0000cccc0000cccc)
		x = swapBits(x, 28, 0x00000000f0f0f0f0)
		binary.LittleEndian.PutUint64(dst[8*i:], x)
	}
}

// swapBits exchanges the bits under mask with those that are distance higher.
func swapBits(x uint64, distance uint, mask uint64) uint64 {
	differ := (x ^ x>>distance) & mask
	return x ^ differ ^ differ<<distance
}
