package format

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runfs/internal/array"
)

type zarray struct {
	Shape, Chunks []int64
	DType         string
}

func parseJSON[T any](t *testing.T, c Content) (value T) {
	t.Helper()
	if err := json.Unmarshal(readAll(t, c), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func zarrFile(t *testing.T, z *Zarr, path string) Content {
	t.Helper()
	file, ok := z.RootFile(path)
	if folder, name, found := strings.Cut(path, "/"); found {
		if variable, exists := z.Variable(folder); exists {
			file, ok = variable.File(name)
		}
	}
	if !ok {
		t.Fatalf("no file %s", path)
	}
	return file
}

// zarrElement reads one element as the specification says, from the metadata alone.
func zarrElement(t *testing.T, z *Zarr, variable string, meta zarray, position, size int64) []byte {
	t.Helper()
	var key []string
	inChunk, stride := int64(0), int64(1)
	for axis, extent := range slices.Backward(meta.Shape) {
		index := position % extent
		key = slices.Insert(key, 0, strconv.FormatInt(index/meta.Chunks[axis], 10))
		inChunk, stride, position = inChunk+index%meta.Chunks[axis]*stride, stride*meta.Chunks[axis], position/extent
	}
	if key == nil {
		key = []string{"0"}
	}
	chunk := zarrFile(t, z, variable+"/"+strings.Join(key, "."))
	if chunk.Size() != stride*size || chunk.Size() > zarrChunkBytes {
		t.Fatalf("chunk %v of shape %v has %d bytes", key, meta.Chunks, chunk.Size())
	}
	return readRange(t, chunk, inChunk*size, size)
}

func TestZarrElementsAreTheArrays(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for _, shape := range [][]int64{nil, {7}, {1e9 + 7}, {1001, 512, 128}, {3, 5, 4099, 4099}, {2, 1e8 + 1, 1}} {
		a := countingArray(f4, shape...)
		z := NewZarr(ZarrSpec{Data: a})
		meta := parseJSON[zarray](t, zarrFile(t, z, "data/.zarray"))
		if meta.Shape == nil || !slices.Equal(meta.Shape, shape) || meta.DType != "<f4" {
			t.Fatalf("shape %v: got %+v", shape, meta)
		}
		for i := range 100 {
			position := max(random.Int64N(array.Len(a)), int64(1-min(i, 1))*(array.Len(a)-1))
			if !bytes.Equal(zarrElement(t, z, "data", meta, position, 4), countingBytes(4*position, 4)) {
				t.Fatalf("shape %v: element %d is wrong", shape, position)
			}
		}
		variable, _ := z.Variable("data")
		var stored int64
		for i := int64(2); i < variable.Len(); i++ {
			stored += zarrFile(t, z, "data/"+variable.Name(i)).(Sparse).Allocated()
		}
		if stored != array.ByteLen(a) {
			t.Errorf("shape %v: the listed chunks hold %d bytes", shape, stored)
		}
	}
}

func TestZarrMetadataOutlastsGrowth(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, entry := range [][]int64{nil, {3}, {1000}, {512, 128}, {3, 2000, 2000}} {
		for _, unbounded := range []bool{false, true} {
			group := func(entries int64) *Zarr {
				spec := ZarrSpec{Data: countingArray(f4, append([]int64{entries}, entry...)...), Unbounded: unbounded}
				if !unbounded {
					spec.TrainIDs = countingArray(array.Uint64, entries)
				}
				return NewZarr(spec)
			}
			grown := group(3_000_000)
			for _, entries := range []int64{1, 77, 1_100_000} {
				for _, variable := range group(entries).variables {
					old := parseJSON[zarray](t, zarrFile(t, group(entries), variable.name+"/.zarray"))
					position, size := random.Int64N(array.Count(old.Shape)), int64(variable.array.DType().Size)
					if !bytes.Equal(zarrElement(t, grown, variable.name, old, position, size), countingBytes(size*position, size)) {
						t.Errorf("%s of shape %v reads wrong once it has grown", variable.name, old.Shape)
					}
				}
			}
		}
	}
}

func TestZarrEdgesAndNames(t *testing.T) {
	z := NewZarr(ZarrSpec{Data: countingArray(u1, 3, zarrChunkBytes/2)})
	if edge := zarrFile(t, z, "data/1.0"); !bytes.Equal(readRange(t, edge, edge.Size()-2, 2), []byte{0, 0}) {
		t.Error("the edge chunk is not padded with zeros")
	}
	variable, _ := z.Variable("data")
	for _, name := range []string{"", "0", "2.0", "0.1", "00.0", "+0.0", "-1.0", "0.0.0", "zarr.json"} {
		if _, ok := variable.File(name); ok {
			t.Errorf("%q exists", name)
		}
	}
	if empty, _ := NewZarr(ZarrSpec{Data: countingArray(u1, 0, 4)}).Variable("data"); empty.Len() != 2 {
		t.Error("an empty array has chunks")
	}
}

func TestZarrMetadata(t *testing.T) {
	z := NewZarr(ZarrSpec{Data: countingArray(f4, 2, 3), TrainIDs: trainIDs(2), Attrs: map[string]any{"units": "μJ", "units_name": nil}})
	const common = `"compressor":null, "fill_value":null, "filters":null, "order":"C", "zarr_format":2`
	want := parseJSON[map[string]any](t, Bytes([]byte(`{"zarr_consolidated_format":1, "metadata":{
		".zgroup": {"zarr_format":2}, ".zattrs": {},
		"data/.zarray": {"shape":[2,3], "chunks":[5461,3], "dtype":"<f4", `+common+`},
		"data/.zattrs": {"_ARRAY_DIMENSIONS":["trainId","dim_0"], "units":"μJ"},
		"trainId/.zarray": {"shape":[2], "chunks":[8192], "dtype":"<u8", `+common+`},
		"trainId/.zattrs": {"_ARRAY_DIMENSIONS":["trainId"]}}}`)))
	consolidated := zarrFile(t, z, ".zmetadata")
	if diff := cmp.Diff(want, parseJSON[map[string]any](t, consolidated)); diff != "" {
		t.Error(diff)
	}
	for path, document := range want["metadata"].(map[string]any) {
		if diff := cmp.Diff(document, parseJSON[any](t, zarrFile(t, z, path))); diff != "" {
			t.Error(path, diff)
		}
	}
	if !bytes.Contains(readAll(t, consolidated), []byte(`\u03bcJ`)) {
		t.Error("the metadata is not ASCII")
	}
}

func TestZarrHasAVariableForEachField(t *testing.T) {
	record := structOf(
		array.Field{Name: "trainId", Type: u1},
		array.Field{Name: "../x", Type: u2, Shape: []int64{3}},
		array.Field{Name: "in", Type: structOf(array.Field{Name: "a", Type: u1}, array.Field{Name: "c", Type: text(1)}), Shape: []int64{2}},
	)
	const rows = 30000
	z := NewZarr(ZarrSpec{Data: countingArray(record, rows), TrainIDs: trainIDs(rows)})
	for name, offsets := range map[string][]int64{
		"trainId_2": {0}, "_._x": {1, 2, 3, 4, 5, 6}, "in.a": {7, 9}, "in.c": {8, -1, 10, -1},
	} {
		var want []byte
		for i := range rows * len(offsets) {
			want = append(want, 0)
			if offsets[i%len(offsets)] >= 0 {
				want[i] = countingBytes(int64(i/len(offsets)*record.Size)+offsets[i%len(offsets)], 1)[0]
			}
		}
		variable, ok := z.Variable(name)
		if !ok {
			t.Fatalf("variable %s is missing from %v", name, z.Root())
		}
		var chunks []byte
		for i := int64(2); i < variable.Len(); i++ {
			chunks = append(chunks, readAll(t, zarrFile(t, z, name+"/"+variable.Name(i)))...)
		}
		if !bytes.HasPrefix(chunks, want) {
			t.Errorf("variable %s is wrong", name)
		}
	}
	want := map[string]any{"_ARRAY_DIMENSIONS": []any{"trainId", "_._x_dim_0"}, "field": "../x"}
	if diff := cmp.Diff(want, parseJSON[map[string]any](t, zarrFile(t, z, "_._x/.zattrs"))); diff != "" {
		t.Error(diff)
	}
}

func TestAttributesThatXarrayActsOnAreRenamed(t *testing.T) {
	got := inertAttrs(map[string]any{"_FillValue": math.NaN(), "scale_factor": 2, "hdf5_scale_factor": 3, "note": "x"})
	want := map[string]any{"hdf5__FillValue": "NaN", "hdf5_hdf5_scale_factor": 2, "hdf5_scale_factor": 3, "note": "x"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for units, name := range map[any]string{"s": "units", "days": "hdf5_units", "s since 2020": "hdf5_units", 1: "hdf5_units"} {
		if got := inertAttrs(map[string]any{"units": units}); got[name] != units {
			t.Errorf("got %v, want %s", got, name)
		}
	}
}
