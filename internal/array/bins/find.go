package bins

import (
	"math"
	"math/big"
	"slices"
	"sort"
	"strconv"
	"sync"

	"runfs/internal/array"
)

// None is the bin of a number that is in none, such as NaN.
const None = -1

// A Finder takes numbers of one type, in aligned memory.
type Finder interface {
	// Find gives the bins of as many numbers as dst has room for.
	Find(dst []int32, data []byte)
	// Count adds 1 to the count of each number's bin.
	Count(counts []int64, data []byte)
}

// For is the Finder for real numbers of a type. Floats meet bounds that are rounded to
// their type, so that 0.1 is the 0.1 that a table shows. Integers are compared exactly.
func (b *Bins) For(t array.DType) Finder {
	finder, _ := b.finders.LoadOrStore(t.String(), sync.OnceValue(func() Finder { return b.newFinder(t) }))
	return finder.(func() Finder)()
}

func (b *Bins) newFinder(t array.DType) Finder {
	switch t.String() {
	case "<f4":
		return floatEdges(b, func(x float64) float32 { return float32(x) }, math.Nextafter32)
	case "<f8":
		return floatEdges(b, func(x float64) float64 { return x }, math.Nextafter)
	case "<i4":
		return integerEdges[int32](b, math.MinInt32, math.MaxInt32)
	case "<u4":
		return integerEdges[uint32](b, 0, math.MaxUint32)
	case "<i8":
		return integerEdges[int64](b, math.MinInt64, math.MaxInt64)
	case "<u8":
		return integerEdges[uint64](b, 0, math.MaxUint64)
	}
	if t.Size == 1 {
		return table[uint8](b.table(t))
	}
	return table[uint16](b.table(t))
}

func (b *Bins) table(t array.DType) []int32 {
	e := integerEdges[int32](b, math.MinInt32, math.MaxInt32)
	find := func(x float64) int32 { return e.search(int32(x)) }
	if t.Kind == array.Float {
		find = floatEdges(b, func(x float64) float64 { return roundTo(t, x) }, math.Nextafter).search
	}
	found := make([]int32, 1<<(8*t.Size))
	for bits := range found {
		found[bits] = find(array.Float64At(t, []byte{byte(bits), byte(bits >> 8)}, 0))
	}
	return found
}

func roundTo(t array.DType, x float64) float64 {
	if element, inRange := array.ParseElement(t, strconv.FormatFloat(x, 'g', -1, 64)); inRange {
		return array.Float64At(t, element, 0)
	}
	return math.Copysign(math.Inf(1), x)
}

// table has the bin of every value of a type of one or two bytes, by its bits.
type table[T uint8 | uint16] []int32

func (t table[T]) Find(dst []int32, data []byte) {
	for i, bits := range array.View[T](data)[:len(dst)] {
		dst[i] = t[bits]
	}
}

func (t table[T]) Count(counts []int64, data []byte) {
	if len(counts) == 1 { // no branch, and the count stays in a register
		var count int64
		for _, bits := range array.View[T](data) {
			count += int64(t[bits] - None)
		}
		counts[0] += count
		return
	}
	for _, bits := range array.View[T](data) {
		if bin := t[bits]; bin != None {
			counts[bin]++
		}
	}
}

// edges is bins in the type of the numbers that go in them.
type edges[T array.Real] struct {
	// lower has the least number of each bin. It ends early if the type has none for the rest.
	lower    []T
	greatest T // of any bin
	// These give a first guess.
	origin, perWidth float64
}

func newEdges[T array.Real](b *Bins) *edges[T] {
	e := &edges[T]{lower: make([]T, 0, b.count), origin: quotient(b.low, b.denominator)}
	if b.count > 1 {
		e.perWidth = quotient(b.denominator, b.width)
	}
	return e
}

func floatEdges[T float32 | float64](b *Bins, round func(float64) T, next func(x, towards T) T) *edges[T] {
	e, below := newEdges[T](b), T(math.Inf(-1))
	high := round(quotient(b.high, b.denominator))
	switch {
	case b.openEnded:
		e.greatest = high
	case high == below:
		return e
	default:
		e.greatest = next(high, below)
	}
	for i := range b.count {
		e.lower = append(e.lower, round(quotient(b.bound(i), b.denominator)))
	}
	return e
}

func integerEdges[T int32 | uint32 | int64 | uint64](b *Bins, least int64, greatest uint64) *edges[T] {
	e, bottom, top := newEdges[T](b), big.NewInt(least), new(big.Int).SetUint64(greatest)
	clamped := func(n *big.Int) T {
		switch {
		case n.Cmp(bottom) < 0:
			return T(least)
		case n.Cmp(top) > 0:
			return T(greatest)
		case n.Sign() < 0:
			return T(n.Int64())
		}
		return T(n.Uint64())
	}
	high := ceilDiv(b.bound(b.count), b.denominator)
	if high.Cmp(bottom) <= 0 {
		return e
	}
	e.greatest = clamped(high.Sub(high, big.NewInt(1)))
	for i := range b.count {
		lower := ceilDiv(b.bound(i), b.denominator)
		if lower.Cmp(top) > 0 {
			break
		}
		e.lower = append(e.lower, clamped(lower))
	}
	return e
}

// search takes the last of the bins that start at one number, since the others are empty.
func (e *edges[T]) search(x T) int32 {
	if x != x || x > e.greatest {
		return None
	}
	return int32(sort.Search(len(e.lower), func(i int) bool { return e.lower[i] > x })) - 1
}

func (e *edges[T]) Count(counts []int64, data []byte) {
	if len(e.lower) == 1 {
		counts[0] += countBetween(array.View[T](data), e.lower[0], e.greatest)
		return
	}
	var found [256]int32
	for batch := range slices.Chunk(array.View[T](data), len(found)) {
		e.find(found[:len(batch)], batch)
		for _, bin := range found[:len(batch)] {
			if bin != None {
				counts[bin]++
			}
		}
	}
}

// countBetween has no branch, which noise around a bound would make costly.
func countBetween[T array.Real](values []T, least, greatest T) (count int64) {
	for _, x := range values {
		var above, below int64
		if x >= least {
			above = 1
		}
		if x <= greatest {
			below = 1
		}
		count += above & below
	}
	return count
}

func (e *edges[T]) Find(dst []int32, data []byte) { e.find(dst, array.View[T](data)[:len(dst)]) }

func (e *edges[T]) find(dst []int32, values []T) {
	lower, greatest := e.lower, e.greatest
	if len(lower) == 0 {
		for i := range dst {
			dst[i] = None
		}
		return
	}
	least, last := lower[0], len(lower)-1
	for i, x := range values {
		if within := x >= least && x <= greatest; !within { // NaN is not
			dst[i] = None
			continue
		}
		// The guess is only a shortcut, so it does no harm that processors round it differently.
		guess := int((float64(x) - e.origin) * e.perWidth)
		switch {
		case x >= lower[last]:
			dst[i] = int32(last)
		case guess >= 0 && guess < last && x >= lower[guess] && x < lower[guess+1]:
			dst[i] = int32(guess)
		default:
			dst[i] = e.search(x)
		}
	}
}
