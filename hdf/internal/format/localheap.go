package format

import "bytes"

// localHeap holds the names of an old group, or of external raw files.
type localHeap []byte

func (s *Source) localHeap(addr int64) (localHeap, error) {
	return load(s, "local heap", place{addr: addr}, func() (localHeap, int64, error) {
		c := s.fields(addr, int64(8+2*s.lengthSize+s.OffsetSize), "HEAP")
		c.version("a local heap", 0, 0)
		c.skip(3)
		size := c.length()
		c.length() // the free list
		dataAddr := c.address()
		if c.err != nil || size == 0 {
			return nil, 0, c.err
		}
		data, err := s.read(dataAddr, size)
		return data, size, err
	})
}

func (h localHeap) name(offset int64) ([]byte, error) {
	if offset < int64(len(h)) {
		if name, _, found := bytes.Cut(h[offset:], []byte{0}); found {
			return name, nil
		}
	}
	return nil, Damaged("a name lies outside its local heap")
}
