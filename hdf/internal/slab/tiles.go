package slab

import (
	"slices"

	"runfs/hdf/internal/saturate"
	"runfs/internal/stride"
)

// Request asks for Count elements of an Even selection, from index First on.
type Request struct {
	Selection    Product
	First, Count int64
}

// Tile is the share of a request that lies in one block of a regular grid.
// It and its slices, but for the Loops, are valid only during a visit.
type Tile struct {
	Position []int64
	// Moves lead from the tile's bytes to the request's.
	Moves []stride.Move
	// Enclosed says that the selection has no element in the tile but those requested.
	Enclosed bool
}

// interval is the indexes from lo up to hi, along one axis of a selection.
type interval struct{ lo, hi int64 }

// Tiling cuts a request along a grid.
type Tiling struct {
	Request
	shape       []int64 // of a tile
	elementSize int64
	strides     []int64      // between the selection's indexes on each axis
	boxes       [][]interval // at most two for each axis, which make up the request

	tile   Tile
	inTile []interval
	loops  []stride.Loop
}

// Tiles cuts a request, which must not be empty, into tiles of a shape.
func (r Request) Tiles(shape []int64, elementSize int64) *Tiling {
	rank := len(shape)
	t := &Tiling{Request: r, shape: shape, elementSize: elementSize, strides: make([]int64, rank), inTile: make([]interval, rank)}
	t.tile.Position = make([]int64, rank)
	stride := int64(1)
	for k, a := range slices.Backward(r.Selection) {
		t.strides[k] = stride
		stride *= a.Len
	}
	for at, end := r.First, r.First+r.Count; at < end; {
		at += t.addBox(at, end-at)
	}
	return t
}

// addBox adds the largest box that starts at an index and has at most limit elements, and counts them.
func (t *Tiling) addBox(index, limit int64) (count int64) {
	box := make([]interval, len(t.shape))
	for k, a := range t.Selection {
		stride := t.strides[k]
		i := index / stride % a.Len
		switch {
		case count > 0:
			box[k] = interval{0, a.Len}
		case index%stride == 0 && stride <= limit:
			n := min(limit/stride, a.Len-i)
			box[k], count = interval{i, i + n}, n*stride
		default:
			box[k] = interval{i, i + 1}
		}
	}
	t.boxes = append(t.boxes, box)
	return count
}

// Estimate is about how many tiles there are.
func (t *Tiling) Estimate() int64 {
	var most int64
	for _, box := range t.boxes {
		n := int64(1)
		for k, a := range t.Selection {
			n *= min(box[k].hi-box[k].lo, a.at(box[k].hi-1)/t.shape[k]-a.at(box[k].lo)/t.shape[k]+1)
		}
		most = max(most, n)
	}
	return most
}

// Visit visits once each tile that holds a requested element, until visit fails.
func (t *Tiling) Visit(visit func(*Tile) error) error {
	for box := range t.boxes {
		if err := t.visitAxis(box, 0, visit); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tiling) visitAxis(box, k int, visit func(*Tile) error) error {
	if k == len(t.shape) {
		if !t.plan(box) {
			return nil
		}
		return visit(&t.tile)
	}
	a, size := t.Selection[k], t.shape[k]
	for i := t.boxes[box][k].lo; i < t.boxes[box][k].hi; i = t.inTile[k].hi {
		position := a.at(i) / size
		t.tile.Position[k] = position
		t.inTile[k] = interval{a.Below(position * size), a.Below(saturate.Add(position*size, size))}
		if err := t.visitAxis(box, k+1, visit); err != nil {
			return err
		}
	}
	return nil
}

// plan completes the tile, unless it was visited for a box before this one.
func (t *Tiling) plan(box int) bool {
	t.tile.Moves = t.tile.Moves[:0]
	for i, other := range t.boxes {
		if !t.meets(other) {
			continue
		}
		if i < box {
			return false
		}
		t.tile.Moves = append(t.tile.Moves, t.move(other))
	}
	var first, last int64
	for k, in := range t.inTile {
		first, last = first+in.lo*t.strides[k], last+(in.hi-1)*t.strides[k]
	}
	t.tile.Enclosed = first >= t.First && last < t.First+t.Count
	return true
}

func (t *Tiling) meets(box []interval) bool {
	for k, in := range t.inTile {
		if box[k].hi <= in.lo || in.hi <= box[k].lo {
			return false
		}
	}
	return true
}

// move covers the part of a box in the tile, with the longest runs and fewest loops.
func (t *Tiling) move(box []interval) stride.Move {
	m := stride.Move{Dst: -t.First * t.elementSize, Run: t.elementSize}
	loops, tileStride := t.loops[:0], t.elementSize
	for k, a := range slices.Backward(t.Selection) {
		lo, hi := max(box[k].lo, t.inTile[k].lo), min(box[k].hi, t.inTile[k].hi)
		loop := stride.Loop{N: hi - lo, Src: a.Stride * tileStride, Dst: t.strides[k] * t.elementSize}
		m.Src += (a.at(lo) - t.tile.Position[k]*t.shape[k]) * tileStride
		m.Dst += lo * loop.Dst
		tileStride *= t.shape[k]
		switch last := len(loops) - 1; {
		case loop.N == 1:
		case last < 0 && loop.Src == m.Run && loop.Dst == m.Run:
			m.Run *= loop.N
		case last >= 0 && loop.Src == loops[last].N*loops[last].Src && loop.Dst == loops[last].N*loops[last].Dst:
			loops[last].N *= loop.N
		default:
			loops = append(loops, loop)
		}
	}
	t.loops = loops
	if len(loops) > 0 {
		m.Loops = slices.Clone(loops)
		slices.Reverse(m.Loops)
	}
	return m
}
