package hdf_test

import (
	"io"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runfs/hdf"
)

func TestLostSourceSpoilsOnlyItsPart(t *testing.T) {
	root := openFixture(t, "virtual_faults.hdf5")
	for _, c := range []struct {
		path, cause string
		good, bad   int64
	}{
		{"no file", "absent.h5", 23, 24},
		{"no dataset", `"absent"`, 23, 24},
		{"short source", "beyond its extent", 17, 18},
		{"shrunk source", "beyond its extent", 17, 18},
		{"growing", "absent.h5", 5, 6},
		// h5py fails to read these whole, and shears the rows of a part.
		{"wider source", "does not match", 11, 12},
		{"narrower source", "does not match", 47, 48},
	} {
		d := dataset(t, root, c.path)
		wantInts(t, d, nil, c.good, int32(c.good))
		wantError(t, errorOf(d.ReadValues(nil, c.bad, 1)), hdf.ErrDamaged, c.cause)
		wantError(t, errorOf(d.ReadValues(nil, 0, length(d))), hdf.ErrDamaged, c.cause)
	}
	everyOtherRow := []hdf.Slab{{Step: 2, Count: 3}, {Step: 1, Count: 1}}
	wantInts(t, dataset(t, root, "growing"), everyOtherRow, 0, 0, 6, 12)
}

// h5py reads the same, when asked for less than the whole dataset.
func TestGrownSourceGivesItsFirstRows(t *testing.T) {
	wantInts(t, dataset(t, openFixture(t, "virtual_faults.hdf5"), "grown source"), nil, 5, 2005, 2006, 2007)
}

func TestSourceValuesAreNeverClipped(t *testing.T) {
	d := dataset(t, openFixture(t, "virtual_faults.hdf5"), "clipped")
	wantInts(t, d, nil, 0, 1, 2)
	wantError(t, errorOf(d.ReadValues(nil, 2, 1)), hdf.ErrUnsupported, "does not fit")
	wantError(t, errorOf(d.ReadValues(nil, 3, 1)), hdf.ErrUnsupported, "does not fit")
}

func TestVirtualCyclesEnd(t *testing.T) {
	root := openFixture(t, "virtual_faults.hdf5")
	var readers sync.WaitGroup
	for i := range 8 {
		readers.Go(func() {
			d := dataset(t, root, []string{"ping", "pong"}[i%2])
			wantError(t, errorOf(d.ReadValues(nil, 0, 2)), hdf.ErrUnsupported, "cycle")
			wantError(t, errorOf(must(root.Open("endless"))(t).Dataset()), hdf.ErrUnsupported, "cycle")
		})
	}
	readers.Wait()
	wantInts(t, dataset(t, root, "level 4"), nil, 0, 1)
	wantError(t, errorOf(dataset(t, root, "level 12").ReadValues(nil, 0, 1)), hdf.ErrUnsupported, "overlap too often")
}

// Each numbered source gets a copy of the name, so a long one would multiply.
func TestSourceNamesAreBounded(t *testing.T) {
	root := openFixture(t, "virtual_faults.hdf5")
	wantInts(t, dataset(t, root, "name of 4096"), nil, 0, 5)
	wantError(t, errorOf(must(root.Open("name of 4097"))(t).Dataset()), hdf.ErrUnsupported, "limit of 4096")
}

func TestSources(t *testing.T) {
	root := openFixture(t, "virtual_latest.h5")
	grid := func(file string) hdf.Source { return hdf.Source{File: file, Path: "grid"} }
	for _, c := range []struct {
		path   string
		lo, hi int64
		want   []hdf.Source
	}{
		{"stacked", 1, 9, []hdf.Source{grid("source_1.h5"), grid("source_2.h5")}},
		{"stacked", 3, 4, nil},
		{"interleaved", 5, 7, []hdf.Source{grid("source_0.h5"), grid("source_2.h5")}},
		{"series", 0, 1, []hdf.Source{grid("source_0.h5"), grid("source_1.h5"), grid("source_2.h5")}},
		{"nested", 0, 1, []hdf.Source{{File: ".", Path: "stacked"}}},
		{"as <i2", 0, 1, []hdf.Source{{File: "source_0.h5", Path: "100%"}}},
	} {
		if diff := cmp.Diff(c.want, must(dataset(t, root, c.path).Sources(c.lo, c.hi))(t)); diff != "" {
			t.Error(c.path, diff)
		}
	}
}

// swappingResolver leads every name to one file of the fixtures.
type swappingResolver struct{ name string }

func (r *swappingResolver) OpenFile(string) (*hdf.File, error) {
	return newFolder(fixtures).OpenFile(r.name)
}

func (*swappingResolver) OpenRaw(string) (io.ReaderAt, int64, error) { return nil, 0, errUnreadable }

func TestDatasetKeepsItsSources(t *testing.T) {
	resolver := &swappingResolver{"../refused"}
	root := must(openWith(fixture(t, "virtual_latest.h5"), resolver))(t)
	// A source that may exist leaves an unlimited extent unknown, rather than short.
	wantError(t, errorOf(must(root.Open("growing"))(t).Dataset()), errUnreadable, "source_0.h5")
	d := dataset(t, root, "stacked")
	wantError(t, errorOf(d.ReadValues(nil, 0, 1)), errUnreadable, "source_0.h5")
	resolver.name = "source_1.h5"
	wantInts(t, d, nil, 0, 100)
	resolver.name = "source_2.h5"
	wantInts(t, d, nil, 1, 101)
	wantInts(t, dataset(t, root, "stacked"), nil, 1, 201)
}
