package hdf_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runfs/hdf"
)

func errorOf[T any](_ T, err error) error { return err }

func TestPaths(t *testing.T) {
	for _, name := range []string{"links_earliest.h5", "links_latest.h5"} {
		root := openFixture(t, name)
		group, data := must(root.Open("a"))(t), must(root.Open("a/b/data"))(t)
		for path, want := range map[string]string{
			"hard": "/a/hard", "relative": "/a/relative", "absolute/data": "/a/absolute/data",
			"//a/./b/data/": "/a/b/data", "b/up/b/data": "/a/b/up/b/data",
		} {
			if o := must(group.Open(path))(t); o.Address() != data.Address() || o.Path() != want {
				t.Errorf("%s: %s leads to %s, at %d", name, path, o.Path(), o.Address())
			}
		}
		if o := must(root.Open("outside/other"))(t); o.File().Name() != "source_0.h5" || o.Path() != "/grid" {
			t.Errorf("%s: the external link leads to %s in %s", name, o.Path(), o.File().Name())
		}
		if kind := must(root.Open("type"))(t).Kind(); kind != hdf.KindNamedType {
			t.Errorf("%s: the named type is of kind %d", name, kind)
		}
		for path, text := range map[string]string{
			"zzz": `"zzz"`, "many/é": `"é"`, "a/dangling": "nowhere", "a/hard/below": "not a group",
			"a/ping": "cycle", "outside/loop": "cycle", "outside/absent": "absent.h5",
		} {
			wantError(t, errorOf(root.Open(path)), hdf.ErrNotFound, text)
		}
		alone := must(openBytes(fixture(t, name)))(t)
		wantError(t, errorOf(alone.Open("outside/other")), hdf.ErrUnsupported, "other files are not opened")
	}
}

func texts(t *testing.T, d *hdf.Dataset) (texts []string) {
	values := must(d.ReadValues(nil, 0, length(d)))(t)
	for element := range slices.Chunk(values.Data, 8) {
		texts = append(texts, string(values.Parts[binary.LittleEndian.Uint64(element)]))
	}
	return texts
}

// h5py reads none of these, so the values are those that the fixture script wrote.
func TestTextThatH5pyCannotRead(t *testing.T) {
	for _, c := range []struct {
		file, path string
		want       []string
	}{
		{"types_earliest.h5", "text", []string{"μJ", "", "none", "none", "none"}},
		{"types_latest.h5", "text", []string{"μJ", "", "none", "none", "none"}},
		{"special.hdf5", "references", []string{"/g/data", "/g/data", "/g/data/unit", "referenced.hdf5:/there", ""}},
	} {
		if diff := cmp.Diff(c.want, texts(t, dataset(t, openFixture(t, c.file), c.path))); diff != "" {
			t.Error(c.file, diff)
		}
	}
}

func TestFillValues(t *testing.T) {
	wantInts(t, dataset(t, openFixture(t, "special.hdf5"), "never filled"), nil, 0, 1, 2, 9, 9)
	root := openFixture(t, "layouts_latest.h5")
	for path, want := range map[string][]byte{"rows": {0xf9, 0xff}, "unallocated": {0, 0, 0xc0, 0x3f}, "swapped": {0, 0}} {
		if got := dataset(t, root, path).Fill(); !bytes.Equal(got, want) {
			t.Errorf("%s: %x, want %x", path, got, want)
		}
	}
}

func TestLastChunkMayEndWithTheExtent(t *testing.T) {
	root := openFixture(t, "special.hdf5")
	for _, suffix := range []string{"", " gzip"} {
		d := dataset(t, root, "cut"+suffix)
		wantInts(t, d, nil, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18)
		wantInts(t, d, nil, 16, 17, 18)
		d = dataset(t, root, "cut early"+suffix)
		wantError(t, errorOf(d.ReadValues(nil, 0, 1)), hdf.ErrDamaged, "24 bytes, not 48")
		wantError(t, errorOf(d.ReadValues(nil, 12, 1)), hdf.ErrDamaged, "12 bytes, not 48")
	}
}

