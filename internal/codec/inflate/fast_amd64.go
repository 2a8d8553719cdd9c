//go:build !purego

package inflate

import "runfs/internal/codec/simd"

func (d *decoder) fastLoop() bool {
	if simd.Enabled {
		return loopBMI2(d, d.tables, d.inLimit, d.outLimit)
	}
	return d.portableLoop(d.tables, d.inLimit, d.outLimit)
}

// loopBMI2 does what portableLoop does.
//
//go:noescape
func loopBMI2(d *decoder, t *tables, inLimit, outLimit int) bool

// pairLoop is the fast loop for two decoders, each in a block with its own codes. It ends when either would.
func pairLoop(a, b *decoder) bool {
	if simd.Enabled {
		return pairLoopBMI2(a, b)
	}
	return a.fastLoop() && b.fastLoop()
}

// pairLoopBMI2 spoils the decoders' limits.
//
//go:noescape
func pairLoopBMI2(a, b *decoder) bool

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
