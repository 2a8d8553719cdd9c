package geometry

import (
	"encoding/binary"
	"slices"
)

// Paint copies the tile's pixels, of size bytes each, from a box of its module into a window.
func (t Tile) Paint(dst []byte, w Window, src []byte, box Box, size int64) {
	pitch := (t.PerX.SS*box.Columns + t.PerX.FS) * size
	for y, end := t.rows(w); y < end; y++ {
		if first, end := t.span(w, y); first < end {
			ss, fs := t.source(y, first-y*w.Width)
			from := ((ss-box.SS)*box.Columns + fs - box.FS) * size
			if t.isTurned(w, y, size) {
				turn(dst[(first-w.First)*size:], src, turned{from, pitch, w.Width * size, t.Width, t.PerY.FS}, size)
				y += rowsAtOnce - 1
				continue
			}
			copyStrided(dst[(first-w.First)*size:(end-w.First)*size], src, from, pitch, size)
		}
	}
}

// rowsAtOnce is how many rows of a turned tile are painted together.
const rowsAtOnce = 8

// isTurned reports whether the rows from y on can be painted together. In a tile that is turned, as AGIPD's are,
// a row takes one pixel from each line of the module, and the next rows take the pixels beside those.
func (t Tile) isTurned(w Window, y, size int64) bool {
	first := y*w.Width + t.X
	return (size == 1 || size == 4) && t.PerY.SS == 0 && (t.PerY.FS == 1 || t.PerY.FS == -1) && t.Width%rowsAtOnce == 0 &&
		y+rowsAtOnce <= t.Y+t.Height && first >= w.First && first+(rowsAtOnce-1)*w.Width+t.Width <= w.First+w.Count
}

// turned is some rows of a tile, in bytes but for width.
type turned struct {
	from, pitch int64 // of the first row's pixels in the module
	rowPitch    int64 // in the image
	width       int64
	direction   int64 // 1 or -1: where in the module the next row's pixel lies
}

// turn paints eight rows of 4-byte pixels, or of single bytes.
func turn(dst, src []byte, t turned, size int64) {
	if size == 4 && turnInVectors(dst, src, t) {
		return
	}
	le, rows, at := binary.LittleEndian, [rowsAtOnce][]byte{}, t.from
	for i := range rows {
		rows[i] = dst[int64(i)*t.rowPitch:][:t.width*size]
	}
	if t.direction < 0 {
		slices.Reverse(rows[:])
		at -= (rowsAtOnce - 1) * size
	}
	if size == 4 {
		turnWords([4][]byte(rows[:4]), src, at, t.pitch)
		turnWords([4][]byte(rows[4:]), src, at+16, t.pitch)
		return
	}
	for x := int64(0); x < t.width; x += 8 {
		var words [8]uint64
		var anySet uint64
		for i := range words {
			words[i], at = le.Uint64(src[at:at+8]), at+t.pitch
			anySet |= words[i]
		}
		if anySet != 0 { // gaps are few
			transposeBytes(&words)
		}
		for i, word := range &words {
			le.PutUint64(rows[i][x:x+8], word)
		}
	}
}

// turnWords paints four rows of 4-byte pixels.
func turnWords(rows [4][]byte, src []byte, at, pitch int64) {
	le, a, b, c, d := binary.LittleEndian, rows[0], rows[1], rows[2], rows[3]
	for x := 0; x < len(a); x, at = x+8, at+2*pitch {
		left, right := (*[16]byte)(src[at:]), (*[16]byte)(src[at+pitch:])
		upper, lower := exchange(le.Uint64(left[:]), le.Uint64(right[:]), 32, 0x00000000ffffffff)
		le.PutUint64(a[x:x+8], upper)
		le.PutUint64(b[x:x+8], lower)
		upper, lower = exchange(le.Uint64(left[8:]), le.Uint64(right[8:]), 32, 0x00000000ffffffff)
		le.PutUint64(c[x:x+8], upper)
		le.PutUint64(d[x:x+8], lower)
	}
}

// transposeBytes swaps the off-diagonal quarters of each square of 2, 4 and 8 bytes a side.
func transposeBytes(words *[8]uint64) {
	for round, mask := range [...]uint64{0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff} {
		apart := 1 << round
		for i := range words {
			if i&apart == 0 {
				words[i], words[i|apart] = exchange(words[i], words[i|apart], uint(8*apart), mask)
			}
		}
	}
}

// exchange swaps the bits of b under mask with the bits of a that are distance higher.
func exchange(a, b uint64, distance uint, mask uint64) (uint64, uint64) {
	differ := (a>>distance ^ b) & mask
	return a ^ differ<<distance, b ^ differ
}

// copyStrided has a loop for each common size, where a call of copy would cost several times more.
func copyStrided(dst, src []byte, from, pitch, size int64) {
	switch {
	case pitch == size:
		copy(dst, src[from:])
	case size == 1:
		for i := range dst {
			dst[i], from = src[from], from+pitch
		}
	case size == 2:
		for ; len(dst) >= 2; dst, from = dst[2:], from+pitch {
			binary.LittleEndian.PutUint16(dst, binary.LittleEndian.Uint16(src[from:from+2]))
		}
	case size == 4:
		for ; len(dst) >= 4; dst, from = dst[4:], from+pitch {
			binary.LittleEndian.PutUint32(dst, binary.LittleEndian.Uint32(src[from:from+4]))
		}
	default:
		for ; len(dst) > 0; dst, from = dst[size:], from+pitch {
			copy(dst[:size], src[from:])
		}
	}
}
