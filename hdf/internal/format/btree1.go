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

const btree1What = "B-tree node"

// node loads a node. Levels must fall by one with each step down, which rules out cycles.
func (t *btree1) node(addr int64, level int) (*btree1Node, error) {
	slot := &t.path[min(level+1, len(t.path)-1)]
	n, err := slot.load(t.source, btree1What, place{addr, t.root, int64(t.keySize<<1 | t.kind)}, func() (*btree1Node, int64, error) {
		n, err := t.parse(addr, level, nil)
		if err != nil {
			return nil, 0, err
		}
		return n, int64(cap(n.entries)), nil
	})
	if err != nil {
		return nil, err
	}
	return n, t.source.At(btree1What, addr, n.checkLevel(level))
}

func (n *btree1Node) checkLevel(level int) error {
	if level != anyLevel && n.level != level {
		return Damaged("it is at level %d, not %d, as in a cycle", n.level, level)
	}
	return nil
}

func (t *btree1) prefixSize() int64 { return int64(8 + 2*t.source.OffsetSize) }

func (t *btree1) usualSize() int64 {
	return t.prefixSize() + int64(usualChildren*(t.keySize+t.source.OffsetSize)+t.keySize)
}

func (t *btree1) isChunkLeaf(level int) bool { return t.kind == chunkTree && level == 0 }

// parse reads a node, and a chunk leaf into buffer if it fits.
func (t *btree1) parse(addr int64, level int, buffer []byte) (*btree1Node, error) {
	s, prefix := t.source, t.prefixSize()
	read, length := s.read, prefix
	if t.isChunkLeaf(level) {
		read = func(addr, n int64) ([]byte, error) { return s.readAlone(buffer, addr, n) }
		if s.image.size == 0 { // an entry of a cache image ends with its node
			length = max(prefix, min(t.usualSize(), s.size-s.Base-addr))
		}
	}
	start, err := read(addr, length)
	if err != nil {
		return nil, err
	}
	c := s.cursor(start)
	c.signature("TREE")
	c.require(c.u8() == t.kind, "it is of the wrong kind")
	n := &btree1Node{level: c.u8(), count: c.u16(), keySize: t.keySize, stride: t.keySize + s.OffsetSize}
	c.require(n.count > 0 || addr == t.root, "it is empty")
	if c.err != nil {
		return nil, c.err
	}
	if size := int64(n.count*n.stride + n.keySize); prefix+size <= length {
		n.entries = start[prefix : prefix+size]
	} else {
		n.entries, err = read(addr+prefix, size)
	}
	if err == nil && t.check != nil {
		err = t.check(n)
	}
	return n, err
}

// passingNode is node for a walk, which meets each chunk leaf once. Those stay out of
// the cache, which millions of chunks would fill, and last until buffer is used again.
func (t *btree1) passingNode(addr int64, level int, buffer []byte) (n *btree1Node, err error) {
	if !t.isChunkLeaf(level) {
		return t.node(addr, level)
	}
	err = t.source.retryTorn(func() error {
		if n, err = t.parse(addr, level, buffer); err != nil {
			return err
		}
		return n.checkLevel(level)
	})
	return n, t.source.At(btree1What, addr, err)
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
	var buffer []byte
	var enter func(addr int64, level int) error
	enter = func(addr int64, level int) error {
		if buffer == nil && t.isChunkLeaf(level) {
			buffer = make([]byte, t.usualSize())
		}
		n, err := t.passingNode(addr, level, buffer)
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
