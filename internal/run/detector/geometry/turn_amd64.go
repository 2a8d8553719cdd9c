//go:build !purego

package geometry

import "runfs/internal/codec/simd"

// turnInVectors is turn for 4-byte pixels. It is false if the processor cannot do that.
func turnInVectors(dst, src []byte, t turned) bool {
	if !simd.Enabled {
		return false
	}
	const lineBytes = 4 * rowsAtOnce
	first, row, rowPitch := t.from, int64(0), t.rowPitch
	if t.direction < 0 {
		first, row, rowPitch = first-(lineBytes-4), (rowsAtOnce-1)*t.rowPitch, -t.rowPitch
	}
	// The assembly checks nothing.
	last := first + (t.width-1)*t.pitch
	_, _, _ = src[min(first, last)], src[max(first, last)+lineBytes-1], dst[(rowsAtOnce-1)*t.rowPitch+4*t.width-1]
	turnAVX2(&dst[row], &src[first], rowPitch, t.pitch, t.width)
	return true
}

// turnAVX2 transposes squares of eight pixels a side. width is a positive multiple of 8.
//
//go:noescape
func turnAVX2(dst, src *byte, rowPitch, pitch, width int64)
