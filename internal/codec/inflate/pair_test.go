package inflate

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"hash/adler32"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"runfs/internal/codec/simd"
)

var otherSrcPages, otherDstPages []byte

// agreeInPair holds that a pair succeeds exactly if each stream does alone, and with the same bytes.
func agreeInPair(t *testing.T, src [2][]byte, size [2]int) bool {
	t.Helper()
	want, sound := [2][]byte{}, true
	for i := range want {
		want[i] = make([]byte, size[i])
		n, err := Zlib(want[i], src[i])
		sound = sound && err == nil && n == size[i]
	}
	simd.BothWays(func(way string) {
		dst := [2][]byte{beforeFence(t, &dstPages, size[0]), beforeFence(t, &otherDstPages, size[1])}
		fenced := [2][]byte{beforeFence(t, &srcPages, len(src[0])), beforeFence(t, &otherSrcPages, len(src[1]))}
		for i := range fenced {
			clear(dst[i])
			copy(fenced[i], src[i])
		}
		if got := ZlibPair(dst, fenced); got != sound || got && !slices.EqualFunc(dst[:], want[:], bytes.Equal) {
			t.Fatalf("%s: the pair gives %t or other bytes, and its streams alone %t", way, got, sound)
		}
	})
	return sound
}

func randomZlib(t testing.TB, rng *rand.Rand) (src []byte, size int) {
	if rng.IntN(3) > 0 {
		size = rng.IntN(1 << rng.IntN(20))
		return compress(t, sample(rng, size), levels[rng.IntN(len(levels))]), size
	}
	stream := randomStream(rng, 500)
	data, err := io.ReadAll(flate.NewReader(bytes.NewReader(stream)))
	if err != nil {
		t.Fatal(err)
	}
	return binary.BigEndian.AppendUint32(slices.Concat([]byte{0x78, 1}, stream), adler32.Checksum(data)), len(data)
}

func TestPairsAgreeWithSingleStreams(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for i := range 200 {
		var src [2][]byte
		var size [2]int
		src[0], size[0] = randomZlib(t, rng)
		src[1], size[1] = randomZlib(t, rng)
		if !agreeInPair(t, src, size) {
			t.Fatalf("pair %d is not valid", i)
		}
		src[i%2][rng.IntN(len(src[i%2]))] ^= 1 << rng.IntN(8)
		agreeInPair(t, src, size)
	}
}

func FuzzPair(f *testing.F) {
	rng := rand.New(rand.NewPCG(6, 6))
	for i := range 12 {
		size := 400 * i
		f.Add(compress(f, sample(rng, size), levels[i%len(levels)]), compress(f, sample(rng, size), 6), uint16(size))
	}
	f.Fuzz(func(t *testing.T, a, b []byte, size uint16) {
		agreeInPair(t, [2][]byte{a, b}, [2]int{int(size), int(size)})
	})
}
