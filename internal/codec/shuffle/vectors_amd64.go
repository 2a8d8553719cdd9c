//go:build !purego

package shuffle

import "runfs/internal/codec/simd"

// Assembly cannot be preempted, so each call does no more columns than this.
const maxStretch = 64 << 10

// A kernel reads n columns, a positive multiple of 32, from rows that are stride apart.
type kernel func(dst, src *byte, stride, n int)

// run returns how many columns it did.
func (k kernel) run(dst, src []byte, rows, stride int) int {
	if !simd.Enabled {
		return 0
	}
	dst, src = dst[:rows*stride], src[:rows*stride] // the kernels check nothing
	total := stride &^ 31
	for i := 0; i < total; i += maxStretch {
		k(&dst[rows*i], &src[i], stride, min(total-i, maxStretch))
	}
	return total
}

func interleaveVectors(dst, src []byte, size, count int) int {
	switch size {
	case 2:
		return kernel(interleave2).run(dst, src, size, count)
	case 4:
		return kernel(interleave4).run(dst, src, size, count)
	case 8:
		return kernel(interleave8).run(dst, src, size, count)
	}
	return 0
}

func transposeVectors(dst, src []byte, n int) int { return kernel(transposeBits).run(dst, src, 8, n) }

// transposeVectors2 undoes a whole bit shuffle of two-byte elements in rows of n bytes, if it can.
func transposeVectors2(dst, src []byte, n int) bool {
	return n%32 == 0 && kernel(transposeBits2).run(dst, src, 16, n) == n
}

func interleave2(dst, src *byte, stride, n int)
func interleave4(dst, src *byte, stride, n int)
func interleave8(dst, src *byte, stride, n int)
func transposeBits(dst, src *byte, stride, n int)
func transposeBits2(dst, src *byte, stride, n int)
