package bp

import (
	"cmp"
	"slices"
)

// Slab selects Count positions of one axis.
type Slab struct{ Start, Step, Count int64 }

// below is how many of them lie before a position.
func (s Slab) below(position int64) int64 {
	if position <= s.Start {
		return 0
	}
	return min(s.Count, (position-s.Start-1)/s.Step+1)
}

// selection is a slab for each axis. Its elements are counted in C order.
type selection []Slab

func (s selection) len() int64 {
	n := int64(1)
	for _, slab := range s {
		n *= slab.Count
	}
	return n
}

// whole is the part that has all of the selection. A part is a range of each slab's own count.
func (s selection) whole() []edge {
	part := make([]edge, len(s))
	for axis, slab := range s {
		part[axis].to = slab.Count
	}
	return part
}

// first is the number of a part's first element.
func (s selection) first(part []edge) (element int64) {
	for axis, slab := range s {
		element = element*slab.Count + part[axis].from
	}
	return element
}

// eachPart cuts a range of elements into parts, at most two for each axis, until visit returns false.
func (s selection) eachPart(first, end int64, visit func(part []edge) bool) {
	for part := s.whole(); first < end; {
		stride, taken := s.len(), int64(0)
		for axis, slab := range s {
			stride /= slab.Count
			at := first / stride % slab.Count
			switch {
			case taken > 0:
				part[axis] = edge{0, slab.Count}
			case first%stride == 0 && stride <= end-first:
				part[axis] = edge{at, min(slab.Count, at+(end-first)/stride)}
				taken = (part[axis].to - at) * stride
			default:
				part[axis] = edge{at, at + 1}
			}
		}
		first += taken
		if !visit(part) {
			return
		}
	}
}

// clip sets common to the share of a part that lies in a box, and reports whether there is any.
func (s selection) clip(common, part, box []edge) bool {
	for axis, slab := range s {
		common[axis] = edge{max(part[axis].from, slab.below(box[axis].from)), min(part[axis].to, slab.below(box[axis].to))}
		if common[axis].from >= common[axis].to {
			return false
		}
	}
	return true
}

const blocksInLeaf = 8

// blockTree finds the blocks under a read without looking at all. Node n has a range of order, and
// the box around those blocks. Nodes 2n+1 and 2n+2 have its halves.
type blockTree struct {
	order  []int32
	bounds []edge
}

func (a *Array) plant() {
	nodes := 1
	for n := a.Blocks(); n > blocksInLeaf; n = (n + 1) / 2 {
		nodes = 2*nodes + 1
	}
	a.tree = blockTree{make([]int32, a.Blocks()), make([]edge, nodes*len(a.Shape))}
	for i := range a.tree.order {
		a.tree.order[i] = int32(i)
	}
	if a.Blocks() > 0 {
		a.split(0, a.tree.order)
	}
}

func (a *Array) bounds(node int) []edge { return a.tree.bounds[node*len(a.Shape):][:len(a.Shape)] }

// split halves blocks along the axis that has room for the most of them.
func (a *Array) split(node int, blocks []int32) {
	bounds, lengths := a.bounds(node), make([]float64, len(a.Shape))
	copy(bounds, a.box(int(blocks[0])))
	for _, block := range blocks {
		for axis, e := range a.box(int(block)) {
			bounds[axis] = edge{min(bounds[axis].from, e.from), max(bounds[axis].to, e.to)}
			lengths[axis] += float64(e.to - e.from)
		}
	}
	for axis, e := range bounds {
		lengths[axis] /= float64(e.to - e.from)
	}
	if len(blocks) > blocksInLeaf {
		cut := slices.Index(lengths, slices.Min(lengths))
		slices.SortFunc(blocks, func(x, y int32) int { return cmp.Compare(a.box(int(x))[cut].from, a.box(int(y))[cut].from) })
		a.split(2*node+1, blocks[:len(blocks)/2])
		a.split(2*node+2, blocks[len(blocks)/2:])
	}
}

// search goes through the blocks that a selection meets.
type search struct {
	*Array
	selection
	common []edge
	looked int64 // at so many nodes
}

func (a *Array) search(slabs []Slab) *search {
	if slabs == nil {
		for _, length := range a.Shape {
			slabs = append(slabs, Slab{Step: 1, Count: length})
		}
	}
	return &search{Array: a, selection: slabs, common: make([]edge, len(slabs))}
}

// each visits the blocks that have a share of a part, in no order. That share is valid only during the visit.
func (s *search) each(part []edge, visit func(block int, share []edge)) {
	s.descend(0, s.tree.order, part, visit)
}

func (s *search) descend(node int, blocks []int32, part []edge, visit func(block int, share []edge)) {
	s.looked++
	switch {
	case !s.clip(s.common, part, s.bounds(node)):
	case len(blocks) > blocksInLeaf:
		s.descend(2*node+1, blocks[:len(blocks)/2], part, visit)
		s.descend(2*node+2, blocks[len(blocks)/2:], part, visit)
	default:
		for _, block := range blocks {
			if s.clip(s.common, part, s.box(int(block))) {
				visit(int(block), s.common)
			}
		}
	}
}
