package format

import (
	"cmp"

	"runfs/hdf/internal/filter"
)

// The kinds of object in a fractal heap, by the high bits of an ID's first byte.
const (
	managedObject = 0x00
	hugeObject    = 0x10
	tinyObject    = 0x20
)

const (
	checksummedBlocksFlag = 1 << 1
	longestShortTinyID    = 18
	maxFilteredBlock      = 16 << 20
)

// fractalHeap holds dense links, dense attributes or shared messages. Its managed objects lie
// in a table of blocks, width to a row, whose size doubles with each row after the second.
type fractalHeap struct {
	source      *Source
	addr        int64
	idSize      int
	checksummed bool
	pipeline    []filter.Filter
	hugeTree    int64

	width, firstSize       int64
	directRows             int
	offsetSize, lengthSize int // of those fields in an ID
	root                   Chunk
	rootRows               int // 0 if the root is a direct block
}

type indirectBlock struct{ children []Chunk }

type directBlock struct{ data []byte }

func (s *Source) fractalHeap(addr int64) (*fractalHeap, error) {
	return load(s, "fractal heap", place{addr: addr}, func() (*fractalHeap, int64, error) {
		c := s.fields(addr, 9, "FRHP")
		c.skip(3)
		size, pipelineSize := 22+12*s.lengthSize+3*s.OffsetSize, c.u16()
		if pipelineSize > 0 {
			size += s.lengthSize + 4 + pipelineSize
		}
		if c.err == nil {
			c = s.checkedFields(addr, int64(size), "FRHP")
		}
		h := &fractalHeap{source: s, addr: addr}
		h.parse(c)
		return h, int64(200 + 4*pipelineSize), c.err
	})
}

func (h *fractalHeap) parse(c *cursor) {
	c.version("a fractal heap", 0, 0)
	h.idSize = c.u16()
	filtered := c.u16() > 0
	h.checksummed = c.u8()&checksummedBlocksFlag != 0
	largestObject := c.u32()
	c.length()
	h.hugeTree = c.address()
	c.skip(9*c.lengthSize + c.offsetSize) // free space and statistics
	h.width, h.firstSize = int64(c.u16()), c.length()
	largestBlock, offsetBits := c.length(), c.u16()
	c.skip(2)
	h.root.Addr, h.rootRows = c.address(), c.u16()
	if filtered {
		h.root.Size, h.root.Mask = c.length(), uint32(c.u32())
		h.pipeline = parsePipeline(c)
	}
	c.require(isPowerOfTwo(h.width) && isPowerOfTwo(h.firstSize) && isPowerOfTwo(largestBlock) &&
		h.firstSize <= largestBlock && offsetBits <= 64 && h.firstRowBits()+h.rootRows <= 63,
		"its table of blocks has an impossible shape")
	h.directRows = log2(largestBlock) - log2(h.firstSize) + 2
	h.offsetSize = (offsetBits + 7) / 8
	h.lengthSize = min((log2(largestBlock)+7)/8, bytesFor(largestObject))
}

func (h *fractalHeap) firstRowBits() int { return log2(h.width) + log2(h.firstSize) }

// object returns the bytes that an ID names. They must not be changed.
func (h *fractalHeap) object(id []byte) ([]byte, error) {
	c := h.source.cursor(id)
	var data []byte
	var err error
	switch first := c.u8(); first & 0xf0 {
	case managedObject:
		if offset, size := c.number(h.offsetSize), c.number(h.lengthSize); c.err == nil {
			data, err = h.managed(offset, size)
		}
	case hugeObject:
		data, err = h.huge(c)
	case tinyObject:
		size := first & 0x0f
		if h.idSize > longestShortTinyID {
			size = size<<8 | c.u8()
		}
		data = c.bytes(int64(size) + 1)
	default:
		err = Damaged("an ID is of no known kind")
	}
	return data, h.source.At("fractal heap", h.addr, cmp.Or(c.err, err))
}

func (h *fractalHeap) managed(offset, size int64) ([]byte, error) {
	block, blockSize, start := h.root, h.firstSize, int64(0)
	for rows := h.rootRows; rows > 0; { // each step down has fewer rows
		row, rowStart := 0, int64(0)
		if firstRows := (offset - start) >> h.firstRowBits(); firstRows > 0 {
			row = log2(firstRows) + 1
			rowStart = 1 << (h.firstRowBits() + row - 1)
		}
		if row >= rows {
			return nil, Damaged("an object lies outside it")
		}
		table, err := h.indirectBlock(block.Addr, rows, start)
		if err != nil {
			return nil, err
		}
		blockSize = h.firstSize << max(row-1, 0)
		column := (offset - start - rowStart) / blockSize
		block, start = table.children[int64(row)*h.width+column], start+rowStart+column*blockSize
		rows = 0
		if row >= h.directRows {
			rows = log2(blockSize) - h.firstRowBits() + 1
		}
	}
	direct, err := h.directBlock(block, blockSize, start)
	if err != nil {
		return nil, err
	}
	c := h.source.cursor(direct.data)
	c.bytes(offset - start)
	data := c.bytes(size)
	return data, c.err
}

