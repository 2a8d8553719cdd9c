package format

import "runfs/hdf/internal/saturate"

// The classes of layout.
const (
	CompactLayout = iota
	ContiguousLayout
	ChunkedLayout
	VirtualLayout
)

// The kinds of chunk index.
const (
	btree1Index = iota
	singleIndex
	implicitIndex
	fixedArrayIndex
	extensibleArrayIndex
	btree2Index
)

// Flags of a chunked layout.
const (
	plainEdgesFlag     = 1 << 0
	filteredSingleFlag = 1 << 1
)

// Layout says where a dataset's elements are.
type Layout struct {
	Class int
	Addr  int64  // of the data, the chunk index, or the heap with the mappings
	Size  int64  // of compact or contiguous data
	Data  []byte // if compact

	ChunkShape []int64
	ChunkBytes int64 // before filters
	PlainEdges bool  // chunks that stick out of the extent skip all filters

	index     int
	single    Chunk // its size and mask, for a single chunk
	heapIndex int64
}

// Implicit reports whether all chunks are allocated, with no index.
func (l *Layout) Implicit() bool { return l.index == implicitIndex }

func parseLayout(c *cursor, d *Dataset) Layout {
	l := Layout{Addr: Undefined}
	dataSize := saturate.Mul(d.Space.Len(), int64(d.Type.Size))
	if version := c.version("a layout", 1, 5); version < 3 {
		l.parseOld(c, dataSize)
	} else {
		l.parseNew(c, version)
	}
	switch l.Class {
	case CompactLayout:
		l.Data = append([]byte(nil), c.bytes(l.Size)...)
		c.require(l.Size >= dataSize, "the data is smaller than the extent")
	case ContiguousLayout:
		c.require(l.Size >= dataSize || l.Addr == Undefined, "the data is smaller than the extent")
	case ChunkedLayout:
		l.checkChunkShape(c, d)
	}
	return l
}

func (l *Layout) parseOld(c *cursor, dataSize int64) {
	rank := c.u8()
	l.Class = c.u8()
	c.require(l.Class <= ChunkedLayout, "it is of no known class")
	c.skip(5)
	if l.Class != CompactLayout {
		l.Addr = c.address()
	}
	switch dims := readDims(c, rank, 4); l.Class {
	case CompactLayout:
		l.Size = c.u32()
	case ContiguousLayout:
		l.Size = dataSize // dims may have been cut to 32 bits
	default:
		l.ChunkShape = dims
	}
}

func (l *Layout) parseNew(c *cursor, version int) {
	switch l.Class = c.u8(); {
	case l.Class == CompactLayout:
		l.Size = int64(c.u16())
	case l.Class == ContiguousLayout:
		l.Addr, l.Size = c.address(), c.length()
	case l.Class == ChunkedLayout && version == 3:
		rank := c.u8()
		l.Addr = c.address()
		l.ChunkShape = readDims(c, rank, 4)
	case l.Class == ChunkedLayout:
		l.parseIndex(c)
	case l.Class == VirtualLayout && version > 3:
		l.Addr, l.heapIndex = c.address(), c.u32()
	default:
		c.require(false, "it is of no known class")
	}
}

func (l *Layout) parseIndex(c *cursor) {
	flags, rank := c.u8(), c.u8()
	l.PlainEdges = flags&plainEdgesFlag != 0
	l.ChunkShape = readDims(c, rank, c.u8())
	switch l.index = c.u8(); l.index { // the settings skipped here are in the index's own header too
	case singleIndex:
		if flags&filteredSingleFlag != 0 {
			l.single = Chunk{Size: c.length(), Mask: uint32(c.u32())}
		}
	case implicitIndex:
	case fixedArrayIndex:
		c.skip(1)
	case extensibleArrayIndex:
		c.skip(5)
	case btree2Index:
		c.skip(6)
	default:
		c.fail(Unsupported("a chunk index of kind %d", l.index))
	}
	l.Addr = c.address()
}

func readDims(c *cursor, rank, size int) []int64 {
	dims := make([]int64, rank)
	for i := range dims {
		dims[i] = c.number(size)
	}
	return dims
}

// checkChunkShape also drops the stored shape's last axis, which is the size of an element.
func (l *Layout) checkChunkShape(c *cursor, d *Dataset) {
	rank := len(d.Space.Shape)
	c.require(rank > 0 && len(l.ChunkShape) == rank+1, "chunks and extent differ in rank")
	if c.err != nil {
		return
	}
	l.ChunkBytes = saturate.Product(l.ChunkShape)
	c.require(l.ChunkShape[rank] == int64(d.Type.Size), "chunks and datatype differ in the size of an element")
	c.require(l.ChunkBytes > 0 && l.ChunkBytes < saturate.Max, "chunks have an impossible size")
	l.ChunkShape = l.ChunkShape[:rank]
}
