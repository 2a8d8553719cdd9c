package hdf_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"runfs/cache"
	"runfs/hdf"
	"runfs/hdf/internal/format"
)

// A fuzzed file is a fixture with some bytes overwritten. Inserting or deleting
// bytes would move every later address, and leave little to parse.
var fuzzFixtures = []string{
	"links_earliest.h5", "links_latest.h5", "types_earliest.h5", "types_latest.h5", "layouts_earliest.h5",
	"layouts_latest.h5", "virtual_earliest.h5", "virtual_latest.h5", "version2.h5", "filtered_heap.h5",
	"shared_latest.h5", "cache_image.h5", "narrow_nodes_earliest.h5", "sizes_2_4_latest.h5", "paged_latest.h5",
	"large_indexes_latest.h5", "special.hdf5",
}

// fuzzBytes is the most that a target asks for, and the largest chunk that it has decoded.
const fuzzBytes = 1 << 20

type fuzzSeed struct {
	data     []byte
	places   []int // near bytes that are not zero; the rest is mostly unused space
	datasets []string
}

type fuzzer struct {
	seeds  []fuzzSeed
	others *folder
}

func newFuzzer(f *testing.F) *fuzzer {
	z := &fuzzer{others: newFolder(fixtures)}
	for _, name := range fuzzFixtures {
		seed := fuzzSeed{data: fixture(f, name), datasets: []string{"/"}}
		for i := range seed.data {
			if slices.Max(seed.data[max(i-7, 0):min(i+2, len(seed.data))]) > 0 {
				seed.places = append(seed.places, i)
			}
		}
		err := visitObjects(openFixture(f, name), func(o *hdf.Object) {
			if o.Kind() == hdf.KindDataset && o.Path() != "/shared parts" { // which is slow to refuse
				seed.datasets = append(seed.datasets, o.Path())
			}
		})
		if err != nil {
			f.Fatal(err)
		}
		z.seeds = append(z.seeds, seed)
	}
	format.IgnoreChecksums = true
	f.Cleanup(func() { format.IgnoreChecksums = false })
	return z
}

// open applies a patch: groups of a place, in 3 bytes, and a new byte for it.
func (z *fuzzer) open(t *testing.T, seed fuzzSeed, patch []byte) *hdf.Object {
	data := slices.Clone(seed.data)
	for ; len(patch) >= 4; patch = patch[4:] {
		data[seed.places[int(binary.LittleEndian.Uint32(patch)&0xffffff)%len(seed.places)]] = patch[3]
	}
	file, err := hdf.Open(bytes.NewReader(data), int64(len(data)), hdf.Options{Cache: cache.New(8 << 20), Resolver: z.others})
	if !succeeded(t, err) || file.Writer() == hdf.SWMRWriter { // which waits for damage to pass
		return nil
	}
	root, err := file.Root()
	succeeded(t, err)
	return root
}

// succeeded fails the test for an error of no documented kind.
func succeeded(t *testing.T, err error) bool {
	t.Helper()
	kinds := []error{nil, hdf.ErrNotHDF5, hdf.ErrDamaged, hdf.ErrUnsupported, hdf.ErrNotFound, errUnreadable}
	if !slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) }) {
		t.Fatalf("an error of no known kind: %v", err)
	}
	return err == nil
}

func randomPatch(random *rand.Rand, changes int) (patch []byte) {
	for range changes {
		patch = binary.LittleEndian.AppendUint32(patch, random.Uint32())
	}
	return patch
}

func FuzzWalk(f *testing.F) {
	z, random := newFuzzer(f), rand.New(rand.NewPCG(1, 2))
	for i := range 4 * len(z.seeds) {
		f.Add(uint8(i), randomPatch(random, 2*(i/len(z.seeds))))
	}
	f.Fuzz(func(t *testing.T, which uint8, patch []byte) {
		if root := z.open(t, z.seeds[int(which)%len(z.seeds)], patch); root != nil {
			succeeded(t, visitObjects(root, func(o *hdf.Object) { inspect(t, o) }))
		}
	})
}

// inspect asks for all that a listing would.
func inspect(t *testing.T, o *hdf.Object) {
	attributes, err := o.Attributes()
	succeeded(t, err)
	for _, a := range attributes {
		if succeeded(t, a.Err) {
			canonical(nil, a.Values.Type, a.Values.Data, a.Values.Parts)
		}
	}
	links, _ := o.Links()
	for _, link := range links {
		_, err := o.Open(link.Name)
		succeeded(t, err)
	}
	if d, err := o.Dataset(); succeeded(t, err) {
		d.Storage()
		succeeded(t, d.Chunks(func(hdf.Chunk) bool { return true }))
		_, err := d.Sources(0, 3)
		succeeded(t, err)
	}
}

func FuzzRead(f *testing.F) {
	z, random := newFuzzer(f), rand.New(rand.NewPCG(3, 4))
	for i := range 6 * len(z.seeds) {
		f.Add(uint8(i), random.Uint64(), randomPatch(random, 3*(i/len(z.seeds))))
	}
	f.Fuzz(func(t *testing.T, which uint8, choices uint64, patch []byte) {
		seed, random := z.seeds[int(which)%len(z.seeds)], rand.New(rand.NewPCG(choices, 0))
		root := z.open(t, seed, patch)
		if root == nil {
			return
		}
		for _, path := range seed.datasets {
			o, err := root.Open(path)
			if !succeeded(t, err) {
				continue
			}
			if d, err := o.Dataset(); succeeded(t, err) {
				readSome(t, d, random)
			}
		}
	})
}

// readSome reads part of a random selection, and checks that its last element reads the same alone.
func readSome(t *testing.T, d *hdf.Dataset, random *rand.Rand) {
	storage := d.Storage()
	size := float64(max(storage.ElementSize, d.Type().Size))
	for _, n := range storage.ChunkShape {
		size *= float64(n)
	}
	selection, total := randomSelection(d, random)
	if total == 0 || size > fuzzBytes/8 {
		return
	}
	first := random.Int64N(total) * random.Int64N(2)
	count := min(total-first, 400, fuzzBytes/int64(d.Type().Size))
	for _, stored := range []bool{true, false} {
		if next, err := d.NextStored(selection, first, stored); succeeded(t, err) && (next < first || next > total) {
			t.Fatalf("NextStored went from %d to %d, of %d", first, next, total)
		}
	}
	values, err := d.ReadValues(selection, first, count)
	if !succeeded(t, err) {
		return
	}
	last := must(d.ReadValues(selection, first+count-1, 1))(t)
	together := canonical(nil, d.Type(), values.Data[len(values.Data)-d.Type().Size:], values.Parts)
	if alone := canonical(nil, d.Type(), last.Data, last.Parts); !bytes.Equal(alone, together) {
		t.Fatalf("%s: an element is %x alone, and %x among others", d.Object().Path(), alone, together)
	}
}
