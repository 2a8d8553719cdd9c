package filter

import (
	"bytes"
	"compress/flate"
	"io"
	"strings"
	"testing"

	klauspost "github.com/klauspost/compress/flate"

	"runfs/internal/codec/inflate"
	"runfs/internal/codec/simd"
)

func forFrames(b *testing.B, prefix string, f func(name string, v vector, dst []byte)) {
	for _, v := range loadVectors(b) {
		if name, ok := strings.CutPrefix(v.Name, "frame/"+prefix); ok {
			f(name, v, make([]byte, v.Size))
		}
	}
}

func measure(b *testing.B, name string, size int, f func() error) {
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(size))
		b.ReportAllocs()
		for b.Loop() {
			if err := f(); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	forFrames(b, "", func(name string, v vector, dst []byte) {
		simd.BothWays(func(way string) {
			measure(b, name+"/"+way, v.Size, func() error { return Decode(v.Pipeline, v.Mask, v.Stored, dst) })
		})
	})
}

// BenchmarkInflate favours the peers: they are reused, and skip the checksum.
func BenchmarkInflate(b *testing.B) {
	forFrames(b, "gzip ", func(name string, v vector, dst []byte) {
		simd.BothWays(func(way string) {
			measure(b, name+"/"+way, v.Size, func() error {
				_, err := inflate.Zlib(dst, v.Stored)
				return err
			})
		})
		src := new(bytes.Reader)
		peer := func(peerName string, r io.Reader) {
			measure(b, name+"/"+peerName, v.Size, func() error {
				src.Reset(v.Stored[2:])
				if err := r.(flate.Resetter).Reset(src, nil); err != nil {
					return err
				}
				_, err := io.ReadFull(r, dst)
				return err
			})
		}
		peer("standard", flate.NewReader(src))
		peer("klauspost", klauspost.NewReader(src))
	})
}
