package inflate

import (
	"bytes"
	"compress/flate"
	"compress/zlib"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"runfs/internal/codec/simd"
)

// sample mixes literals of very unequal frequency, which get long codes, with matches of every kind.
func sample(rng *rand.Rand, size int) []byte {
	spread, matchOdds := float64(int(1)<<rng.IntN(8)), 1<<rng.IntN(10)
	var data []byte
	for len(data) < size {
		if len(data) == 0 || rng.IntN(matchOdds+1) > 0 {
			data = append(data, byte(int(rng.ExpFloat64()*spread)))
			continue
		}
		distance := 1 + rng.IntN(min(len(data), 1<<rng.IntN(16)))
		for range 3 + rng.IntN(1<<rng.IntN(10)) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data[:size]
}

// compress flushes halfway, which adds an empty stored block.
func compress(t testing.TB, data []byte, level int) []byte {
	t.Helper()
	var buffer bytes.Buffer
	w, err := zlib.NewWriterLevel(&buffer, level)
	if err != nil {
		t.Fatal(err)
	}
	_, first := w.Write(data[:len(data)/2])
	flush := w.Flush()
	_, second := w.Write(data[len(data)/2:])
	if err := errors.Join(first, flush, second, w.Close()); err != nil {
		t.Fatal(err)
	}
	return buffer.Bytes()
}

var levels = []int{zlib.HuffmanOnly, zlib.NoCompression, 1, 2, 6, 9}

func TestRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 300 {
		data := sample(rng, rng.IntN(1<<rng.IntN(20)))
		src := compress(t, data, levels[i%len(levels)])
		simd.BothWays(func(way string) {
			for _, spare := range []int{0, 1000} {
				dst := make([]byte, len(data)+spare)
				if n, err := Zlib(dst, src); err != nil || !bytes.Equal(dst[:n], data) {
					t.Fatalf("sample %d, %s: got %d of %d bytes, or wrong ones; error: %v", i, way, n, len(data), err)
				}
			}
			if len(data) > 0 {
				if _, err := Zlib(make([]byte, len(data)-1), src); !errors.Is(err, io.ErrShortBuffer) {
					t.Fatalf("sample %d, %s: got %v for a short buffer", i, way, err)
				}
			}
		})
	}
}

func TestCutsAndFlipsNeverGiveOtherData(t *testing.T) {
	data := sample(rand.New(rand.NewPCG(2, 2)), 1500)
	dst := make([]byte, len(data))
	for _, level := range levels {
		src := compress(t, data, level)
		for i := range src {
			if _, err := Zlib(dst, src[:i]); !errors.Is(err, errTruncated) {
				t.Fatalf("level %d, cut at %d of %d: got %v", level, i, len(src), err)
			}
			flipped := slices.Clone(src)
			flipped[i] ^= 1 << (i % 8)
			if n, err := Zlib(dst, flipped); err == nil && (!bytes.Equal(dst[:n], data) || i < 2 || i >= len(src)-4) {
				t.Fatalf("level %d: no error for a flip in byte %d", level, i)
			}
			agreeWithFlate(t, flipped[2:], len(data))
		}
	}
}

// The encoders at hand never make the longest codes, least of all for distances.
func TestRandomCodes(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for i := range 300 {
		if !agreeWithFlate(t, randomStream(rng, 3000), 1<<20) {
			t.Fatalf("stream %d is not valid", i)
		}
	}
}

func FuzzInflate(f *testing.F) {
	rng := rand.New(rand.NewPCG(4, 4))
	for i := range 24 {
		f.Add(compress(f, sample(rng, 100*i), levels[i%len(levels)])[2:], uint16(100*i))
		f.Add(randomStream(rng, 10*i), uint16(65535))
	}
	f.Fuzz(func(t *testing.T, src []byte, room uint16) { agreeWithFlate(t, src, int(room)) })
}

// agreeWithFlate holds that we accept what compress/flate does, with the same
// result, and nothing else. It reports whether the stream is valid and fits.
func agreeWithFlate(t *testing.T, src []byte, room int) bool {
	t.Helper()
	unread := bytes.NewReader(src)
	want, wantErr := io.ReadAll(io.LimitReader(flate.NewReader(unread), int64(room)+1))
	valid := wantErr == nil && len(want) <= room
	simd.BothWays(func(way string) {
		dst, fenced := beforeFence(t, &dstPages, room), beforeFence(t, &srcPages, len(src))
		copy(fenced, src)
		n, rest, err := raw(dst, fenced)
		switch {
		case valid != (err == nil):
			t.Fatalf("%s: got %v; compress/flate gives %d bytes and %v", way, err, len(want), wantErr)
		case valid && (!bytes.Equal(dst[:n], want) || len(rest) != unread.Len()):
			t.Fatalf("%s: got %d bytes with %d unread; compress/flate has others: %d with %d", way, n, len(rest), len(want), unread.Len())
		}
	})
	return valid
}

var srcPages, dstPages []byte

// beforeFence returns bytes that are followed by a page that may not be
// touched, so that assembly which reads or writes past them faults.
func beforeFence(t *testing.T, pages *[]byte, size int) []byte {
	const capacity = 4 << 20
	if size > capacity {
		t.Skip("the input is too long to fence")
	}
	if *pages == nil {
		all, err := unix.Mmap(-1, 0, capacity+os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
		if err == nil {
			err = unix.Mprotect(all[capacity:], unix.PROT_NONE)
		}
		if err != nil {
			t.Fatal(err)
		}
		*pages = all
	}
	return (*pages)[capacity-size : capacity : capacity]
}
