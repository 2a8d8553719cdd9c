package hdf_test

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"runfs/hdf"
)

// randomSelection also gives the number of elements. Whole axes and single steps are common, as in use.
func randomSelection(d *hdf.Dataset, random *rand.Rand) ([]hdf.Slab, int64) {
	if length(d) == 0 || random.IntN(5) == 0 {
		return nil, length(d)
	}
	selection, total := []hdf.Slab{}, int64(1)
	for _, n := range d.Shape() {
		s := hdf.Slab{Step: 1, Count: n}
		if random.IntN(3) > 0 {
			s.Start = random.Int64N(n)
			s.Step += random.Int64N(min(n, 5)) * random.Int64N(2)
			s.Count = 1 + random.Int64N((n-s.Start-1)/s.Step+1)
		}
		selection, total = append(selection, s), total*s.Count
	}
	return selection, total
}

// coordinates locates an element of a selection, the slow way.
func coordinates(shape []int64, selection []hdf.Slab, index int64) []int64 {
	at := make([]int64, len(shape))
	for k := range slices.Backward(shape) {
		s := hdf.Slab{Step: 1, Count: shape[k]}
		if selection != nil {
			s = selection[k]
		}
		at[k], index = s.Start+index%s.Count*s.Step, index/s.Count
	}
	return at
}

func flatOffset(shape, at []int64) (flat int64) {
	for k, n := range shape {
		flat = flat*n + at[k]
	}
	return flat
}

