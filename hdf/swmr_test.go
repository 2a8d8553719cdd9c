package hdf_test

import (
	"bytes"
	"slices"
	"testing"

	"runfs/cache"
	"runfs/hdf"
)

func TestWriter(t *testing.T) {
	for name, want := range map[string]hdf.Writer{"swmr.h5": hdf.NoWriter, "writing.hdf5": hdf.PlainWriter, "swmr_10.hdf5": hdf.SWMRWriter} {
		if got := openFixture(t, name).File().Writer(); got != want {
			t.Errorf("%s: %d, want %d", name, got, want)
		}
	}
}

func TestMayHavePlainWriter(t *testing.T) {
	for name, want := range map[string]bool{"swmr.h5": false, "writing.hdf5": true, "swmr_10.hdf5": false, "user_block_earliest.h5": false} {
		if got := openFixture(t, name).File().MayHavePlainWriter(); got != want {
			t.Errorf("%s: %t", name, got)
		}
	}
	// The specification has the flags of a version 0 superblock at its byte 20.
	for _, name := range []string{"links_earliest.h5", "user_block_earliest.h5"} {
		data := slices.Clone(fixture(t, name))
		data[bytes.Index(data, []byte("\x89HDF"))+20] = 1
		if file := must(openBytes(data))(t).File(); !file.MayHavePlainWriter() || file.Writer() != hdf.NoWriter {
			t.Errorf("%s, flagged: %t, %d", name, file.MayHavePlainWriter(), file.Writer())
		}
	}
}

func TestFileGrowsUnderReader(t *testing.T) {
	data, kept := fixture(t, "swmr_10.hdf5"), cache.New(1<<20)
	current := readerFunc(func(dst []byte, offset int64) (int, error) { return bytes.NewReader(data).ReadAt(dst, offset) })
	root := must(must(hdf.Open(current, int64(len(data)), hdf.Options{Cache: kept}))(t).Root())(t)
	early := dataset(t, root, "rows")
	data = fixture(t, "swmr_200.hdf5")
	wantInts(t, early, nil, 8, 9, 10)
	if length(early) != 10 {
		t.Errorf("the extent changed to %v", early.Shape())
	}
	// Push out the header, but keep in use the index as it was for 10 rows.
	data = fixture(t, "swmr_10.hdf5")
	root = must(must(hdf.Open(current, int64(len(data)), hdf.Options{Cache: kept}))(t).Root())(t)
	early = dataset(t, root, "rows")
	for i := range 64 {
		wantInts(t, early, nil, 9, 10)
		cache.Put(kept, cache.Metadata, i, i, 64<<10)
	}
	data = fixture(t, "swmr_200.hdf5")
	wantInts(t, dataset(t, root, "rows"), nil, 197, 198, 199, 200)
}

func TestTornMetadataIsReadAgain(t *testing.T) {
	for _, c := range []struct {
		name      string
		tornReads int
		readable  bool
	}{{"swmr_200.hdf5", 5, true}, {"swmr_200.hdf5", 1 << 30, false}, {"swmr.h5", 1, false}} {
		data := fixture(t, c.name)
		torn, at := slices.Clone(data), int64(places(t, data, "EAIB")[0])
		torn[at+20] ^= 1
		root := must(openReader(readerFunc(func(dst []byte, offset int64) (int, error) {
			if offset <= at && at < offset+int64(len(dst)) && c.tornReads > 0 {
				c.tornReads--
				return bytes.NewReader(torn).ReadAt(dst, offset)
			}
			return bytes.NewReader(data).ReadAt(dst, offset)
		}), len(data)))(t)
		if d := dataset(t, root, "rows"); c.readable {
			wantInts(t, d, nil, 0, 1, 2)
		} else {
			wantError(t, errorOf(d.ReadValues(nil, 0, 2)), hdf.ErrDamaged, "checksum")
		}
	}
}
