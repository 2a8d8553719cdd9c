package hdf_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"
	"testing"

	"runfs/hdf"
	"runfs/hdf/internal/format"
)

var le = binary.LittleEndian

// firstError reads all of a file, up to a million elements of each dataset.
func firstError(data []byte) error {
	root, err := openBytes(data)
	if err != nil {
		return err
	}
	walkErr := visitObjects(root, func(o *hdf.Object) {
		attributes, listErr := o.Attributes()
		err = cmp.Or(err, listErr)
		for _, a := range attributes {
			err = cmp.Or(err, a.Err)
		}
		if o.Kind() != hdf.KindDataset {
			return
		}
		d, openErr := o.Dataset()
		err = cmp.Or(err, openErr)
		if d != nil {
			err = cmp.Or(err, d.Chunks(func(hdf.Chunk) bool { return true }), errorOf(d.ReadValues(nil, 0, min(length(d), 1e6))))
		}
	})
	return cmp.Or(err, walkErr)
}

// places finds every occurrence of some bytes.
func places(t *testing.T, data []byte, wanted string) (found []int) {
	t.Helper()
	for at := 0; ; at++ {
		i := bytes.Index(data[at:], []byte(wanted))
		if i < 0 {
			break
		}
		at += i
		found = append(found, at)
	}
	if found == nil {
		t.Fatalf("the fixture has no %q", wanted)
	}
	return found
}

func TestEveryChecksumIsVerified(t *testing.T) {
	for name, signatures := range map[string][]string{
		"links_latest.h5":         {"\x89HDF", "OHDR", "OCHK", "FRHP", "FHDB", "BTHD", "BTLF"},
		"large_groups_latest.h5":  {"FHIB", "BTIN"},
		"large_indexes_latest.h5": {"FAHD", "FADB", "EAHD", "EAIB", "EASB", "EADB"},
		"shared_latest.h5":        {"SMTB"},
		"cache_image.h5":          {"MDCI"},
	} {
		for _, signature := range signatures {
			data := fixture(t, name)
			for _, at := range places(t, data, signature) {
				data[at+map[bool]int{false: 13, true: 20}[signature == "FHDB"]] ^= 1 // past the fields that are checked first
			}
			t.Run(signature, func(t *testing.T) { wantError(t, firstError(data), hdf.ErrDamaged, "checksum") })
		}
	}
}

func TestBadFiles(t *testing.T) {
	for _, data := range [][]byte{nil, []byte("\x89HDF"), make([]byte, 5000)} {
		wantError(t, firstError(data), hdf.ErrNotHDF5, "test.h5")
	}
	wantError(t, firstError(fixture(t, "family0.hdf5")), hdf.ErrUnsupported, "family driver")
	for _, name := range []string{"user_block_earliest.h5", "user_block_latest.h5"} {
		data := fixture(t, name)
		wantError(t, firstError(data[:len(data)-1]), hdf.ErrDamaged, "truncated")
		wantError(t, firstError(data[:1040]), hdf.ErrDamaged, "superblock")
		for _, moved := range [][]byte{data[1024:], append(make([]byte, 1024), data...)} {
			if err := firstError(moved); err != nil {
				t.Errorf("%s with another user block: %v", name, err)
			}
		}
	}
}

func TestFailedReadsAreReported(t *testing.T) {
	data := fixture(t, "large_indexes_latest.h5")
	var failure error
	root := must(openReader(readerFunc(func(dst []byte, offset int64) (int, error) {
		if failure != nil {
			return len(dst) / 2, failure
		}
		return bytes.NewReader(data).ReadAt(dst, offset)
	}), len(data)))(t)
	for _, path := range []string{"frames", "plain frames", "flat frames"} {
		d := dataset(t, root, path)
		failure = errUnreadable
		wantError(t, errorOf(d.ReadValues(nil, 0, length(d))), errUnreadable, path)
		failure = io.EOF
		wantError(t, errorOf(d.ReadValues(nil, 0, length(d))), hdf.ErrDamaged, "the file ends")
		failure = nil
		wantInts(t, d, nil, 0, 1, 2, 3)
	}
}

func TestDamagedChunkSpoilsNoOther(t *testing.T) {
	data := fixture(t, "large_indexes_latest.h5")
	err := dataset(t, openFixture(t, "large_indexes_latest.h5"), "frames").Chunks(func(c hdf.Chunk) bool {
		if c.Offset[0] == 30 {
			data[c.ByteOffset+c.Size-1] ^= 1
		}
		return true
	})
	if err != nil {
		t.Fatal(err)
	}
	d := dataset(t, must(openBytes(data))(t), "frames")
	wantError(t, errorOf(d.ReadValues(nil, 0, length(d))), hdf.ErrDamaged, "/frames: chunk at byte")
	wantError(t, errorOf(d.ReadValues(nil, 30<<16, 1)), hdf.ErrDamaged, "/frames: chunk at byte")
	wantInts(t, d, nil, 31<<16, (31<<16+1)%7)
}

func TestDamagedAttributeSpoilsNoOther(t *testing.T) {
	data := fixture(t, "links_earliest.h5")
	data[places(t, data, "table\x00\x00\x00")[0]+8] = 0x1f // the class of its type
	for _, a := range must(must(must(openBytes(data))(t).Open("a"))(t).Attributes())(t) {
		if a.Name == "table" {
			wantError(t, a.Err, hdf.ErrUnsupported, `attribute "table"`)
		} else if a.Err != nil {
			t.Error(a.Err)
		}
	}
}

