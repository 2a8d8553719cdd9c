package detector

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"runfs/internal/array"
	"runfs/internal/codec/simd"
)

func TestPixelsAreFlaggedByTheChosenBitsAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		words, bits := make([]uint32, 1+random.IntN(200)), random.Uint32()
		var stored []byte
		for i := range words {
			words[i] = uint32(1) << random.IntN(60) // or 0
			stored = binary.LittleEndian.AppendUint32(stored, words[i])
		}
		mask := &flagged{array.FromBytes(array.DType{Kind: array.Uint, Size: 4}, []int64{int64(len(words))}, stored), uint64(bits)}
		first := random.IntN(len(words))
		simd.BothWays(func(way string) {
			got := make([]byte, len(words)-first)
			if err := mask.Read(t.Context(), int64(first), got); err != nil {
				t.Fatal(err)
			}
			for i, word := range words[first:] {
				if got[i] > 1 || (got[i] == 1) != (word&bits != 0) {
					t.Fatalf("%s: pixel %d has the mask %#x, and the bits %#x give %d", way, i, word, bits, got[i])
				}
			}
		})
	}
}
