package format

import (
	"slices"

	"runfs/hdf/internal/saturate"
)

// chunkArray holds chunks by number.
type chunkArray interface {
	get(i int64) (Chunk, error)
	walk(visit func(i int64, chunk Chunk) error) error
}

// linearIndex numbers the chunks of the largest extent in C order, but with an unlimited axis first.
type linearIndex struct {
	array chunkArray
	order []int // the axes, slowest first
	grid  []int64
}

func (s *Source) linearIndex(d *Dataset) (*linearIndex, error) {
	x := &linearIndex{grid: chunksIn(d.Space.MaxShape, d.Layout.ChunkShape)}
	count, unlimited := int64(1), 0
	for axis, n := range x.grid {
		if n == Unlimited {
			x.order = slices.Insert(x.order, 0, axis)
			unlimited++
		} else {
			x.order = append(x.order, axis)
			count = saturate.Mul(count, n)
		}
	}
	if extensible := d.Layout.index == extensibleArrayIndex; count == saturate.Max || unlimited > 1 || extensible != (unlimited == 1) {
		return nil, Damaged("the chunk index does not suit the dataset's largest extent")
	}
	var err error
	switch d.Layout.index {
	case fixedArrayIndex:
		x.array, err = s.fixedArray(d, count)
	case extensibleArrayIndex:
		x.array, err = s.extensibleArray(d)
	default:
		x.array, err = s.chunkRow(d, count)
	}
	return x, err
}

func (x *linearIndex) find(position []int64) (Chunk, error) {
	i := position[x.order[0]]
	for _, axis := range x.order[1:] {
		i = saturate.Add(saturate.Mul(i, x.grid[axis]), position[axis])
	}
	return x.array.get(i)
}

func (x *linearIndex) walk(visit func([]int64, Chunk) error) error {
	position := make([]int64, len(x.grid))
	return x.array.walk(func(i int64, chunk Chunk) error {
		for _, axis := range slices.Backward(x.order[1:]) {
			i, position[axis] = i/x.grid[axis], i%x.grid[axis]
		}
		position[x.order[0]] = i
		return visit(position, chunk)
	})
}

// chunkRow is a single chunk, or the implicit index: chunks of one size, one after another.
type chunkRow struct {
	first Chunk
	count int64
}

func (s *Source) chunkRow(d *Dataset, count int64) (chunkRow, error) {
	l := &d.Layout
	row := chunkRow{Chunk{Addr: l.Addr, Size: l.ChunkBytes}, count}
	switch {
	case l.index == singleIndex && count != 1:
		return row, Damaged("the dataset has several chunks, but an index for one")
	case l.index == singleIndex && l.single.Size > 0:
		row.first.Size, row.first.Mask = l.single.Size, l.single.Mask
	case d.Pipeline != nil:
		return row, Damaged("the dataset has filters, but its index has no sizes")
	}
	return row, s.At("chunks", l.Addr, s.Check(l.Addr, saturate.Mul(count, row.first.Size)))
}

func (r chunkRow) get(i int64) (Chunk, error) {
	chunk := r.first
	chunk.Addr += i * chunk.Size
	return chunk, nil
}

func (r chunkRow) walk(visit func(int64, Chunk) error) error {
	for i, chunk := int64(0), r.first; i < r.count; i, chunk.Addr = i+1, chunk.Addr+chunk.Size {
		if err := visit(i, chunk); err != nil {
			return err
		}
	}
	return nil
}