// treeDAG appends a group B-tree in which both children of each node are the same, and returns its root.
func treeDAG(data []byte) ([]byte, uint64) {
	child := uint64(len(data))
	data = append(data, "SNOD\x01\x00\x00\x00"...)
	for level := range byte(60) {
		node := uint64(len(data))
		data = append(data, 'T', 'R', 'E', 'E', 0, level, 2, 0)
		for _, field := range []uint64{0, 0, 0, child, 0, child, 0} {
			data = le.AppendUint64(data, field)
		}
		child = node
	}
	return data, child
}

func TestCyclesEnd(t *testing.T) {
	format.IgnoreChecksums = true
	defer func() { format.IgnoreChecksums = false }()
	// point makes a field of each structure that starts so lead to that structure.
	point := func(start string, field int) func([]byte) []byte {
		return func(data []byte) []byte {
			for _, at := range places(t, data, start) {
				le.PutUint64(data[at+field:], uint64(at))
			}
			return data
		}
	}
	for name, c := range map[string]struct {
		file   string
		damage func([]byte) []byte
		text   string
	}{
		"continuation": {"links_earliest.h5", func(data []byte) []byte {
			at := places(t, data, "\x10\x00\x10\x00\x00\x00\x00\x00")[0]
			le.PutUint64(data[at+8:], uint64(at))
			le.PutUint64(data[at+16:], 24)
			return data
		}, "cycle"},
		"group B-tree": {"narrow_nodes_earliest.h5", point("TREE\x00\x01", 32), "cycle"},
		"chunk B-tree": {"narrow_nodes_earliest.h5", point("TREE\x01\x01", 48), "cycle"},
		"fractal heap": {"large_groups_latest.h5", point("FHIB", 17), "block at byte"},
		"array":        {"large_indexes_latest.h5", point("EASB", 18), "signature"},
		"shared nodes": {"links_earliest.h5", func(data []byte) []byte {
			data, root := treeDAG(data)
			le.PutUint64(data[places(t, data, "\x11\x00\x10\x00\x00\x00\x00\x00")[0]+8:], root)
			return data
		}, "overlap"},
		"shared message": {"links_earliest.h5", func(data []byte) []byte {
			header := must(openFixture(t, "links_earliest.h5").Open("type"))(t).Address()
			data[header+20] |= 2
			copy(data[header+24:], le.AppendUint64([]byte{2, 2}, uint64(header)))
			return data
		}, "cycle"},
	} {
		t.Run(name, func(t *testing.T) { wantError(t, firstError(c.damage(fixture(t, c.file))), hdf.ErrDamaged, c.text) })
	}
}

func TestSizesAreNotTrusted(t *testing.T) {
	const space = "\x01\x03\x01\x00\x00\x00\x00\x00\x07\x00" // of rank 3, with 7 rows
	vast := string(le.AppendUint64(nil, 1<<40))
	for name, c := range map[string]struct {
		file, find string
		offset     int
		put        string
		kind       error
		text       string
	}{
		"rank":        {"layouts_earliest.h5", space, 1, "\x21", hdf.ErrUnsupported, "33 axes"},
		"extent":      {"layouts_earliest.h5", space, 8, vast + vast + vast + vast + vast + vast, hdf.ErrUnsupported, "63 bits"},
		"maximum":     {"layouts_earliest.h5", space, 8, vast, hdf.ErrDamaged, "longer than its maximum"},
		"local heap":  {"layouts_earliest.h5", "HEAP", 8, vast, hdf.ErrDamaged, "past the end of the file"},
		"global heap": {"types_earliest.h5", "GCOL", 8, vast, hdf.ErrDamaged, "past the end of the file"},
		"heap object": {"types_earliest.h5", "GCOL", 24, vast, hdf.ErrDamaged, "past its end"},
		"chunk size":  {"layouts_earliest.h5", "TREE\x01\x00", 24, "\xff\xff\xff\xff", hdf.ErrDamaged, "4294967295 bytes"},
		"chunk order": {"layouts_earliest.h5", "TREE\x01\x00\x0d", 32, vast, hdf.ErrDamaged, "out of order"},
		"chunk grid":  {"layouts_earliest.h5", "TREE\x01\x00\x0d", 32, "\x01", hdf.ErrDamaged, "off the grid"},
	} {
		data := fixture(t, c.file)
		for _, at := range places(t, slices.Clone(data), c.find) {
			copy(data[at+c.offset:], c.put)
		}
		t.Run(name, func(t *testing.T) { wantError(t, firstError(data), c.kind, c.text) })
	}
}

func TestLimits(t *testing.T) {
	root := openFixture(t, "special.hdf5")
	wantError(t, errorOf(must(root.Open("deep type"))(t).Dataset()), hdf.ErrUnsupported, "nested over 32 deep")
	wantError(t, errorOf(dataset(t, root, "huge chunk").ReadValues(nil, 0, 1)), hdf.ErrUnsupported, "over the limit")
	wantError(t, errorOf(dataset(t, root, "unknown filter").ReadValues(nil, 0, 1)), hdf.ErrUnsupported, "305")
	wantError(t, errorOf(dataset(t, root, "shared parts").ReadValues(nil, 0, 40)), hdf.ErrUnsupported, "bytes of memory")
}
