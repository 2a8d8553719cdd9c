package format

import (
	"cmp"
	"slices"

	"runfs/cache"
)

// collection is one block of the global heap, which holds variable-length data.
type collection struct {
	data    []byte
	objects []heapObject // by index
}

type heapObject struct{ index, start, size int32 }

type collectionKey struct {
	id   uint64
	addr int64
}

// GlobalHeap reads objects for one goroutine. What it returns must not be changed.
type GlobalHeap struct {
	Source *Source

	addr int64
	last *collection
}

// Sequence returns the length of a variable-length element, and the bytes that it points to.
func (h *GlobalHeap) Sequence(element []byte) (int64, []byte, error) {
	c := h.Source.cursor(element)
	length, addr, index := c.u32(), c.address(), c.u32()
	if c.err != nil || length == 0 || addr == 0 {
		return 0, nil, c.err
	}
	data, err := h.object(addr, index)
	return length, data, err
}

func (h *GlobalHeap) object(addr, index int64) ([]byte, error) {
	const what = "global heap collection"
	s := h.Source
	if h.last == nil || h.addr != addr {
		// It is data, and would push indexes out of the cache if it counted as metadata.
		found, err := cache.LoadContext(s.ctx, s.Cache, cache.Bulk, collectionKey{s.ID, addr}, func() (*collection, int64, error) {
			return s.parseCollection(addr)
		})
		if err != nil {
			return nil, s.At(what, addr, err)
		}
		h.addr, h.last = addr, found
	}
	i, found := slices.BinarySearchFunc(h.last.objects, index, func(o heapObject, index int64) int {
		return cmp.Compare(int64(o.index), index)
	})
	if !found {
		return nil, s.At(what, addr, Damaged("it has no object %d", index))
	}
	o := h.last.objects[i]
	return h.last.data[o.start:][:o.size:o.size], nil
}

func (s *Source) parseCollection(addr int64) (*collection, int64, error) {
	prefix := roundUp(int64(8+s.lengthSize), 8) // of the collection, and of each object
	c := s.fields(addr, prefix, "GCOL")
	c.version("a global heap", 1, 1)
	c.skip(3)
	size := c.length()
	if c.err != nil {
		return nil, 0, c.err
	}
	data, err := s.read(addr, size)
	if err != nil {
		return nil, 0, err
	}
	var objects []heapObject
	for at := prefix; at+prefix <= size; {
		index, length := number(data[at:at+2]), number(data[at+8:][:s.lengthSize])
		if index == 0 { // free space, whose length includes its prefix
			if length < prefix || length > size-at {
				break
			}
			at += length
			continue
		}
		at += prefix
		if length > size-at {
			return nil, 0, Damaged("object %d runs past its end", index)
		}
		objects = append(objects, heapObject{int32(index), int32(at), int32(length)})
		at += roundUp(length, 8)
	}
	// Of two objects with one index, the library takes the later.
	slices.SortFunc(objects, func(a, b heapObject) int { return cmp.Or(cmp.Compare(a.index, b.index), cmp.Compare(b.start, a.start)) })
	return &collection{data, objects}, size + 12*int64(cap(objects)), nil
}
