//go:build !purego

package detector

import "runfs/internal/codec/simd"

// flagInVectors is flagWords for as many pixels as the processor can do so. It returns how many that was.
func flagInVectors(dst, mask []byte, bits uint32) int {
	n := len(dst) &^ 31
	if n == 0 || !simd.Enabled {
		return 0
	}
	_ = mask[4*n-1] // the assembly checks nothing
	flagAVX2(&dst[0], &mask[0], n, bits)
	return n
}

// flagAVX2 needs n to be a positive multiple of 32.
//
//go:noescape
func flagAVX2(dst, mask *byte, n int, bits uint32)
