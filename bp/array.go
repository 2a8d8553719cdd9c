package bp

import (
	"context"
	"fmt"
	"sync"

	"runfs/cache"
)

// Array is a variable in one step, with its blocks. They go by writer, and then in the order written.
// Where they overlap the last wins, and what none covers is zeros.
type Array struct {
	Variable
	Step int
	// Values is the elements of a LocalValue, which lie in the metadata and in no block.
	Values [][]byte

	dataset *Dataset
	*blockList
}

type blockList struct {
	edges  []edge // for each block, one for each axis
	places []place
	tree   blockTree

	surveyed      sync.Once
	full, overlap bool
}

// edge is a range of positions on one axis.
type edge struct{ from, to int64 }

// place is where a block is stored.
type place struct {
	offset, size int64
	subfile      uint32
	operator     operator
}

// Block is a box of an Array's values. None is empty.
type Block struct {
	Start, Count []int64
	Subfile      int
	Offset, Size int64 // of its stored bytes
	DecodedSize  int64
	HasOperator  bool
}

// arrayKey, like all that is cached, does not point to its Dataset. A growing one is opened anew for each
// step, and every former version would stay in memory, unpaid for.
type arrayKey struct {
	dataset uint64
	step    int
	name    string
}

// Array finds the blocks of a variable that the step's Outline has.
func (d *Dataset) Array(ctx context.Context, step int, name string) (*Array, error) {
	a, err := cache.LoadContext(ctx, d.Cache, cache.Bulk, arrayKey{d.id, step, name}, func() (Array, int64, error) {
		arrays, err := d.Arrays(ctx, step, []string{name})
		if err != nil {
			return Array{}, 0, err
		}
		arrays[0].dataset = nil
		return *arrays[0], arrays[0].Weight(), arrays[0].Err
	})
	if err != nil {
		return nil, err
	}
	a.dataset = d
	return &a, nil
}

// Arrays is Array for several variables, in one pass and without the cache. One that cannot be read has an Err and no blocks.
func (d *Dataset) Arrays(ctx context.Context, step int, names []string) ([]*Array, error) {
	s, arrays := &stepReader{Dataset: d, step: step, only: map[string]*Array{}}, make([]*Array, len(names))
	for _, name := range names {
		s.only[name] = &Array{Step: step, dataset: d, blockList: &blockList{}}
	}
	if err := s.read(ctx); err != nil {
		return nil, err
	}
	for i, name := range names {
		a, assembled := s.only[name], s.assemblyOf([]byte(name))
		a.Variable = assembled.variable()
		for block := 0; block < a.Blocks() && assembled.Err == nil; block++ {
			if err := a.check(block); err != nil {
				assembled.damaged("has a block that %v", err)
			}
		}
		if assembled.Err != nil {
			a = &Array{Variable: assembled.variable(), Step: step, dataset: d, blockList: &blockList{}}
		}
		a.plant()
		arrays[i] = a
	}
	return arrays, nil
}

// check also gives a block with no operator its size.
func (a *Array) check(block int) error {
	for axis, e := range a.box(block) {
		if e.to > a.Shape[axis] {
			return fmt.Errorf("ends at %d on axis %d, outside the shape %v", e.to, axis, a.Shape)
		}
	}
	p := &a.places[block]
	if p.operator == noOperator {
		p.size = a.decodedSize(block)
	}
	if p.offset < 0 || p.size <= 0 || max(p.offset, p.size) > maxBytes {
		return fmt.Errorf("claims %d bytes at byte %d", p.size, p.offset)
	}
	return nil
}

func (a *Array) box(block int) []edge { return a.edges[block*len(a.Shape):][:len(a.Shape)] }

func (a *Array) decodedSize(block int) int64 {
	size := a.Type.storedSize()
	for _, e := range a.box(block) {
		size *= e.to - e.from
	}
	return size
}

// Blocks is how many there are.
func (a *Array) Blocks() int { return len(a.places) }

// Block describes one.
func (a *Array) Block(i int) Block {
	p := a.places[i]
	b := Block{Subfile: int(p.subfile), Offset: p.offset, Size: p.size, DecodedSize: a.decodedSize(i), HasOperator: p.operator != noOperator}
	for _, e := range a.box(i) {
		b.Start, b.Count = append(b.Start, e.from), append(b.Count, e.to-e.from)
	}
	return b
}

// Weight estimates the memory that the array holds.
func (a *Array) Weight() int64 {
	weight := 512 + len(a.Name) + len(a.Value) + 16*(cap(a.edges)+cap(a.tree.bounds)) + 24*cap(a.places) + 4*cap(a.tree.order)
	for _, value := range a.Values {
		weight += 32 + len(value)
	}
	return int64(weight)
}
