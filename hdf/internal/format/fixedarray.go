package format

import "runfs/hdf/internal/saturate"

type fixedArrayHeader struct {
	entrySize                  int
	pageLen, length, blockAddr int64
}

// fixedArray indexes a dataset with no unlimited axis. Its one block holds the entries or,
// if they exceed a page, a bitmap of the pages that were written.
type fixedArray struct {
	arrayReader
	*fixedArrayHeader
	dataBlock, page recent[arrayBlock]
}

func (s *Source) fixedArray(d *Dataset, chunks int64) (*pagedArray, error) {
	const what = "fixed array"
	addr := d.Layout.Addr
	h, err := load(s, what, place{addr: addr}, func() (*fixedArrayHeader, int64, error) {
		c := s.checkedFields(addr, int64(8+s.lengthSize+s.OffsetSize), "FAHD")
		c.version("a fixed array", 0, 0)
		c.skip(1)
		h := &fixedArrayHeader{entrySize: c.u8(), pageLen: 1 << min(c.u8(), 62), length: c.length(), blockAddr: c.address()}
		return h, 32, c.err
	})
	if err != nil {
		return nil, err
	}
	if h.length != chunks {
		return nil, s.At(what, addr, Damaged("it has %d entries for %d chunks", h.length, chunks))
	}
	a := &fixedArray{arrayReader: arrayReader{source: s, addr: addr}, fixedArrayHeader: h}
	a.entry, err = s.entryFormat(d, h.entrySize)
	return &pagedArray{arrayReader: &a.arrayReader, length: h.length, around: a.around}, err
}

func (a *fixedArray) around(i int64) (part stretch, err error) {
	part.count = a.length
	if a.blockAddr == Undefined {
		return part, nil
	}
	if a.length <= a.pageLen {
		part.entries, err = a.block(&a.dataBlock, "FADB", a.blockAddr, a.bytesOf(a.length))
		return part, err
	}
	bitmapSize := saturate.CeilDiv(saturate.CeilDiv(a.length, a.pageLen), 8)
	bitmap, err := a.block(&a.dataBlock, "FADB", a.blockAddr, bitmapSize)
	page := i / a.pageLen
	part.first = page * a.pageLen
	part.count = min(a.pageLen, a.length-part.first)
	if err == nil && bitIsSet(bitmap, page) {
		part.entries, err = a.block(&a.page, "", a.pageAddr(a.blockAddr, bitmapSize, page, a.pageLen), a.bytesOf(part.count))
	}
	return part, err
}
