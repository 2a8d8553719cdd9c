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
	if size == 2 && transposeVectors2(dst, src, count/8) {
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
	i := transposeVectors(dst, src, n)
	for ; i+8 <= n; i += 8 {
		transposeWords((*[64]byte)(dst[8*i:]), src[i:], n)
	}
	for ; i < n; i++ {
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

// transposeWords does eight columns at once, with a word of each row. Each round
// swaps between rows 1, 2 or 4 apart: first bits, then bytes.
func transposeWords(dst *[64]byte, src []byte, stride int) {
	row := func(i int) uint64 { return binary.LittleEndian.Uint64(src[i*stride : i*stride+8]) }
	a, b, c, d, e, f, g, h := row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)
	for _, round := range &rounds {
		a, b = swapBetween(a, b, round.distance, round.mask)
		c, d = swapBetween(c, d, round.distance, round.mask)
		e, f = swapBetween(e, f, round.distance, round.mask)
		g, h = swapBetween(g, h, round.distance, round.mask)
		// This makes neighbours of the next round's partners. Three such moves restore the order.
		b, c, d, e, f, g = c, e, g, b, d, f
	}
	for i, word := range [...]uint64{a, b, c, d, e, f, g, h} {
		binary.LittleEndian.PutUint64(dst[8*i:], word)
	}
}

var rounds = [...]struct {
	distance uint
	mask     uint64
}{
	{1, 0x5555555555555555}, {2, 0x3333333333333333}, {4, 0x0f0f0f0f0f0f0f0f},
	{8, 0x00ff00ff00ff00ff}, {16, 0x0000ffff0000ffff}, {32, 0x00000000ffffffff},
}

// swapBetween exchanges the bits of b under mask with the bits of a that are distance higher.
func swapBetween(a, b uint64, distance uint, mask uint64) (uint64, uint64) {
	differ := (a>>(distance&63) ^ b) & mask
	return a ^ differ<<(distance&63), b ^ differ
}
