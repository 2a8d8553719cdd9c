package shuffle

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"runfs/internal/codec/simd"
)

func shuffleBytes(data []byte, size int) []byte {
	out, count := bytes.Clone(data), len(data)/size
	for i := range count * size {
		out[i%size*count+i/size] = data[i]
	}
	return out
}

func shuffleBits(data []byte, size int) []byte {
	out, count := make([]byte, len(data)), len(data)/size
	for i := range 8 * len(data) {
		to := i%(8*size)*count + i/(8*size)
		out[to/8] |= data[i/8] >> (i % 8) & 1 << (to % 8)
	}
	return out
}

func checkRoundTrips(t *testing.T, data []byte, size int) {
	t.Helper()
	const canary = "what follows dst must stay as it is"
	check := func(what string, want []byte, undo func(dst []byte)) {
		simd.BothWays(func(way string) {
			dst := append(bytes.Repeat([]byte{0xa5}, len(want)), canary...)
			undo(dst[:len(want)])
			if string(dst) != string(want)+canary {
				t.Fatalf("%s, %s: %d bytes in elements of %d differ", what, way, len(want), size)
			}
		})
	}
	byBytes := shuffleBytes(data, size)
	check("bytes", data, func(dst []byte) { UndoBytes(dst, byBytes, size) })
	whole := data[:len(data)-len(data)%(8*size)]
	byBits := shuffleBits(whole, size)
	check("bits", whole, func(dst []byte) { UndoBits(dst, byBits, make([]byte, len(whole)), size) })
}

func TestRoundTrips(t *testing.T) {
	data := make([]byte, 600_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for _, size := range []int{1, 2, 3, 4, 8, 16, 23} {
		for n := 0; n < 600*size; n += 1 + n/20 {
			checkRoundTrips(t, data[n%7:][:n], size)
		}
		checkRoundTrips(t, data[:8192], size) // the usual block of bitshuffle
		checkRoundTrips(t, data, size)
	}
}

func FuzzUndo(f *testing.F) {
	for _, size := range []byte{0, 1, 2, 3, 7} {
		f.Add(bytes.Repeat([]byte("a seed of odd length."), 110), size)
	}
	f.Fuzz(func(t *testing.T, data []byte, size byte) { checkRoundTrips(t, data, int(size)+1) })
}

func BenchmarkUndo(b *testing.B) {
	dst, src, scratch := make([]byte, 8192), make([]byte, 8192), make([]byte, 8192)
	measure := func(name string, f func()) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(src)))
			for b.Loop() {
				f()
			}
		})
	}
	measure("copy", func() { copy(dst, src) })
	simd.BothWays(func(way string) {
		for _, size := range []int{2, 4, 8} {
			measure(fmt.Sprintf("bytes/%d/%s", size, way), func() { UndoBytes(dst, src, size) })
			measure(fmt.Sprintf("bits/%d/%s", size, way), func() { UndoBits(dst, src, scratch, size) })
		}
	})
}
