package slab

import (
	"cmp"
	"errors"
	"slices"
	"sort"

	"runfs/hdf/internal/saturate"
)

// union is an irregular selection: ranges of the first axis, each with a union over the others.
type union struct {
	spans []span
	len   int64
}

type span struct {
	start, n int64
	before   int64  // elements in earlier spans
	inner    *union // nil on the last axis
}

func (s span) innerLen() int64 {
	if s.inner == nil {
		return 1
	}
	return s.inner.len
}

// Union selects one or more blocks, each given by its first element and then its last. On every axis
// they must be level or apart, as libhdf5 writes them. If they are regular, the result is a Product.
func Union(rank int, corners []int64) (Selection, error) {
	blocks := slices.Collect(slices.Chunk(corners, 2*rank))
	slices.SortFunc(blocks, func(a, b []int64) int { return slices.Compare(a[:rank], b[:rank]) })
	u, err := newUnion(blocks, 0, rank)
	if err != nil {
		return nil, err
	}
	if p, ok := u.product(); ok {
		return p, nil
	}
	return u, nil
}

func newUnion(blocks [][]int64, axis, rank int) (*union, error) {
	u, end := &union{}, int64(0)
	for len(blocks) > 0 {
		first, last := blocks[0][axis], blocks[0][rank+axis]
		if first < end || last < first || last == saturate.Max {
			return nil, errors.New("the blocks of a selection overlap, or have no size")
		}
		level := 1
		for level < len(blocks) && blocks[level][axis] == first && blocks[level][rank+axis] == last {
			level++
		}
		s := span{start: first, n: last - first + 1, before: u.len}
		if axis+1 < rank {
			var err error
			if s.inner, err = newUnion(blocks[:level], axis+1, rank); err != nil {
				return nil, err
			}
		}
		u.spans, u.len = append(u.spans, s), saturate.Add(u.len, saturate.Mul(s.n, s.innerLen()))
		blocks, end = blocks[level:], last+1
	}
	return u, nil
}

func (u *union) product() (Product, bool) {
	if u == nil {
		return nil, true
	}
	first := u.spans[0]
	inner, ok := first.inner.product()
	stride := first.n
	if len(u.spans) > 1 {
		stride = u.spans[1].start - first.start
	}
	for i := 1; ok && i < len(u.spans); i++ {
		s := u.spans[i]
		other, regular := s.inner.product()
		ok = regular && s.n == first.n && s.start-u.spans[i-1].start == stride && slices.Equal(inner, other)
	}
	if !ok {
		return nil, false
	}
	return append(Product{Blocks(first.start, stride, first.n, first.n*int64(len(u.spans)))}, inner...), true
}

func (u *union) Len() int64 { return u.len }

func (u *union) Ends() []int64 {
	last := u.spans[len(u.spans)-1]
	ends := []int64{last.start + last.n}
	if last.inner == nil {
		return ends
	}
	ends = append(ends, last.inner.Ends()...)
	for _, s := range u.spans[:len(u.spans)-1] {
		for k, end := range s.inner.Ends() {
			ends[k+1] = max(ends[k+1], end)
		}
	}
	return ends
}

func (u *union) Below(shape []int64, flat int64) int64 {
	stride := saturate.Product(shape[1:])
	position := flat / stride
	i := sort.Search(len(u.spans), func(i int) bool { return u.spans[i].start+u.spans[i].n > position })
	if i == len(u.spans) {
		return u.len
	}
	s := u.spans[i]
	if position < s.start {
		return s.before
	}
	count := s.before + (position-s.start)*s.innerLen()
	if s.inner != nil {
		count += s.inner.Below(shape[1:], flat%stride)
	}
	return count
}

func (u *union) Run(shape []int64, index int64) (flat, length int64) {
	i, found := slices.BinarySearchFunc(u.spans, index, func(s span, index int64) int { return cmp.Compare(s.before, index) })
	if !found {
		i--
	}
	s, stride := u.spans[i], saturate.Product(shape[1:])
	index -= s.before
	if s.innerLen() == stride { // the other axes are whole
		return s.start*stride + index, s.n*stride - index
	}
	flat, length = s.inner.Run(shape[1:], index%s.inner.len)
	return (s.start+index/s.inner.len)*stride + flat, length
}
