package format

import (
	"sort"

	"runfs/hdf/internal/saturate"
)

// The kinds of record in version 2 B-trees.
const (
	hugeRecords          = 1
	filteredHugeRecords  = 2
	linkNameRecords      = 5
	attributeNameRecords = 8
	chunkRecords         = 10
	filteredChunkRecords = 11
)

const (
	btree2Prefix   = 6
	maxBtree2Depth = 64
)

type btree2Header struct {
	kind, recordSize int
	root             btree2Pointer
	countSize        int   // of the field that counts a child's records
	pointerSizes     []int // by depth; leaves have no pointers
}

type btree2Pointer struct {
	addr, count int64
	depth       int
}

type btree2Node struct{ records, pointers []byte }

// btree2 searches a version 2 B-tree for one goroutine.
type btree2 struct {
	*btree2Header
	source *Source
	addr   int64
	left   allowance
	path   [4]recent[btree2Node]
}

// btree2 opens a tree whose records are of a kind, and at least of a size.
func (s *Source) btree2(addr int64, kind, leastRecordSize int) (*btree2, error) {
	const what = "B-tree header"
	h, err := load(s, what, place{addr: addr}, func() (*btree2Header, int64, error) {
		c := s.checkedFields(addr, int64(18+s.OffsetSize+s.lengthSize), "BTHD")
		h := parseBtree2Header(c)
		return h, 128, c.err
	})
	if err != nil {
		return nil, err
	}
	if h.kind != kind || h.recordSize < leastRecordSize {
		return nil, s.At(what, addr, Damaged("its records are of the wrong kind"))
	}
	return &btree2{btree2Header: h, source: s, addr: addr}, nil
}

func parseBtree2Header(c *cursor) *btree2Header {
	c.version("a B-tree", 0, 0)
	h := &btree2Header{kind: c.u8(), pointerSizes: []int{0}}
	room := c.u32() - btree2Prefix - checksumSize
	h.recordSize, h.root.depth = c.u16(), c.u16()
	c.skip(2) // when to split and merge
	h.root.addr, h.root.count = c.address(), int64(c.u16())
	c.require(h.recordSize > 0 && room >= int64(h.recordSize) && h.root.depth <= maxBtree2Depth, "its nodes have an impossible shape")
	if c.err != nil {
		return nil
	}
	// A pointer's fields are just wide enough for the most records that can lie below it.
	mostBelow, totalSize := room/int64(h.recordSize), 0
	h.countSize = bytesFor(mostBelow)
	for range h.root.depth {
		size := c.offsetSize + h.countSize + totalSize
		h.pointerSizes = append(h.pointerSizes, size)
		most := max(room-int64(size), 0) / int64(h.recordSize+size)
		mostBelow = saturate.Add(saturate.Mul(most+1, mostBelow), most)
		totalSize = bytesFor(mostBelow)
	}
	return h
}

func (t *btree2) node(p btree2Pointer) (*btree2Node, error) {
	slot := &t.path[min(p.depth, len(t.path)-1)]
	return slot.load(t.source, "B-tree node", place{p.addr, t.addr, p.count<<8 | int64(p.depth)}, func() (*btree2Node, int64, error) {
		signature := "BTIN"
		if p.depth == 0 {
			signature = "BTLF"
		}
		records, pointers := p.count*int64(t.recordSize), (p.count+1)*int64(t.pointerSizes[p.depth])
		c := t.source.checkedFields(p.addr, btree2Prefix+records+pointers, signature)
		c.version("a B-tree node", 0, 0)
		c.require(c.u8() == t.kind, "it is of the wrong kind")
		n := &btree2Node{c.bytes(records), c.bytes(pointers)}
		return n, records + pointers, c.err
	})
}

func (t *btree2) child(n *btree2Node, depth, i int) btree2Pointer {
	field, size := n.pointers[i*t.pointerSizes[depth]:], t.source.OffsetSize
	return btree2Pointer{bound(field[:size]), number(field[size:][:t.countSize]), depth - 1}
}

// search visits in order the records for which compare is 0; it is negative for those before them.
func (t *btree2) search(compare func(record []byte) int, visit func(record []byte) error) error {
	if t.root.addr == Undefined {
		return nil
	}
	t.left = t.source.allowance()
	return ignoreStop(t.searchBelow(t.root, compare, visit))
}

func (t *btree2) searchBelow(p btree2Pointer, compare func([]byte) int, visit func([]byte) error) error {
	n, err := t.node(p)
	if err != nil {
		return err
	}
	if err := t.left.spend(int64(btree2Prefix + len(n.records) + len(n.pointers))); err != nil {
		return t.source.At("B-tree", t.addr, err)
	}
	count := int(p.count)
	record := func(i int) []byte { return n.records[i*t.recordSize:][:t.recordSize] }
	for i := sort.Search(count, func(i int) bool { return compare(record(i)) >= 0 }); ; i++ {
		if p.depth > 0 {
			if err := t.searchBelow(t.child(n, p.depth, i), compare, visit); err != nil {
				return err
			}
		}
		if i == count || compare(record(i)) != 0 {
			return nil
		}
		if err := visit(record(i)); err != nil {
			return err
		}
	}
}

func (t *btree2) walk(visit func(record []byte) error) error {
	return t.search(func([]byte) int { return 0 }, visit)
}

// find returns the first record for which compare is 0, or nil.
func (t *btree2) find(compare func(record []byte) int) (found []byte, err error) {
	err = t.search(compare, func(record []byte) error {
		found = record
		return errStop
	})
	return found, err
}
