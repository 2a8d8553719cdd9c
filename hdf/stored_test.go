package hdf_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"runfs/hdf"
)

// In this fixture, an element is stored exactly if it differs from the fill value.
func TestVirtualDatasetsHaveTheHolesOfTheirSources(t *testing.T) {
	root, random := openFixture(t, "sparse.hdf5"), rand.New(rand.NewPCG(1, 2))
	for _, path := range []string{"modules", "other fill", "same fill", "nested"} {
		d := dataset(t, root, path)
		for round := range 400 {
			selection, total := randomSelection(d, random)
			values := must(readDirty(d, selection, 0, total))(t)
			first, stored := random.Int64N(total+1), round%2 == 0
			want := first
			for want < total && bytes.Equal(values[4*want:][:4], d.Fill()) == stored {
				want++
			}
			if got := must(d.NextStored(selection, first, stored))(t); got != want {
				t.Fatalf("%s: NextStored(%v, %d, %v) = %d, want %d", path, selection, first, stored, got, want)
			}
		}
	}
	vast, data := dataset(t, root, "vast"), int64(12<<29+6)
	for first, want := range map[int64]int64{0: data, data + 6: 12 << 30} {
		if got := must(vast.NextStored(nil, first, true))(t); got != want {
			t.Errorf("after %d, data at %d, want %d", first, got, want)
		}
	}
}

func TestWhatIsNotStoredReadsAsTheFillValue(t *testing.T) {
	eachDataset(t, func(t *testing.T, d *hdf.Dataset) {
		if d.Type().Variable() || length(d) > 10_000 {
			return
		}
		random := rand.New(rand.NewPCG(3, 4))
		for range 30 {
			selection, total := randomSelection(d, random)
			hole := must(d.NextStored(selection, random.Int64N(total), false))(t)
			count := must(d.NextStored(selection, hole, true))(t) - hole
			if got := must(readDirty(d, selection, hole, count))(t); !bytes.Equal(got, bytes.Repeat(d.Fill(), int(count))) || count == 0 && hole < total {
				t.Fatalf("%d elements from %d of %v are %v", count, hole, selection, got)
			}
		}
	})
}

func TestWhatCannotBeReadIsNoHole(t *testing.T) {
	root := openFixture(t, "virtual_faults.hdf5")
	for _, path := range []string{"no file", "no dataset", "short source", "wider source", "ping", "level 12"} {
		d := dataset(t, root, path)
		if hole := must(d.NextStored(nil, 0, false))(t); hole != length(d) {
			t.Errorf("%s has a hole at %d", path, hole)
		}
	}
}

func TestExtentsHoldWhatReadGives(t *testing.T) {
	found := 0
	for _, name := range []string{"layouts_earliest", "layouts_latest", "large_indexes_latest", "types_latest", "user_block_latest", "virtual_latest"} {
		file, random := fixture(t, name+".h5"), rand.New(rand.NewPCG(5, 6))
		err := visitObjects(openFixture(t, name+".h5"), func(o *hdf.Object) {
			d, err := o.Dataset()
			for round := 0; err == nil && length(d) > 0 && round < 40; round++ {
				selection, total := randomSelection(d, random)
				first := random.Int64N(total)
				count := 1 + random.Int64N(min(total-first, 1<<random.IntN(18)))
				extents, ok := d.Extents(selection, first, count)
				if !ok {
					continue
				}
				var got []byte
				for _, extent := range extents {
					got = append(got, file[extent.Offset:][:extent.Length]...)
				}
				found++
				if !bytes.Equal(got, must(readDirty(d, selection, first, count))(t)) {
					t.Fatalf("%s%s: %d from %d of %v are not at %v", name, o.Path(), count, first, selection, extents)
				}
			}
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if found < 500 {
		t.Errorf("only %d reads had extents", found)
	}
	d, _, _ := counted(t, "plain frames")
	if extents, ok := d.Extents(nil, 7, 15*64*64); !ok || len(extents) != 1 {
		t.Errorf("adjacent chunks lie at %v", extents)
	}
}
