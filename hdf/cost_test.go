package hdf_test

import (
	"bytes"
	"sync"
	"testing"

	"runfs/cache"
	"runfs/hdf"
)

const frameLen = 256 * 256

// region selects the same square of each frame.
func region(frames, side int64) []hdf.Slab {
	return []hdf.Slab{{Step: 1, Count: frames}, {Start: 3, Step: 1, Count: side}, {Start: 5, Step: 1, Count: side}}
}

// counted opens a dataset, with its index already in the cache.
func counted(t testing.TB, path string) (*hdf.Dataset, *countingReader, *cache.Cache) {
	data, kept := fixture(t, "large_indexes_latest.h5"), cache.New(64<<20)
	r := &countingReader{ReaderAt: bytes.NewReader(data)}
	d := dataset(t, must(must(hdf.Open(r, int64(len(data)), hdf.Options{Cache: kept}))(t).Root())(t), path)
	if err := d.Chunks(func(hdf.Chunk) bool { return true }); err != nil {
		t.Fatal(err)
	}
	r.calls.Store(0)
	r.bytes.Store(0)
	return d, r, kept
}

func TestCostOfReads(t *testing.T) {
	for name, c := range map[string]struct {
		path                         string
		selection                    []hdf.Slab
		first, count                 int64
		chunks, mostCalls, newCached int64
	}{
		"whole chunks are not kept":        {"frames", nil, frameLen, 4 * frameLen, 4, 3, 0},
		"partial chunks are kept":          {"frames", nil, 32, 4 * frameLen, 5, 4, 2},
		"a small read":                     {"frames", nil, 20*frameLen + 99, 1024, 1, 1, 1},
		"a large region is not kept":       {"frames", region(40, 64), 0, 40 * 64 * 64, 40, 21, 0},
		"a small region is kept":           {"frames", region(3, 8), 0, 3 * 8 * 8, 3, 3, 3},
		"adjacent bare chunks":             {"plain frames", nil, 7, 15 * 64 * 64, 16, 1, 0},
		"a region of bare chunks":          {"plain frames", region(16, 2), 0, 16 * 2 * 2, 16, 1, 0},
		"a region of contiguous data":      {"flat frames", region(16, 2), 0, 16 * 2 * 2, 0, 1, 0},
		"many tiny chunks":                 {"tree", nil, 0, 6400, 6400, 200, 0},
		"holes cost neither reads nor RAM": {"vast", nil, 1 << 50, 1 << 16, 0, 0, 0},
	} {
		d, r, kept := counted(t, c.path)
		decoded, entries := hdf.ChunksDecoded(), kept.Stats().Entries
		must(d.ReadValues(c.selection, c.first, c.count))(t)
		decoded, entries = hdf.ChunksDecoded()-decoded, kept.Stats().Entries-entries
		if decoded != c.chunks || r.calls.Load() > c.mostCalls || entries != c.newCached {
			t.Errorf("%s: %d chunks in %d calls, and %d kept", name, decoded, r.calls.Load(), entries)
		}
	}
}

func TestConcurrentReadersShareOneDecode(t *testing.T) {
	d, _, _ := counted(t, "frames")
	before := hdf.ChunksDecoded()
	var readers sync.WaitGroup
	for i := range int64(16) {
		readers.Go(func() { wantInts(t, d, nil, 1000*i, int32(1000*i+1)%7) })
	}
	readers.Wait()
	if decoded := hdf.ChunksDecoded() - before; decoded != 1 {
		t.Errorf("%d decodes", decoded)
	}
}

func TestSearchReadsLittleOfAnIndex(t *testing.T) {
	for _, name := range []string{"large_indexes_earliest.h5", "large_indexes_latest.h5"} {
		data := fixture(t, name)
		r := &countingReader{ReaderAt: bytes.NewReader(data)}
		must(dataset(t, must(openReader(r, len(data)))(t), "tree").ReadValues(nil, 3000, 1))(t)
		if r.calls.Load() > 10 || r.bytes.Load() > 80<<10 {
			t.Errorf("%s: %d bytes in %d calls", name, r.bytes.Load(), r.calls.Load())
		}
	}
}

func BenchmarkChunks(b *testing.B) {
	for _, name := range []string{"large_indexes_earliest.h5", "large_indexes_latest.h5"} {
		data := fixture(b, name)
		b.Run(name, func(b *testing.B) {
			chunks := 0
			for b.Loop() {
				if err := dataset(b, must(openBytes(data))(b), "tree").Chunks(func(hdf.Chunk) bool { chunks++; return true }); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(chunks), "ns/chunk")
		})
	}
}

func BenchmarkRead(b *testing.B) {
	for name, c := range map[string]struct {
		path      string
		selection []hdf.Slab
		size      int
	}{
		"4 KiB of a cached chunk": {"frames", nil, 4 << 10},
		"region":                  {"frames", region(40, 64), 40 * 64 * 64 * 4},
		"bare chunks":             {"plain frames", nil, 256 << 10},
		"tiny chunks":             {"tree", nil, 6400},
	} {
		d, _, _ := counted(b, c.path)
		dst := make([]byte, c.size)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(c.size))
			b.ReportAllocs()
			for b.Loop() {
				if err := d.Read(c.selection, 0, dst); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
