package checksum

import (
	"bytes"
	"hash/adler32"
	"math/rand/v2"
	"testing"

	"runfs/internal/codec/simd"
)

// plainFletcher is the definition, in ones' complement arithmetic.
func plainFletcher(data []byte) uint32 {
	add := func(a, b uint32) uint32 { return (a+b)&0xffff + (a+b)>>16 }
	var a, b uint32
	for i := 0; i < len(data); i += 2 {
		word := uint32(data[i]) << 8
		if i+1 < len(data) {
			word |= uint32(data[i+1])
		}
		a = add(a, word)
		b = add(b, a)
	}
	return b<<16 | a
}

func checkSums(t *testing.T, data []byte) {
	t.Helper()
	simd.BothWays(func(way string) {
		if got, want := Adler32(data), adler32.Checksum(data); got != want {
			t.Fatalf("%s: Adler-32 of %d bytes is %#x, want %#x", way, len(data), got, want)
		}
		if got, want := Fletcher32(data), plainFletcher(data); got != want {
			t.Fatalf("%s: Fletcher-32 of %d bytes is %#x, want %#x", way, len(data), got, want)
		}
	})
}

func TestSums(t *testing.T) {
	random := make([]byte, 300_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)
	for _, data := range [][]byte{random, make([]byte, len(random)), bytes.Repeat([]byte{255}, len(random))} {
		for n := 0; n < len(data)-8; n += 1 + n/50 {
			checkSums(t, data[n%7:][:n])
		}
	}
}

func FuzzSums(f *testing.F) {
	f.Add([]byte("a seed of odd length."), byte(200))
	f.Fuzz(func(t *testing.T, data []byte, repeats byte) { checkSums(t, bytes.Repeat(data, int(repeats))) })
}

func BenchmarkSums(b *testing.B) {
	data := make([]byte, 128<<10)
	measure := func(name string, sum func([]byte) uint32) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				sum(data)
			}
		})
	}
	measure("adler/standard", adler32.Checksum)
	simd.BothWays(func(way string) {
		measure("adler/"+way, Adler32)
		measure("fletcher/"+way, Fletcher32)
	})
}