func TestStorage(t *testing.T) {
	const name = "user_block_latest.h5"
	root := openFixture(t, name)
	s := dataset(t, root, "contiguous").Storage()
	if want := must(binary.Append(nil, binary.LittleEndian, []int32{1, 2, 3, 4, 5}))(t); !bytes.Equal(fixture(t, name)[s.Offset:][:s.Size], want) {
		t.Errorf("the data is not where %+v says", s)
	}
	want := hdf.Storage{Layout: hdf.Chunked, ChunkShape: []int64{2}, ElementSize: 4, Filters: []string{"gzip (1)"}, Offset: -1}
	if diff := cmp.Diff(want, dataset(t, root, "d0").Storage()); diff != "" {
		t.Error(diff)
	}
	if plain, paged := root.File().PageSize(), openFixture(t, "paged_latest.h5").File().PageSize(); plain != 0 || paged != 512 {
		t.Errorf("page sizes of %d and %d", plain, paged)
	}
}

// No library of today writes the layout message of HDF5 1.4, so this puts it in the place of a newer one.
func TestOldLayoutMessage(t *testing.T) {
	data := fixture(t, "sizes_8_4_earliest.h5")
	for _, at := range places(t, data, "\x03\x02\x02") { // version 3, chunked, with 2 axes
		if message := data[at:][:24]; bytes.HasPrefix(message[11:], []byte{2, 0, 0, 0, 4, 0, 0, 0}) {
			copy(message, append([]byte{1, 2, 2, 0, 0, 0, 0, 0}, message[3:19]...))
		}
	}
	if n := len(places(t, data, "\x01\x02\x02\x00\x00\x00\x00\x00")); n != 10 {
		t.Fatalf("%d messages were replaced", n)
	}
	checkAgainst(t, must(openBytes(data))(t), fixture(t, "sizes_8_4_earliest.json"))
}

func TestChunkOffsetsWithUnlimitedInnerAxis(t *testing.T) {
	// h5py's chunk_iter has these wrong, but the old index of the same data is plain to read.
	offsets := func(name string) (all [][]int64) {
		err := dataset(t, openFixture(t, name), "columns").Chunks(func(c hdf.Chunk) bool {
			all = append(all, slices.Clone(c.Offset))
			return true
		})
		slices.SortFunc(all, slices.Compare)
		if err != nil || len(all) != 13 || !slices.Equal(all[12], []int64{6, 8, 3}) {
			t.Errorf("%s: %v, %v", name, all, err)
		}
		return all
	}
	if diff := cmp.Diff(offsets("layouts_earliest.h5"), offsets("layouts_latest.h5")); diff != "" {
		t.Error(diff)
	}
}

func TestExternalRawStorage(t *testing.T) {
	root := openFixture(t, "special.hdf5")
	d := dataset(t, root, "raw")
	wantInts(t, d, nil, 0, 3, 4, 5, 6, 7, 8)
	wantInts(t, d, []hdf.Slab{{Start: 1, Step: 3, Count: 2}}, 0, 4, 7)
	if s := d.Storage(); !s.External || s.Size != 24 || !slices.Equal(d.RawFiles(), []string{"raw.bin"}) {
		t.Errorf("%+v, %v", s, d.RawFiles())
	}
	d = dataset(t, root, "raw absent")
	wantInts(t, d, nil, 0, 3, 4)
	wantError(t, errorOf(d.ReadValues(nil, 2, 1)), hdf.ErrDamaged, "absent.bin")
	d = dataset(t, root, "raw short")
	wantInts(t, d, nil, 7, 8)
	wantError(t, errorOf(d.ReadValues(nil, 8, 1)), hdf.ErrDamaged, "it has 32 bytes")
}
