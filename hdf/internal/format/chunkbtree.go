package format

import (
	"cmp"
	"sort"
)

// compareCoordinates orders stored 8-byte coordinates against wanted ones.
func compareCoordinates(stored []byte, wanted []int64) int {
	for axis, want := range wanted {
		if order := cmp.Compare(number(stored[8*axis:][:8]), want); order != 0 {
			return order
		}
	}
	return 0
}

func parseCoordinates(dst []int64, stored []byte) {
	for axis := range dst {
		dst[axis] = number(stored[8*axis:][:8])
	}
}

// chunkBtree1 is the only chunk index from before HDF5 1.10. The key before a child has the
// size, mask and first element of the first chunk below it.
type chunkBtree1 struct {
	btree1
	chunkShape, offset []int64
}

func (s *Source) chunkBtree1(d *Dataset) *chunkBtree1 {
	rank := len(d.Layout.ChunkShape)
	t := &chunkBtree1{chunkShape: d.Layout.ChunkShape, offset: make([]int64, rank)}
	t.btree1 = btree1{source: s, root: d.Layout.Addr, kind: chunkTree, keySize: 8 + 8*(rank+1), check: t.checkKeys}
	return t
}

// checkKeys stands in for a checksum: a search among bad keys would take data for a hole.
func (t *chunkBtree1) checkKeys(n *btree1Node) error {
	var order ascending
	offset := make([]int64, len(t.chunkShape))
	for i := range n.count {
		parseCoordinates(offset, n.key(i)[8:])
		for axis, at := range offset {
			if at%t.chunkShape[axis] != 0 {
				return Damaged("a chunk lies off the grid of chunks")
			}
		}
		if n.child(i) == Undefined {
			return Damaged("an entry has no address")
		}
		if err := order.next(offset); err != nil {
			return err
		}
	}
	return nil
}

func leafChunk(leaf *btree1Node, i int) Chunk {
	key := leaf.key(i)
	return Chunk{leaf.child(i), number(key[:4]), uint32(number(key[4:8]))}
}

func (t *chunkBtree1) find(position []int64) (Chunk, error) {
	for axis, at := range position {
		t.offset[axis] = at * t.chunkShape[axis]
	}
	leaf, i, err := t.descend(func(n *btree1Node) int {
		return sort.Search(n.count, func(i int) bool { return compareCoordinates(n.key(i)[8:], t.offset) > 0 }) - 1
	})
	if leaf == nil || compareCoordinates(leaf.key(i)[8:], t.offset) != 0 {
		return noChunk, err
	}
	return leafChunk(leaf, i), nil
}

func (t *chunkBtree1) walk(visit func([]int64, Chunk) error) error {
	var order ascending
	position := make([]int64, len(t.chunkShape))
	return t.btree1.walk(func(leaf *btree1Node) error {
		for i := range leaf.count {
			parseCoordinates(position, leaf.key(i)[8:])
			for axis := range position {
				position[axis] /= t.chunkShape[axis]
			}
			if err := order.next(position); err != nil {
				return t.source.At("B-tree", t.root, err)
			}
			if err := visit(position, leafChunk(leaf, i)); err != nil {
				return err
			}
		}
		return nil
	})
}

// chunkBtree2 indexes datasets with several unlimited axes. A record is an entry and a position.
type chunkBtree2 struct {
	tree  *btree2
	entry entryFormat
	rank  int
}

func (s *Source) chunkBtree2(d *Dataset) (*chunkBtree2, error) {
	kind, rank := chunkRecords, len(d.Layout.ChunkShape)
	if d.Pipeline != nil {
		kind = filteredChunkRecords
	}
	tree, err := s.btree2(d.Layout.Addr, kind, 8*rank)
	if err != nil {
		return nil, err
	}
	entry, err := s.entryFormat(d, tree.recordSize-8*rank)
	return &chunkBtree2{tree, entry, rank}, err
}

func (t *chunkBtree2) find(position []int64) (Chunk, error) {
	record, err := t.tree.find(func(record []byte) int { return compareCoordinates(record[t.entry.size:], position) })
	if record == nil {
		return noChunk, err
	}
	return t.entry.parse(record), nil
}

func (t *chunkBtree2) walk(visit func([]int64, Chunk) error) error {
	var order ascending
	position := make([]int64, t.rank)
	return t.tree.walk(func(record []byte) error {
		parseCoordinates(position, record[t.entry.size:])
		if err := order.next(position); err != nil {
			return t.tree.source.At("B-tree", t.tree.addr, err)
		}
		if chunk := t.entry.parse(record); chunk.Addr != Undefined {
			return visit(position, chunk)
		}
		return nil
	})
}