// checkBlockPrefix reads what follows the signature of either kind of block.
func (h *fractalHeap) checkBlockPrefix(c *cursor, start int64) {
	c.version("a fractal heap block", 0, 0)
	c.require(c.address() == h.addr && c.number(h.offsetSize) == start, "it belongs elsewhere")
}

func (h *fractalHeap) indirectBlock(addr int64, rows int, start int64) (*indirectBlock, error) {
	s := h.source
	// start and rows are packed without loss: start is a multiple of the first row's size.
	at := place{addr, h.addr, start>>h.firstRowBits()<<6 | int64(rows)}
	return load(s, "indirect block", at, func() (*indirectBlock, int64, error) {
		count, filtered := int64(rows)*h.width, int64(0)
		if h.pipeline != nil {
			filtered = int64(min(rows, h.directRows)) * h.width
		}
		size := int64(5+s.OffsetSize+h.offsetSize) + count*int64(s.OffsetSize) + filtered*int64(s.lengthSize+4)
		c := s.checkedFields(addr, size, "FHIB")
		h.checkBlockPrefix(c, start)
		if c.err != nil {
			return nil, 0, c.err
		}
		children := make([]Chunk, count)
		for i := range children {
			children[i].Addr = c.address()
			if int64(i) < filtered {
				children[i].Size, children[i].Mask = c.length(), uint32(c.u32())
			}
		}
		return &indirectBlock{children}, 24 * count, c.err
	})
}

func (h *fractalHeap) directBlock(block Chunk, size, start int64) (*directBlock, error) {
	return load(h.source, "direct block", place{block.Addr, h.addr, start}, func() (*directBlock, int64, error) {
		data, err := h.read(block, size)
		if err != nil {
			return nil, 0, err
		}
		c := h.source.cursor(data)
		c.signature("FHDB")
		h.checkBlockPrefix(c, start)
		if h.checksummed {
			if field := c.bytes(checksumSize); c.err == nil {
				want := [checksumSize]byte(field)
				clear(field)
				if !matches(data, want[:]) {
					c.fail(errChecksum)
				}
			}
		}
		return &directBlock{data}, size, c.err
	})
}

// read returns the size bytes of a block or huge object, with the heap's filters undone.
func (h *fractalHeap) read(stored Chunk, size int64) ([]byte, error) {
	if h.pipeline == nil {
		return h.source.read(stored.Addr, size)
	}
	packed, err := h.source.read(stored.Addr, stored.Size)
	if err != nil {
		return nil, err
	}
	if size > maxFilteredBlock {
		return nil, Unsupported("a filtered heap block of %d bytes, over the limit of %d", size, maxFilteredBlock)
	}
	data := make([]byte, size)
	if err := filter.Decode(h.pipeline, stored.Mask, packed, data); err != nil {
		return nil, FilterError(err)
	}
	return data, nil
}

// huge reads an object that is stored apart. A long ID says where; a short one is a key to a B-tree.
func (h *fractalHeap) huge(id *cursor) ([]byte, error) {
	s := h.source
	kind, placeSize := hugeRecords, s.OffsetSize+s.lengthSize
	if h.pipeline != nil {
		kind, placeSize = filteredHugeRecords, placeSize+4+s.lengthSize
	}
	c := id
	if h.idSize-1 < placeSize {
		key := id.number(min(h.idSize-1, 8))
		tree, err := s.btree2(h.hugeTree, kind, placeSize+s.lengthSize)
		if err != nil {
			return nil, err
		}
		record, err := tree.find(func(record []byte) int { return cmp.Compare(number(record[placeSize:][:s.lengthSize]), key) })
		if record == nil {
			return nil, cmp.Or(err, Damaged("it has no huge object %d", key))
		}
		c = s.cursor(record)
	}
	stored := Chunk{Addr: c.address(), Size: c.length()}
	size := stored.Size
	if h.pipeline != nil {
		stored.Mask, size = uint32(c.u32()), c.length()
	}
	if c.err != nil {
		return nil, c.err
	}
	return h.read(stored, size)
}
