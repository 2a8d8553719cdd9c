package format

import (
	"cmp"
	"sort"
)

const softLinkEntry = 2

// symbolTable is an old group: a B-tree over nodes of entries, with their names in a local heap.
type symbolTable struct {
	tree btree1
	heap localHeap
}

type symbolNode struct{ entries []symbol }

type symbol struct {
	name, addr int64
	target     int64 // of a soft link, in the heap; otherwise Undefined
}

func (s *Source) symbolTable(m message) (*symbolTable, error) {
	c := s.body(m)
	root, heapAddr := c.address(), c.address()
	if c.err != nil {
		return nil, c.err
	}
	heap, err := s.localHeap(heapAddr)
	return &symbolTable{btree1{source: s, root: root, kind: groupTree, keySize: s.lengthSize}, heap}, err
}

func (s *Source) symbolNode(addr int64) (*symbolNode, error) {
	return load(s, "symbol table node", place{addr: addr}, func() (*symbolNode, int64, error) {
		c := s.fields(addr, 8, "SNOD")
		c.version("a symbol table node", 1, 1)
		c.skip(1)
		count := c.u16()
		if c.err == nil {
			c = s.fields(addr+8, int64(count*(s.lengthSize+s.OffsetSize+24)), "")
		}
		if c.err != nil {
			return nil, 0, c.err
		}
		entries := make([]symbol, count)
		for i := range entries {
			entries[i] = symbol{c.length(), c.address(), Undefined}
			kind := c.u32()
			c.skip(4)
			if target := c.u32(); kind == softLinkEntry {
				entries[i].target = target
			}
			c.skip(12)
		}
		return &symbolNode{entries}, 24 * int64(count), c.err
	})
}

func (t *symbolTable) link(entry symbol) (Link, error) {
	name, err := t.heap.name(entry.name)
	switch {
	case err != nil:
		return Link{}, err
	case len(name) == 0:
		return Link{}, Damaged("a link has no name")
	case entry.target == Undefined:
		return Link{Name: string(name), Kind: HardLink, Addr: entry.addr}, nil
	}
	target, err := t.heap.name(entry.target)
	return Link{Name: string(name), Kind: SoftLink, Target: string(target)}, err
}

func (t *symbolTable) walk(visit func(Link) error) error {
	return t.tree.walk(func(leaf *btree1Node) error {
		for i := range leaf.count {
			node, err := t.tree.source.symbolNode(leaf.child(i))
			if err != nil {
				return err
			}
			for _, entry := range node.entries {
				link, err := t.link(entry)
				if err == nil {
					err = visit(link)
				}
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (t *symbolTable) find(name string) (Link, bool, error) {
	var nameErr error
	notBefore := func(offset int64) bool {
		stored, err := t.heap.name(offset)
		nameErr = cmp.Or(nameErr, err)
		return string(stored) >= name
	}
	// The key after a child is the last name in it.
	leaf, i, err := t.tree.descend(func(n *btree1Node) int {
		return sort.Search(n.count, func(i int) bool { return notBefore(number(n.key(i + 1))) })
	})
	if leaf == nil {
		return Link{}, false, cmp.Or(err, nameErr)
	}
	node, err := t.tree.source.symbolNode(leaf.child(i))
	if err != nil {
		return Link{}, false, err
	}
	i = sort.Search(len(node.entries), func(i int) bool { return notBefore(node.entries[i].name) })
	if nameErr != nil || i == len(node.entries) {
		return Link{}, false, nameErr
	}
	link, err := t.link(node.entries[i])
	return link, link.Name == name, err
}
