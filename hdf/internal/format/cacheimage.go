package format

import (
	"cmp"
	"slices"
	"sort"
)

// A writer may save its metadata cache in one block. The structures in that image are then
// not written at their own addresses.
type imageEntry struct {
	addr int64
	data []byte
}

// readFromImage fills dst if addr lies in a structure of the cache image.
func (s *Source) readFromImage(dst []byte, addr int64) (bool, error) {
	if s.image.size == 0 {
		return false, nil
	}
	entries, err := load(s, "metadata cache image", place{addr: s.image.addr}, s.parseImage)
	if err != nil {
		return false, err
	}
	i := sort.Search(len(entries), func(i int) bool { return entries[i].addr > addr }) - 1
	if i < 0 || addr-entries[i].addr >= int64(len(entries[i].data)) {
		return false, nil
	}
	if copy(dst, entries[i].data[addr-entries[i].addr:]) < len(dst) {
		return false, Damaged("it is longer than its entry in the metadata cache image")
	}
	return true, nil
}

func (s *Source) parseImage() ([]imageEntry, int64, error) {
	plain := *s
	plain.image = extent{}
	c := plain.checkedFields(s.image.addr, s.image.size-checksumSize, "MDCI")
	c.version("a metadata cache image", 0, 0)
	c.skip(1 + c.lengthSize)
	var entries []imageEntry
	for n := c.u32(); n > 0 && c.err == nil; n-- {
		c.skip(8) // its type, state, and numbers of children
		parents := c.u16()
		c.skip(4) // its rank in the writer's cache
		addr, size := c.address(), c.length()
		c.require(addr != Undefined, "an entry has no address")
		c.skip(parents * c.offsetSize)
		entries = append(entries, imageEntry{addr, c.bytes(size)})
	}
	slices.SortFunc(entries, func(a, b imageEntry) int { return cmp.Compare(a.addr, b.addr) })
	return entries, s.image.size + 32*int64(cap(entries)), c.err
}
