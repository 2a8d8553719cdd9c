package format

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/array"
)

const (
	// zarrChunkBytes is large enough to hide the cost of a Dask task, and small enough
	// that reading one frame, for which Zarr loads a whole chunk, stays quick.
	zarrChunkBytes = 32 << 20

	// An array that may grow has chunks of so many entries, or of the least bytes if that is
	// more. They are smaller than zarrChunkBytes, since a short array is padded to one.
	growingChunkEntries      = 1024
	leastKeyChunkBytes       = 64 << 10 // a run has thousands of short keys
	leastUnboundedChunkBytes = 4 << 20
)

var variableDocuments = []string{".zarray", ".zattrs"}

// ZarrVariable is the folder of one array in a group.
type ZarrVariable struct {
	name       string
	array      array.Array
	dimensions []string
	chunks     []int64
	attrs      map[string]any
}

// chunksOf is (1, ..., 1, k, whole axes), so that every chunk is one range of the array. If that may
// grow, k does not depend on its length: a reader that has the old metadata must still find its values.
func (spec ZarrSpec) chunksOf(a array.Array) []int64 {
	shape, elementBytes := a.Shape(), int64(max(a.DType().Size, 1))
	chunks := make([]int64, len(shape))
	room := max(1, zarrChunkBytes/elementBytes)
	for axis, extent := range slices.Backward(shape) {
		if axis == 0 && (spec.TrainIDs != nil || spec.Unbounded) {
			leastBytes := int64(leastKeyChunkBytes)
			if spec.Unbounded {
				leastBytes = leastUnboundedChunkBytes
			}
			chunks[0] = min(room, max(growingChunkEntries, leastBytes/elementBytes/array.Count(chunks[1:])))
			break
		}
		extent = max(extent, 1)
		// Equal parts keep the padding of the last one small.
		chunks[axis] = ceilDiv(extent, ceilDiv(extent, room))
		room = max(1, room/extent)
	}
	return chunks
}

// grid is the number of chunks along each axis.
func (v *ZarrVariable) grid() []int64 {
	grid := make([]int64, len(v.chunks))
	for axis, extent := range v.array.Shape() {
		grid[axis] = ceilDiv(extent, v.chunks[axis])
	}
	return grid
}

// Len is the number of files in the folder.
func (v *ZarrVariable) Len() int64 { return int64(len(variableDocuments)) + array.Count(v.grid()) }

// Name is the name of file i.
func (v *ZarrVariable) Name(i int64) string {
	if i < int64(len(variableDocuments)) {
		return variableDocuments[i]
	}
	if len(v.chunks) == 0 {
		return "0"
	}
	index := appendIndex(nil, v.grid(), i-int64(len(variableDocuments)))
	return strings.ReplaceAll(string(index[1:]), "_", ".")
}

// File is the file of that name: metadata, or a chunk.
func (v *ZarrVariable) File(name string) (Content, bool) {
	if slices.Contains(variableDocuments, name) {
		return zarrDocument(v.document(name)), true
	}
	if len(v.chunks) == 0 && name == "0" {
		return Raw(v.array), true
	}
	parts, grid := strings.Split(name, "."), v.grid()
	if len(parts) != len(grid) {
		return nil, false
	}
	first, count := int64(0), int64(1)
	for axis, extent := range v.array.Shape() {
		i, err := strconv.ParseInt(parts[axis], 10, 64)
		if err != nil || i < 0 || i >= grid[axis] || strconv.FormatInt(i, 10) != parts[axis] {
			return nil, false
		}
		start := i * v.chunks[axis]
		first, count = first*extent+start, count*min(v.chunks[axis], extent-start)
	}
	padBytes := (array.Count(v.chunks) - count) * int64(v.array.DType().Size)
	return &framed{array: v.array, first: first, count: count, padBytes: padBytes}, true
}

func (v *ZarrVariable) document(name string) any {
	if name == ".zattrs" {
		attrs := map[string]any{dimensionsAttr: v.dimensions}
		maps.Copy(attrs, v.attrs)
		return attrs
	}
	return object{
		{"chunks", v.chunks},
		{"compressor", nil},
		{"dtype", v.array.DType().String()},
		{"fill_value", nil}, // xarray would turn values that equal it into NaN
		{"filters", nil},
		{"order", "C"},
		{"shape", append([]int64{}, v.array.Shape()...)},
		{"zarr_format", 2},
	}
}
