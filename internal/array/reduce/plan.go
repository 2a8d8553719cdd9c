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
}{64 << 10, 16 << 10, 96 << 20, 1 << 20, 64 << 20, 2 << 10}

// A plan cuts a reduction into parts that suit the stored chunks. It depends on the array alone,
// and fixes the order in which each result meets its values, so all reads give the same bytes.
type plan struct {
	// tile is what one pass covers of each axis of a group's results. It is adjacent in C order.
	// Reduced axes are there with length 1.
	tile []int64
	// block is what one read covers of the entries, and of each axis of an entry.
	block []int64
	// groupsInPass is over 1 only if a tile is all of a group.
	groupsInPass int64
	chunks       array.Chunks
}

func (r *reduction) makePlan() plan {
	chunks, shape := array.ChunksOf(r.values), r.values.Shape()
	most := max(1, limits.mostTotalsBytes/r.needs.bytesPerResult(r.values.DType()))
	p := plan{tile: smaller(chunks.Shape[1:], r.kept), chunks: chunks}
	if first := slices.IndexFunc(p.tile, func(extent int64) bool { return extent > 1 }); first >= 0 {
		copy(p.tile[first+1:], r.kept[first+1:])
	}
	grow(p.tile, r.kept, min(limits.tileResults, most))
	array.Shrink(p.tile, most)

	p.groupsInPass = 1
	if results := array.Count(r.kept); slices.Equal(p.tile, r.kept) {
		wanted := limits.tileResults / results
		if r.needs.spread {
			wanted = limits.groupedResults / results
		}
		if r.groups().interleaved { // or each pass would decode every chunk
			wanted = max(wanted, chunks.Shape[0])
		}
		p.groupsInPass = max(1, min(wanted, most/results))
	}

	covered := slices.Clone(shape)
	for i, reduced := range r.reduced {
		if !reduced {
			covered[i+1] = p.tile[i]
		}
	}
	size := int64(r.values.DType().Size)
	p.block = smaller(chunks.Shape, covered)
	array.Shrink(p.block, max(1, limits.mostBlockBytes/size))
	least := array.Count(p.block)
	grow(p.block, covered, limits.blockBytes/max(least*size, chunks.Bytes)*least)
	return p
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
