package format

import "runfs/hdf/internal/saturate"

// arrayBlock is any block or page of a fixed or extensible array, less its prefix and checksum.
type arrayBlock struct{ body []byte }

// arrayReader loads the blocks of a fixed or extensible array.
type arrayReader struct {
	source *Source
	addr   int64 // of the array's header
	entry  entryFormat
	// loaded counts the bytes of blocks, but not of one that is used twice in a row.
	loaded int64
}

// prefixSize covers a block's signature, version, client and header address.
func (a *arrayReader) prefixSize() int64 { return int64(6 + a.source.OffsetSize) }

// block loads size bytes that follow a prefix or, with no signature, a page.
func (a *arrayReader) block(slot *recent[arrayBlock], signature string, addr, size int64) ([]byte, error) {
	const what = "chunk index block"
	s, at := a.source, place{addr, a.addr, size}
	if slot.at != at {
		a.loaded += size
	}
	block, err := slot.load(s, what, at, func() (*arrayBlock, int64, error) {
		if signature == "" {
			c := s.checkedFields(addr, size, "")
			return &arrayBlock{c.rest}, size, c.err
		}
		c := s.checkedFields(addr, saturate.Add(a.prefixSize(), size), signature)
		c.version("a chunk index block", 0, 0)
		c.skip(1)
		c.require(c.address() == a.addr, "it belongs to another index")
		return &arrayBlock{c.rest}, size, c.err
	})
	if err != nil {
		return nil, err
	}
	return block.body, nil
}

// pageAddr locates a page among those, each with a checksum, that follow a block of some size.
func (a *arrayReader) pageAddr(blockAddr, blockSize, page, pageLen int64) int64 {
	first := saturate.Add(blockAddr, saturate.Add(a.prefixSize()+checksumSize, blockSize))
	return saturate.Add(first, saturate.Mul(page, saturate.Add(a.bytesOf(pageLen), checksumSize)))
}

func (a *arrayReader) bytesOf(entries int64) int64 { return saturate.Mul(entries, int64(a.entry.size)) }

// stretch is consecutive entries of an array. It has none if they were never written.
type stretch struct {
	first, count int64
	entries      []byte
}

// pagedArray gives access to a fixed or extensible array through the stretch around an entry.
type pagedArray struct {
	*arrayReader
	length int64
	around func(i int64) (stretch, error)
	last   stretch
}

func (p *pagedArray) get(i int64) (chunk Chunk, err error) {
	if i >= p.length {
		return noChunk, nil
	}
	if i < p.last.first || i-p.last.first >= p.last.count {
		if p.last, err = p.around(i); err != nil {
			p.last = stretch{}
		}
	}
	if p.last.entries == nil {
		return noChunk, err
	}
	return p.entry.parse(p.last.entries[p.bytesOf(i-p.last.first):]), nil
}

func (p *pagedArray) walk(visit func(int64, Chunk) error) error {
	left := p.source.allowance()
	for i := int64(0); i < p.length; {
		p.loaded = 0
		part, err := p.around(i)
		if err != nil {
			return err
		}
		if err := left.spend(max(p.loaded, int64(len(part.entries)))); err != nil {
			return p.source.At("chunk index", p.addr, err)
		}
		entries := part.entries[:min(int64(len(part.entries)), p.bytesOf(p.length-part.first))]
		if err := p.entry.visitAll(entries, part.first, visit); err != nil {
			return err
		}
		i = saturate.Add(part.first, part.count)
	}
	return nil
}

func bitIsSet(bitmap []byte, i int64) bool { return bitmap[i/8]&(0x80>>(i%8)) != 0 }