// eachDataset runs a test on every dataset of moderate size in the files with many layouts.
func eachDataset(t *testing.T, test func(t *testing.T, d *hdf.Dataset)) {
	for _, name := range []string{
		"layouts_earliest", "layouts_latest", "large_indexes_earliest", "large_indexes_latest",
		"virtual_earliest", "virtual_latest", "version2", "types_latest",
	} {
		err := visitObjects(openFixture(t, name+".h5"), func(o *hdf.Object) {
			if o.Kind() != hdf.KindDataset {
				return
			}
			if d := must(o.Dataset())(t); length(d) > 0 && length(d) < 1<<30 {
				t.Run(name+o.Path(), func(t *testing.T) { test(t, d) })
			}
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// The whole read, which these are held to, is compared with h5py's in TestAgreesWithH5py.
func TestRandomSelectionsAgreeWithWholeRead(t *testing.T) {
	eachDataset(t, func(t *testing.T, d *hdf.Dataset) {
		whole, shape, size := must(d.ReadValues(nil, 0, length(d)))(t), d.Shape(), int64(d.Type().Size)
		var readers sync.WaitGroup
		for seed := range uint64(4) {
			readers.Go(func() {
				random := rand.New(rand.NewPCG(seed, 5))
				for checked, round := int64(0), 0; checked < 100_000 && round < 50; round++ {
					selection, total := randomSelection(d, random)
					first := random.Int64N(total) * random.Int64N(2)
					count := min(total-first, 1+random.Int64N(2*total), 200_000)
					var want []byte
					for i := first; i < first+count; i++ {
						element := whole.Data[flatOffset(shape, coordinates(shape, selection, i))*size:][:size]
						want = canonical(want, d.Type(), element, whole.Parts)
					}
					if got, err := readDirty(d, selection, first, count); err != nil || !bytes.Equal(got, want) {
						t.Errorf("%d from %d of %v differ: %v", count, first, selection, err)
						return
					}
					checked += count
				}
			})
		}
		readers.Wait()
	})
}

// readDirty reads into a buffer that is not zero, so that a byte left unwritten shows.
func readDirty(d *hdf.Dataset, selection []hdf.Slab, first, count int64) ([]byte, error) {
	if d.Type().Variable() {
		values, err := d.ReadValues(selection, first, count)
		return canonical(nil, d.Type(), values.Data, values.Parts), err
	}
	dst := bytes.Repeat([]byte{0xa5}, int(count)*d.Type().Size)
	return dst, d.Read(selection, first, dst)
}

func TestNextStoredAgreesWithChunks(t *testing.T) {
	eachDataset(t, func(t *testing.T, d *hdf.Dataset) {
		shape, chunkShape := d.Shape(), d.Storage().ChunkShape
		if chunkShape == nil || length(d) > 10_000 {
			return
		}
		corners := map[int64]bool{}
		if err := d.Chunks(func(c hdf.Chunk) bool { corners[flatOffset(shape, c.Offset)] = true; return true }); err != nil {
			t.Fatal(err)
		}
		isStored := func(at []int64) bool {
			for k := range at {
				at[k] -= at[k] % chunkShape[k]
			}
			return corners[flatOffset(shape, at)]
		}
		random := rand.New(rand.NewPCG(6, 7))
		for round := range 100 {
			selection, total := randomSelection(d, random)
			first, stored := random.Int64N(total+1), round%2 == 0
			want := first
			for want < total && isStored(coordinates(shape, selection, want)) != stored {
				want++
			}
			if got := must(d.NextStored(selection, first, stored))(t); got != want {
				t.Fatalf("NextStored(%v, %d, %v) = %d, want %d", selection, first, stored, got, want)
			}
		}
	})
}

func TestNextStoredWithoutChunks(t *testing.T) {
	for _, c := range []struct {
		file, path        string
		first, data, hole int64
	}{
		{"layouts_latest.h5", "contiguous", 5, 5, 350},
		{"layouts_latest.h5", "compact", 5, 5, 350},
		{"layouts_latest.h5", "unallocated", 5, 12, 5},
		{"virtual_latest.h5", "stacked", 5, 5, 72},
		{"virtual_latest.h5", "stacked", 80, 96, 80},
		{"virtual_latest.h5", "reshaped", 0, 29, 0},
		{"special.hdf5", "raw", 1, 1, 6},
	} {
		d := dataset(t, openFixture(t, c.file), c.path)
		if data, hole := must(d.NextStored(nil, c.first, true))(t), must(d.NextStored(nil, c.first, false))(t); data != c.data || hole != c.hole {
			t.Errorf("%+v: data at %d, hole at %d", c, data, hole)
		}
	}
}

func TestVastExtent(t *testing.T) {
	const side = 1 << 30
	for _, name := range []string{"large_indexes_earliest.h5", "large_indexes_latest.h5"} {
		d := dataset(t, openFixture(t, name), "vast")
		second := int64(side/2*side + side - 4)
		for first, want := range map[int64]int64{0: 8*side + 4, 8*side + 8: 9*side + 4, 12 * side: second, second + 4*side: side * side} {
			if got := must(d.NextStored(nil, first, true))(t); got != want {
				t.Errorf("%s: after %d, data at %d, want %d", name, first, got, want)
			}
		}
		wantInts(t, d, nil, second-1, 0, 1, 2, 3, 4, 0)
		wantInts(t, d, []hdf.Slab{{Start: 9, Step: side/2 - 8, Count: 2}, {Start: 5, Step: side - 6, Count: 2}}, 0, 6, 0, 0, 8)
	}
}

func TestMoreBytesThanAnInt64Counts(t *testing.T) {
	d := dataset(t, openFixture(t, "special.hdf5"), "8 EiB")
	wantInts(t, d, nil, 1<<61-3, 0, 1, 2)
	wantError(t, errorOf(d.ReadValues(nil, 0, 1<<61)), hdf.ErrUnsupported, "bytes of memory")
}

func TestInvalidRequests(t *testing.T) {
	root := openFixture(t, "types_latest.h5")
	d := dataset(t, root, "<u4")
	for name, err := range map[string]error{
		"past the end":   d.Read(nil, 2, make([]byte, 8)),
		"negative first": d.Read(nil, -1, make([]byte, 4)),
		"half elements":  d.Read(nil, 0, make([]byte, 6)),
		"wrong rank":     d.Read([]hdf.Slab{}, 0, make([]byte, 4)),
		"no step":        d.Read([]hdf.Slab{{Count: 2}}, 0, make([]byte, 4)),
		"negative start": d.Read([]hdf.Slab{{Start: -1, Step: 1, Count: 2}}, 0, make([]byte, 4)),
		"overflow":       d.Read([]hdf.Slab{{Step: 1 << 62, Count: 5}}, 0, make([]byte, 4)),
		"variable":       dataset(t, root, "text").Read(nil, 0, make([]byte, 8)),
		"null":           dataset(t, root, "null").Read(nil, 0, make([]byte, 2)),
	} {
		if !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
