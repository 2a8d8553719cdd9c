package format

// The kinds of version 1 B-tree.
const (
	groupTree = 0
	chunkTree = 1
)

const anyLevel = -1

// usualChildren is the room in a node of a chunk tree, unless the file's creator asked otherwise.
const usualChildren = 64

// btree1Node is a node of a version 1 B-tree, as stored: keys, with a child between each two.
type btree1Node struct {
	level, count    int
	keySize, stride int
	entries         []byte
}

func (n *btree1Node) key(i int) []byte { return n.entries[i*n.stride:][:n.keySize] }
func (n *btree1Node) child(i int) int64 {
	return bound(n.entries[i*n.stride+n.keySize : (i+1)*n.stride])
}

// btree1 searches a version 1 B-tree for one goroutine.
type btree1 struct {
	source  *Source
	root    int64
	kind    int
	keySize int
	check   func(*btree1Node) error // of a node's keys; may be nil
	path    [4]recent[btree1Node]
}

// node loads a node. Levels must fall by one with each step down, which rules out cycles.
func (t *btree1) node(addr int64, level int) (*btree1Node, error) {
	const what = "B-tree node"
	s := t.source
	slot := &t.path[min(level+1, len(t.path)-1)]
	n, err := slot.load(s, what, place{addr, t.root, int64(t.keySize<<1 | t.kind)}, func() (*btree1Node, int64, error) {
		prefix := int64(8 + 2*s.OffsetSize)
		read, length := s.read, prefix
		if t.kind == chunkTree && level == 0 {
			full := prefix + int64(usualChildren*(t.keySize+s.OffsetSize)+t.keySize)
			read, length = s.readAlone, max(prefix, min(full, s.size-s.Base-addr))
		}
		start, err := read(addr, length)
		if err != nil {
			return nil, 0, err
		}
		c := s.cursor(start)
		c.signature("TREE")
		c.require(c.u8() == t.kind, "it is of the wrong kind")
		n := &btree1Node{level: c.u8(), count: c.u16(), keySize: t.keySize, stride: t.keySize + s.OffsetSize}
		c.require(n.count > 0 || addr == t.root, "it is empty")
		if c.err != nil {
			return nil, 0, c.err
		}
		if size := int64(n.count*n.stride + n.keySize); prefix+size <= length {
			n.entries = start[prefix : prefix+size]
		} else {
			n.entries, err = read(addr+prefix, size)
		}
		if err == nil && t.check != nil {
			err = t.check(n)
		}
		return n, int64(cap(n.entries)), err
	})
	if err == nil && level != anyLevel && n.level != level {
		return nil, s.At(what, addr, Damaged("it is at level %d, not %d, as in a cycle", n.level, level))
	}
	return n, err
}

// descend follows the children that choose picks, and returns the leaf and the choice in it.
// The leaf is nil if a choice is out of range.
func (t *btree1) descend(choose func(*btree1Node) int) (*btree1Node, int, error) {
	for addr, level := t.root, anyLevel; ; {
		n, err := t.node(addr, level)
		if err != nil {
			return nil, 0, err
		}
		i := choose(n)
		if i < 0 || i >= n.count {
			return nil, 0, nil
		}
		if n.level == 0 {
			return n, i, nil
		}
		addr, level = n.child(i), n.level-1
	}
}

// walk visits the leaves in order.
func (t *btree1) walk(visit func(*btree1Node) error) error {
	left := t.source.allowance()
	var enter func(addr int64, level int) error
	enter = func(addr int64, level int) error {
		n, err := t.node(addr, level)
		if err != nil {
			return err
		}
		if err := left.spend(int64(len(n.entries))); err != nil {
			return t.source.At("B-tree", t.root, err)
		}
		if n.level == 0 {
			return visit(n)
		}
		for i := 0; i < n.count && err == nil; i++ {
			err = enter(n.child(i), n.level-1)
		}
		return err
	}
	return enter(t.root, anyLevel)
}
