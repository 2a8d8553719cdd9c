package format

import (
	"slices"

	"runfs/hdf/internal/saturate"
)

// Chunk is a stored chunk, or another block that may have been filtered.
type Chunk struct {
	Addr int64 // Undefined if it is not allocated
	Size int64
	Mask uint32 // a bit for each filter that was skipped
}

var noChunk = Chunk{Addr: Undefined}

// chunkIndex locates chunks by their position in the grid of chunks.
type chunkIndex interface {
	find(position []int64) (Chunk, error)
	// walk visits the allocated chunks. position is valid only during the call.
	walk(visit func(position []int64, chunk Chunk) error) error
}

// ChunkIndex searches a dataset's index for one goroutine. It is cheap to make, and
// remembers the nodes that it used last.
type ChunkIndex struct {
	index chunkIndex // nil if no chunk is allocated
	Grid  []int64    // how many chunks the extent has along each axis
}

// ChunkIndex opens the index of a chunked dataset.
func (s *Source) ChunkIndex(d *Dataset) (*ChunkIndex, error) {
	x := &ChunkIndex{Grid: chunksIn(d.Space.Shape, d.Layout.ChunkShape)}
	var err error
	switch {
	case d.Layout.Addr == Undefined || d.Space.Len() == 0:
	case d.Layout.index == btree1Index:
		x.index = s.chunkBtree1(d)
	case d.Layout.index == btree2Index:
		x.index, err = s.chunkBtree2(d)
	default:
		x.index, err = s.linearIndex(d)
	}
	return x, err
}

// Find returns the chunk at a position within Grid.
func (x *ChunkIndex) Find(position []int64) (Chunk, error) {
	if x.index == nil {
		return noChunk, nil
	}
	return x.index.find(position)
}

// Walk visits the allocated chunks within Grid until visit returns false.
func (x *ChunkIndex) Walk(visit func(position []int64, chunk Chunk) bool) error {
	if x.index == nil {
		return nil
	}
	return ignoreStop(x.index.walk(func(position []int64, chunk Chunk) error {
		for axis, at := range position {
			if at >= x.Grid[axis] {
				return nil
			}
		}
		if !visit(position, chunk) {
			return errStop
		}
		return nil
	}))
}

func chunksIn(shape, chunkShape []int64) []int64 {
	grid := slices.Clone(shape)
	for axis, n := range shape {
		if n != Unlimited {
			grid[axis] = saturate.CeilDiv(n, chunkShape[axis])
		}
	}
	return grid
}

// entryFormat describes how arrays and version 2 B-trees record a chunk: an address and,
// with filters, a size of whatever width is left and a mask.
type entryFormat struct {
	size, offsetSize int
	chunkBytes       int64
}

func (s *Source) entryFormat(d *Dataset, size int) (entryFormat, error) {
	sizeSize := size - s.OffsetSize - 4
	if filtered := d.Pipeline != nil; filtered && sizeSize < 1 || !filtered && size != s.OffsetSize {
		return entryFormat{}, Damaged("the entries of the chunk index do not suit the dataset's filters")
	}
	return entryFormat{size, s.OffsetSize, d.Layout.ChunkBytes}, nil
}

func (f entryFormat) parse(entry []byte) Chunk {
	addr := bound(entry[:f.offsetSize])
	if f.size == f.offsetSize {
		return Chunk{Addr: addr, Size: f.chunkBytes}
	}
	return Chunk{addr, number(entry[f.offsetSize : f.size-4]), uint32(number(entry[f.size-4 : f.size]))}
}

// visitAll visits the allocated chunks of consecutive entries, the first of which has number first.
func (f entryFormat) visitAll(entries []byte, first int64, visit func(int64, Chunk) error) error {
	for i := first; len(entries) >= f.size; i, entries = i+1, entries[f.size:] {
		if chunk := f.parse(entries); chunk.Addr != Undefined {
			if err := visit(i, chunk); err != nil {
				return err
			}
		}
	}
	return nil
}

// ascending checks that a B-tree gives positions in order, which it would not with shared nodes.
type ascending struct{ last []int64 }

func (a *ascending) next(position []int64) error {
	if a.last != nil && slices.Compare(a.last, position) >= 0 {
		return Damaged("the chunk index is out of order")
	}
	a.last = append(a.last[:0], position...)
	return nil
}
