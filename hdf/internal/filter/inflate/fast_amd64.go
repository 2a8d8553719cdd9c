//go:build !purego

package inflate

import "runfs/hdf/internal/filter/simd"

func (d *decoder) fastLoop(t *tables, inLimit, outLimit int) bool {
	if simd.Enabled {
		return loopBMI2(d, t, inLimit, outLimit)
	}
	return d.portableLoop(t, inLimit, outLimit)
}

// loopBMI2 does what portableLoop does.
//
//go:noescape
func loopBMI2(d *decoder, t *tables, inLimit, outLimit int) bool

// For each distance up to 16: a shuffle that repeats so many bytes through a
// vector, and the largest whole number of repeats in one, in bytes.
var patterns, strides = func() (patterns [17][16]byte, strides [17]byte) { //nolint:unused // read by the assembly
	for distance := byte(1); distance <= 16; distance++ {
		for i := range byte(16) {
			patterns[distance][i] = i % distance
		}
		strides[distance] = 16 - 16%distance
	}
	return patterns, strides
}()
