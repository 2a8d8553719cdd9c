package format

import "runfs/hdf/internal/saturate"

type extensibleArrayHeader struct {
	entrySize     int
	inlineLen     int64 // entries in the index block
	leastBlockLen int64
	pageLen       int64
	offsetSize    int64 // of the field in which a block repeats its first entry's number
	tiers         int
	inlineTiers   int // those whose data blocks the index block lists
	length        int64
	indexAddr     int64
}

// extensibleArray indexes a dataset with one unlimited axis. The first entries are in its index
// block. The rest are in tiers of data blocks, each tier twice as large as the one before, by
// having larger blocks or more of them in turn. A super block lists a later tier's data blocks.
type extensibleArray struct {
	arrayReader
	*extensibleArrayHeader
	indexBlock, superBlock, dataBlock recent[arrayBlock]
}

// tier is one tier of data blocks.
type tier struct {
	first            int64 // its first entry
	blocks, blockLen int64
	addrs            []byte // of its blocks; nil if none was written
	bitmap           []byte // of their pages, if a super block has one
}

func (s *Source) extensibleArray(d *Dataset) (*pagedArray, error) {
	addr := d.Layout.Addr
	h, err := load(s, "extensible array", place{addr: addr}, func() (*extensibleArrayHeader, int64, error) {
		c := s.checkedFields(addr, int64(12+6*s.lengthSize+s.OffsetSize), "EAHD")
		h := parseExtensibleArrayHeader(c)
		return h, 80, c.err
	})
	if err != nil {
		return nil, err
	}
	a := &extensibleArray{arrayReader: arrayReader{source: s, addr: addr}, extensibleArrayHeader: h}
	a.entry, err = s.entryFormat(d, h.entrySize)
	return &pagedArray{arrayReader: &a.arrayReader, length: h.length, around: a.around}, err
}

func parseExtensibleArrayHeader(c *cursor) *extensibleArrayHeader {
	c.version("an extensible array", 0, 0)
	c.skip(1)
	h := &extensibleArrayHeader{entrySize: c.u8()}
	lengthBits := c.u8()
	h.inlineLen, h.leastBlockLen = int64(c.u8()), int64(c.u8())
	leastBlocks := int64(c.u8())
	h.pageLen = 1 << min(c.u8(), 62)
	c.skip(4 * c.lengthSize) // statistics
	h.length = c.length()
	c.length()
	if h.indexAddr = c.address(); h.indexAddr == Undefined {
		h.length = 0
	}
	h.offsetSize = int64(lengthBits+7) / 8
	h.tiers, h.inlineTiers = 1+lengthBits-log2(h.leastBlockLen), 2*log2(leastBlocks)
	c.require(isPowerOfTwo(h.leastBlockLen) && isPowerOfTwo(leastBlocks) && lengthBits <= 64 &&
		h.tiers >= max(h.inlineTiers, 1) && h.length <= 1<<min(lengthBits, 60), "it has an impossible shape")
	return h
}

// blocksBefore counts the data blocks of all earlier tiers.
func blocksBefore(tier int) int64 { return 1<<(tier/2) + 1<<((tier+1)/2) - 2 }

func (a *extensibleArray) around(i int64) (stretch, error) {
	addrSize := int64(a.source.OffsetSize)
	addrs := blocksBefore(a.inlineTiers) + int64(a.tiers-a.inlineTiers)
	index, err := a.block(&a.indexBlock, "EAIB", a.indexAddr, a.bytesOf(a.inlineLen)+addrs*addrSize)
	if err != nil {
		return stretch{}, err
	}
	if i < a.inlineLen {
		return stretch{0, a.inlineLen, index[:a.bytesOf(a.inlineLen)]}, nil
	}
	t, err := a.tier(log2((i-a.inlineLen)/a.leastBlockLen+1), index[a.bytesOf(a.inlineLen):])
	if t.addrs == nil {
		return stretch{first: t.first, count: t.blocks * t.blockLen}, err
	}
	block := (i - t.first) / t.blockLen
	part := stretch{first: t.first + block*t.blockLen, count: t.blockLen}
	addr := bound(t.addrs[block*addrSize:][:addrSize])
	switch {
	case addr == Undefined:
	case t.blockLen <= a.pageLen:
		if part.entries, err = a.block(&a.dataBlock, "EADB", addr, saturate.Add(a.offsetSize, a.bytesOf(t.blockLen))); err == nil {
			part.entries = part.entries[a.offsetSize:]
		}
	default:
		page := (i - part.first) / a.pageLen
		part.first, part.count = part.first+page*a.pageLen, a.pageLen
		if t.bitmap == nil || bitIsSet(t.bitmap, block*(t.blockLen/a.pageLen)+page) {
			part.entries, err = a.block(&a.dataBlock, "", a.pageAddr(addr, a.offsetSize, page, a.pageLen), a.bytesOf(a.pageLen))
		}
	}
	return part, err
}

// tier finds the blocks of tier n, given the addresses in the index block.
func (a *extensibleArray) tier(n int, indexAddrs []byte) (tier, error) {
	addrSize := int64(a.source.OffsetSize)
	t := tier{first: a.inlineLen + (1<<n-1)*a.leastBlockLen, blocks: 1 << (n / 2), blockLen: a.leastBlockLen << ((n + 1) / 2)}
	if n < a.inlineTiers {
		t.addrs = indexAddrs[blocksBefore(n)*addrSize:]
		return t, nil
	}
	addr := bound(indexAddrs[(blocksBefore(a.inlineTiers)+int64(n-a.inlineTiers))*addrSize:][:addrSize])
	if addr == Undefined {
		return t, nil
	}
	var bitmapSize int64
	if t.blockLen > a.pageLen {
		bitmapSize = t.blocks * saturate.CeilDiv(t.blockLen/a.pageLen, 8)
	}
	body, err := a.block(&a.superBlock, "EASB", addr, a.offsetSize+bitmapSize+t.blocks*addrSize)
	if err != nil {
		return t, err
	}
	t.addrs = body[a.offsetSize+bitmapSize:]
	if bitmapSize > 0 {
		t.bitmap = body[a.offsetSize:][:bitmapSize]
	}
	return t, nil
}
