package hdf_test

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"runfs/hdf"
)

// expectedObject is what scripts/fixtures/hdf5_expected.py says of an object.
type expectedObject struct {
	Links      map[string]string
	Data       *expectedValues
	Chunks     string
	Attributes map[string]expectedValues
}

type expectedValues struct {
	Shape        []int64 // nil if null
	Type, Digest string
}

func signature(t *hdf.Type) string {
	var parts []string
	switch t.Class {
	case hdf.Enum:
		for _, n := range t.Names {
			parts = append(parts, fmt.Sprintf("%s=%d", n.Name, n.Value))
		}
		slices.Sort(parts)
		return signature(t.Base) + "<" + strings.Join(parts, ",") + ">"
	case hdf.Compound:
		for _, m := range t.Members {
			parts = append(parts, m.Name+":"+signature(m.Type))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case hdf.Array:
		return strings.ReplaceAll(fmt.Sprint(t.Dims), " ", "][") + signature(t.Base)
	case hdf.Sequence:
		return "[]" + signature(t.Base)
	case hdf.VarString:
		return "text"
	case hdf.Reference:
		return "path"
	}
	return fmt.Sprintf("%c%d", " iufcSV"[t.Class], t.Size)
}

// canonical appends elements with their parts in place.
func canonical(out []byte, t *hdf.Type, data []byte, parts [][]byte) []byte {
	if !t.Variable() {
		return append(out, data...)
	}
	for element := range slices.Chunk(data, t.Size) {
		switch t.Class {
		case hdf.Compound:
			for _, m := range t.Members {
				out = canonical(out, m.Type, element[m.Offset:][:m.Type.Size], parts)
			}
		case hdf.Array:
			out = canonical(out, t.Base, element, parts)
		default:
			part, base := parts[binary.LittleEndian.Uint64(element)], t.Base
			if base == nil {
				base = &hdf.Type{Class: hdf.Uint, Size: 1}
			}
			out = canonical(binary.LittleEndian.AppendUint64(out, uint64(len(part)/base.Size)), base, part, parts)
		}
	}
	return out
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data))[:16] }

func describeValues(v hdf.Values, shape []int64, null bool) expectedValues {
	shape = append([]int64{}, shape...)
	if null {
		shape = nil
	}
	return expectedValues{shape, signature(v.Type), digest(canonical(nil, v.Type, v.Data, v.Parts))}
}

func chunkDigest(t *testing.T, d *hdf.Dataset) string {
	var chunks [][3]int64
	err := d.Chunks(func(c hdf.Chunk) bool {
		chunks = append(chunks, [3]int64{c.ByteOffset, c.Size, int64(c.FilterMask)})
		return true
	})
	if err != nil {
		t.Error(err)
	}
	slices.SortFunc(chunks, func(a, b [3]int64) int { return slices.Compare(a[:], b[:]) })
	return digest(must(binary.Append(nil, binary.LittleEndian, chunks))(t))
}

func describeLinks(t *testing.T, group *hdf.Object, paths map[int64]string) map[string]string {
	links := map[string]string{}
	for _, link := range must(group.Links())(t) {
		if found, err := group.Link(link.Name); found != link {
			t.Errorf("%s: a search gives %v, %v; the list has %v", group.Path(), found, err, link)
		}
		links[link.Name] = map[hdf.LinkKind]string{
			hdf.HardLink:     paths[link.Address],
			hdf.SoftLink:     "soft " + link.Target,
			hdf.ExternalLink: "external " + link.File + " " + link.Target,
			hdf.UserLink:     "user",
		}[link.Kind]
	}
	return links
}

// describeData reads the values only if there is a digest to compare them with.
func describeData(t *testing.T, d *hdf.Dataset, want *expectedValues) *expectedValues {
	values := hdf.Values{Type: d.Type()}
	if want != nil && want.Digest != "" {
		if read, err := d.ReadValues(nil, 0, length(d)); err != nil {
			t.Error(err)
		} else {
			values = read
		}
	}
	got := describeValues(values, d.Shape(), d.Null())
	if want != nil && want.Digest == "" {
		got.Digest = ""
	}
	return &got
}

func describe(t *testing.T, o *hdf.Object, paths map[int64]string, want expectedObject) expectedObject {
	got := expectedObject{Attributes: map[string]expectedValues{}}
	switch o.Kind() {
	case hdf.KindGroup:
		got.Links = describeLinks(t, o, paths)
	case hdf.KindDataset:
		d := must(o.Dataset())(t)
		got.Data = describeData(t, d, want.Data)
		if d.Storage().Layout == hdf.Chunked {
			got.Chunks = chunkDigest(t, d)
		}
	}
	for _, a := range must(o.Attributes())(t) {
		if a.Err != nil {
			t.Error(a.Err)
			continue
		}
		got.Attributes[a.Name] = describeValues(a.Values, a.Shape, a.Null)
	}
	return got
}

// checkAgainst compares a file with its description, and lists the datasets of which that has no values.
func checkAgainst(t *testing.T, root *hdf.Object, expected []byte) (unchecked []string) {
	var want map[string]expectedObject
	if err := json.Unmarshal(expected, &want); err != nil {
		t.Fatal(err)
	}
	var objects []*hdf.Object
	paths := map[int64]string{}
	if err := visitObjects(root, func(o *hdf.Object) { objects, paths[o.Address()] = append(objects, o), o.Path() }); err != nil {
		t.Error(err)
	}
	if len(objects) != len(want) {
		t.Errorf("%d objects, want %d", len(objects), len(want))
	}
	onlyMaps := cmp.FilterPath(func(p cmp.Path) bool { return p.String() != "Data.Shape" && p.String() != "Attributes.Shape" }, cmpopts.EquateEmpty())
	for _, o := range objects {
		if diff := cmp.Diff(want[o.Path()], describe(t, o, paths, want[o.Path()]), onlyMaps); diff != "" {
			t.Errorf("%s (-h5py +ours):\n%s", o.Path(), diff)
		}
		if data := want[o.Path()].Data; data != nil && data.Digest == "" {
			unchecked = append(unchecked, o.Path())
		}
	}
	return unchecked
}

// describedFixtures names the files that come with what h5py reads of them.
func describedFixtures(t testing.TB) (names []string) {
	for _, path := range must(filepath.Glob(fixtures + "/*.json.gz"))(t) {
		names = append(names, strings.TrimSuffix(filepath.Base(path), ".json.gz"))
	}
	if len(names) == 0 {
		t.Fatal("no fixtures")
	}
	return names
}

func TestAgreesWithH5py(t *testing.T) {
	for _, name := range describedFixtures(t) {
		t.Run(name, func(t *testing.T) {
			for _, path := range checkAgainst(t, openFixture(t, name+".h5"), fixture(t, name+".json")) {
				if path != "/vast" && path != "/text" { // which have tests of their own
					t.Errorf("h5py gave no values for %s", path)
				}
			}
		})
	}
}
