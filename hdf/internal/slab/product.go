// Package slab is the arithmetic of selections: which elements they hold, and how to move those.
//
// An element has a flat offset in its array and an index in a selection, both in C order.
// Every array here has at least one axis.
package slab

import (
	"slices"

	"runfs/hdf/internal/saturate"
)

// Selection is a set of elements. The shape given to its methods must hold it on all axes but the first.
type Selection interface {
	// Len is the number of elements, saturated.
	Len() int64
	// Ends is the least shape that holds it.
	Ends() []int64
	// Below counts its elements before a flat offset.
	Below(shape []int64, flat int64) int64
	// Run gives the flat offset of an element, and how many from there on lie side by side, at least.
	Run(shape []int64, index int64) (flat, length int64)
}

// Axis is Len positions in blocks that start Stride apart. The last block may be partial.
type Axis struct{ Start, Stride, Block, Len int64 }

// Steps returns n evenly spaced positions.
func Steps(start, step, n int64) Axis { return Blocks(start, step, 1, n) }

// Blocks returns an Axis in its simplest form, in which positions without gaps are Steps of 1.
func Blocks(start, stride, block, n int64) Axis {
	if n <= block || stride == block {
		stride, block = 1, 1
	}
	return Axis{start, stride, block, n}
}

func (a Axis) at(i int64) int64 {
	if a.Block == 1 {
		return a.Start + i*a.Stride
	}
	return a.Start + i/a.Block*a.Stride + i%a.Block
}

// Below counts the positions before one.
func (a Axis) Below(position int64) int64 {
	if position -= a.Start; position <= 0 {
		return 0
	}
	if a.Stride == 1 {
		return min(position, a.Len)
	}
	return min(position/a.Stride*a.Block+min(position%a.Stride, a.Block), a.Len)
}

// End is one past the last position, saturated, or 0 if there is none.
func (a Axis) End() int64 {
	if a.Len == 0 {
		return 0
	}
	last := a.Len - 1
	return saturate.Add(saturate.Add(a.Start, saturate.Mul(last/a.Block, a.Stride)), last%a.Block+1)
}

// Product selects every combination of its axes' positions.
type Product []Axis

// All selects a whole array.
func All(shape []int64) Product {
	p := make(Product, len(shape))
	for k, n := range shape {
		p[k] = Steps(0, 1, n)
	}
	return p
}

// Shape is the number of positions on each axis.
func (p Product) Shape() []int64 {
	shape := make([]int64, len(p))
	for k, a := range p {
		shape[k] = a.Len
	}
	return shape
}

// Len implements Selection.
func (p Product) Len() int64 {
	n := int64(1)
	for _, a := range p {
		n = saturate.Mul(n, a.Len)
	}
	return n
}

// Ends implements Selection.
func (p Product) Ends() []int64 {
	ends := make([]int64, len(p))
	for k, a := range p {
		ends[k] = a.End()
	}
	return ends
}

// Below implements Selection.
func (p Product) Below(shape []int64, flat int64) int64 {
	count, inner := int64(0), int64(1)
	for k, a := range slices.Backward(p) {
		position := flat
		if k > 0 {
			flat, position = flat/shape[k], flat%shape[k]
		}
		before := a.Below(position)
		if before == a.Len || a.at(before) != position {
			count = 0
		}
		count += before * inner
		inner *= a.Len
	}
	return count
}

// Run implements Selection.
func (p Product) Run(shape []int64, index int64) (flat, length int64) {
	stride := int64(1)
	for k, a := range slices.Backward(p) {
		i := index % a.Len
		index /= a.Len
		if length == 0 && (k == 0 || a.Len != shape[k]) { // the axes after this one are whole
			adjacent := a.Len - i
			if a.Stride != 1 {
				adjacent = min(adjacent, a.Block-i%a.Block)
			}
			length = adjacent*stride - flat
		}
		flat += a.at(i) * stride
		stride *= shape[k]
	}
	return flat, length
}

// Even reports whether every axis is evenly spaced.
func (p Product) Even() bool {
	return !slices.ContainsFunc(p, func(a Axis) bool { return a.Block != 1 })
}

// Intersect returns the elements that two selections share, as indexes along the axes of
// each. It gives up unless both are Even, and on each axis one of them has no gaps.
func Intersect(p, q Product) (inP, inQ Product, ok bool) {
	if !p.Even() || !q.Even() {
		return nil, nil, false
	}
	inP, inQ = make(Product, len(p)), make(Product, len(p))
	for k := range p {
		switch {
		case q[k].Stride == 1:
			inP[k], inQ[k] = clip(p[k], q[k])
		case p[k].Stride == 1:
			inQ[k], inP[k] = clip(q[k], p[k])
		default:
			return nil, nil, false
		}
	}
	return inP, inQ, true
}

func clip(a, window Axis) (inA, inWindow Axis) {
	first := a.Below(window.Start)
	n := a.Below(window.Start+window.Len) - first
	if n == 0 {
		return Steps(0, 1, 0), Steps(0, 1, 0)
	}
	return Steps(first, 1, n), Steps(a.at(first)-window.Start, a.Stride, n)
}

// Take returns the elements of p that pair with a part of another selection, given as indexes
// along that one's axes. It gives up unless p is Even and, but for axes of length 1, has its shape.
func (p Product) Take(other, part Product) (Product, bool) {
	if !p.Even() || p.Len() != other.Len() {
		return nil, false
	}
	taken, j := slices.Clone(p), 0
	for k, a := range p {
		if a.Len == 1 {
			continue
		}
		for j < len(other) && other[j].Len == 1 {
			j++
		}
		if j == len(other) || other[j].Len != a.Len {
			return nil, false
		}
		taken[k] = Steps(a.at(part[j].Start), a.Stride*part[j].Stride, part[j].Len)
		j++
	}
	return taken, true
}
