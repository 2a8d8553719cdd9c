//go:build !purego

package checksum

import "runfs/internal/codec/simd"

// adlerVectors returns the two sums, from zero, of the first n bytes.
func adlerVectors(block []byte) (sum, weighted uint64, n int) {
	if n = len(block) &^ 63; n == 0 || !simd.Enabled {
		return 0, 0, 0
	}
	var sums, earlier [4]uint64
	var within [8]uint32
	adlerAVX2(block[:n], &adlerWeights, &sums, &earlier, &within)
	for i := range sums {
		sum += sums[i]
		weighted += 64*earlier[i] + uint64(within[2*i]) + uint64(within[2*i+1])
	}
	return sum, weighted, n
}

var adlerWeights = func() (weights [64]byte) {
	for i := range weights {
		weights[i] = byte(64 - i)
	}
	return weights
}()

// adlerAVX2 takes 64 bytes a step. It adds up the bytes, their sum before each
// step, and the bytes times their weights.
//
//go:noescape
func adlerAVX2(data []byte, weights *[64]byte, sums, earlier *[4]uint64, within *[8]uint32)

// fletcherVectors returns the two sums, from zero, of the first n bytes.
func fletcherVectors(block []byte) (sum, weighted uint64, n int) {
	if n = len(block) &^ 31; n == 0 || !simd.Enabled {
		return 0, 0, 0
	}
	var sums, running [2][8]uint32
	fletcherAVX2(block[:n], &sums, &running)
	for word := range uint64(16) {
		lane := uint64(sums[word%2][word/2])
		sum += lane
		weighted += 16*uint64(running[word%2][word/2]) - word*lane
	}
	return sum, weighted, n
}

// fletcherAVX2 takes 16 words a step, and keeps both sums for each of them: the even ones, then the odd.
//
//go:noescape
func fletcherAVX2(data []byte, sums, running *[2][8]uint32)
