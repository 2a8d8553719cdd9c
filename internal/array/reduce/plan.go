package reduce

import (
	"slices"

	"runfs/internal/array"
)

// limits are the sizes of a reduction's parts. Only tests change them.
var limits = struct {
	tileResults     int64 // in one pass, unless one chunk has more
	groupedResults  int64 // in one pass that covers several groups, of which the reader may want only one
	mostTotalsBytes int64 // of one pass
	blockBytes      int64 // of one read, unless one chunk has more
	mostBlockBytes  int64
	stripResults    int64 // added to by one core at a time; their totals fit its cache
	skippedBytes    int64 // of other groups' entries, below which reading them is quicker than another read
	windowEntries   int64
	pieceElements   int64 // of a window or a table of pixels, for one core
}{64 << 10, 16 << 10, 96 << 20, 1 << 20, 64 << 20, 2 << 10, 32 << 10, 1 << 20, 64 << 10}

// A plan cuts a reduction into parts that suit the stored chunks. It depends on the array alone,
// and fixes the order in which each result meets its values, so all reads give the same bytes.
type plan struct {
	// tile is what one pass covers of each axis of a group's results. It is adjacent in C order.
	// Reduced axes are there with length 1.
	tile []int64
	// block is what one read covers of the entries, and of each axis of an entry.
	block        []int64
	groupsInPass int64
	// together is how many entries are read for any one of them.
	together int64
	chunks   array.Chunks
}

func (r *reduction) makePlan() plan {
	chunks, shape := array.ChunksOf(r.values), r.values.Shape()
	most := max(1, limits.mostTotalsBytes/r.bytesPerResult())
	p := plan{tile: smaller(chunks.Shape[1:], r.kept), chunks: chunks}
	makeAdjacent(p.tile, r.kept)
	grow(p.tile, r.kept, min(limits.tileResults, most))
	array.Shrink(p.tile, most)

	entryBytes := float64(boxes(chunks.Shape[1:], array.Whole(shape[1:]))) * float64(chunks.Bytes) / float64(chunks.Shape[0])
	p.together = max(chunks.Shape[0], int64(float64(limits.skippedBytes)/max(1, entryBytes)))

	switch results := max(1, array.Count(r.kept)); {
	case r.groups().of != nil && p.together > 1: // or each pass would decode every chunk
		p.groupsInPass = most / results
	case slices.Equal(p.tile, r.kept) && r.needs.spread:
		p.groupsInPass = min(limits.groupedResults, most) / results
	case slices.Equal(p.tile, r.kept):
		p.groupsInPass = min(limits.tileResults, most) / results
	}
	p.groupsInPass = max(1, p.groupsInPass)

	covered := slices.Clone(shape)
	for i, reduced := range r.reduced {
		if !reduced {
			covered[i+1] = p.tile[i]
		}
	}
	size := int64(r.values.DType().Size)
	p.block = smaller(chunks.Shape, covered)
	if r.isProfile() { // which finds a pixel's bin by its flat position
		pixels := r.binning.pixels.Places.Shape()
		makeAdjacent(p.block[len(shape)-len(pixels):], pixels)
	}
	array.Shrink(p.block, max(1, limits.mostBlockBytes/size))
	least := array.Count(p.block)
	grow(p.block, covered, limits.blockBytes/max(least*size, chunks.Bytes)*least)
	return p
}

// makeAdjacent widens a box in a shape until its elements are adjacent in C order.
func makeAdjacent(box, shape []int64) {
	if first := slices.IndexFunc(box, func(extent int64) bool { return extent > 1 }); first >= 0 {
		copy(box[first+1:], smaller(shape, shape)[first+1:])
	}
}

// smaller is the lesser extent on each axis, but at least 1.
func smaller(a, b []int64) []int64 {
	box := make([]int64, len(a))
	for i := range box {
		box[i] = max(1, min(a[i], b[i]))
	}
	return box
}

// grow multiplies the extents of a box in a shape, from the last axis on, up to so many elements.
func grow(box, shape []int64, most int64) {
	for i := len(box) - 1; i >= 0; i-- {
		box[i] = max(1, min(shape[i], box[i]*max(1, most/array.Count(box))))
		if box[i] < shape[i] {
			return
		}
	}
}

// boxAround is the box of a grid that holds an element of a shape.
func boxAround(position int64, box, shape []int64) array.Region {
	region := make(array.Region, len(shape))
	for i, extent := range slices.Backward(shape) {
		start := position % extent / box[i] * box[i]
		region[i] = array.Axis{Start: start, Step: 1, Count: min(box[i], extent-start)}
		position /= extent
	}
	return region
}

// boxes is how many boxes a grid has in a region.
func boxes(box []int64, within array.Region) int64 {
	n := int64(1)
	for i, axis := range within {
		n *= (axis.Count + box[i] - 1) / box[i]
	}
	return n
}

// nthBox is one of those, in C order.
func nthBox(n int64, box []int64, within array.Region) array.Region {
	region := make(array.Region, len(within))
	for i, axis := range slices.Backward(within) {
		along := (axis.Count + box[i] - 1) / box[i]
		offset := n % along * box[i]
		region[i] = array.Axis{Start: axis.Start + offset, Step: 1, Count: min(box[i], axis.Count-offset)}
		n /= along
	}
	return region
}
