package blosc2

import (
	"encoding/binary"
	"fmt"
	"math"

	"runfs/internal/codec/fault"
)

const (
	maxRank = 16
	// Blocks at the edges are padded, by up to a factor of two along each axis. The blocks that must
	// be decoded may hold this many times the array and a MiB.
	maxPadding = 64
)

type vector [maxRank]int

// An array is cut into chunks, and each chunk into blocks, both in C order and padded at the edges.
type array struct {
	rank                          int
	shape, chunkShape, blockShape vector
	blockSize                     int // in bytes
}

// readArrayLayer reads a MessagePack list that starts with the version, the rank and the three shapes.
func (f *Frame) readArrayLayer(layer []byte) error {
	if len(layer) < 3 {
		return fault.ErrTruncated
	}
	version, rank := layer[1], int(layer[2])
	if version != 0 || rank > maxRank {
		return fmt.Errorf("version %d of an array with %d axes: %w", version, rank, fault.ErrUnsupported)
	}
	shapeAt := 4
	chunkAt := shapeAt + 9*rank + 1
	blockAt := chunkAt + 5*rank + 1
	if len(layer) < blockAt+5*rank {
		return fault.ErrTruncated
	}
	// Products are floats, which cannot overflow, and are exact for all sizes that pass.
	element := float64(f.elementSize)
	size, chunkSize, blockSize, padded, chunks := element, element, element, element, 1.0
	a, be := &f.array, binary.BigEndian
	for axis := range rank {
		n := be.Uint64(layer[shapeAt+9*axis+1:])
		chunk, block := be.Uint32(layer[chunkAt+5*axis+1:]), be.Uint32(layer[blockAt+5*axis+1:])
		if min(n, uint64(chunk), uint64(block)) == 0 || max(n, uint64(chunk), uint64(block)) > math.MaxInt32 {
			return fmt.Errorf("an axis of %d in chunks of %d and blocks of %d", n, chunk, block)
		}
		a.shape[axis], a.chunkShape[axis], a.blockShape[axis] = int(n), int(chunk), int(block)
		perChunk := tiles(int(chunk), int(block))
		size *= float64(n)
		blockSize *= float64(block)
		chunkSize *= float64(perChunk) * float64(block)
		chunks *= float64(tiles(int(n), int(chunk)))
		padded *= float64(int(n)/int(chunk)*perChunk+tiles(int(n)%int(chunk), int(block))) * float64(block)
	}
	switch {
	case chunkSize != float64(f.chunkSize) || chunks != float64(f.index.size/indexEntrySize):
		return fmt.Errorf("the array needs %.0f chunks of %.0f bytes, but the frame has %d of %d",
			chunks, chunkSize, f.index.size/indexEntrySize, f.chunkSize)
	case padded > maxPadding*(size+1<<20):
		return fmt.Errorf("claims %.0f bytes of blocks for an array of %.0f", padded, size)
	}
	a.rank, a.blockSize, f.size = rank, int(blockSize), uint64(size)
	return nil
}

// tiles is how many of that size cover the length.
func tiles(length, size int) int { return (length + size - 1) / size }

// advance moves at to the next tile in C order, and reports whether there is one before end.
func advance(at, step, end *vector, rank int) bool {
	for axis := rank - 1; axis >= 0; axis-- {
		if at[axis] += step[axis]; at[axis] < end[axis] {
			return true
		}
		at[axis] = 0
	}
	return false
}

func (f *Frame) decodeArray(dst, index []byte, s space) error {
	a := &f.array
	var origin vector
	for more := true; more; more = advance(&origin, &a.chunkShape, &a.shape, a.rank) {
		c, err := f.chunkAt(index, f.chunkSize)
		if err != nil {
			return err
		}
		if c.hasBlocks() && c.blockSize != a.blockSize {
			return fmt.Errorf("the array has blocks of %d bytes, but its chunk has blocks of %d", a.blockSize, c.blockSize)
		}
		if err := f.decodeTile(dst, &c, &origin, s); err != nil {
			return err
		}
		index = index[indexEntrySize:]
	}
	return nil
}

// decodeTile puts the chunk that starts at origin into the array. Blocks of mere padding are not read.
func (f *Frame) decodeTile(dst []byte, c *chunk, origin *vector, s space) error {
	a := &f.array
	var at, end vector // within the chunk
	for axis := range a.rank {
		end[axis] = min(a.chunkShape[axis], a.shape[axis]-origin[axis])
	}
	block := s.keep(a.blockSize)
	first := block
	for more := true; more; more = advance(&at, &a.blockShape, &end, a.rank) {
		var extent vector
		number, start := 0, 0
		for axis := range a.rank {
			number = number*tiles(a.chunkShape[axis], a.blockShape[axis]) + at[axis]/a.blockShape[axis]
			start = start*a.shape[axis] + origin[axis] + at[axis]
			extent[axis] = min(a.blockShape[axis], end[axis]-at[axis])
		}
		if err := c.decodeBlock(block, number*a.blockSize, first, s); err != nil {
			return err
		}
		a.place(dst[start*f.elementSize:], block, &extent, 0, len(dst))
		if number == 0 && c.filters.deltaSize > 0 {
			block = s.keep(a.blockSize)
		}
	}
	return nil
}

// place copies a corner of block to dst. Both have the axes from axis on, and dst is part of an array of size bytes.
func (a *array) place(dst, block []byte, extent *vector, axis, size int) {
	step, blockStep := size/a.shape[axis], len(block)/a.blockShape[axis]
	switch axis {
	case a.rank - 1:
		copy(dst, block[:extent[axis]*step])
	case a.rank - 2: // spares each row the divisions above
		width := step / a.shape[axis+1] * extent[axis+1]
		for i := range extent[axis] {
			copy(dst[i*step:], block[i*blockStep:][:width])
		}
	default:
		for i := range extent[axis] {
			a.place(dst[i*step:], block[i*blockStep:][:blockStep], extent, axis+1, step)
		}
	}
}
