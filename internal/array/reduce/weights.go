package reduce

import (
	"context"
	"math"
	"unsafe"

	"runfs/internal/array"
	"runfs/internal/buffer"
)

// wide is the types that hold any real number exactly.
type wide interface{ float64 | int64 | uint64 }

// widened is the wide type for the numbers of another.
func widened(t array.DType) array.DType {
	if t.Size == 8 {
		return t
	}
	return array.Float64
}

// A pair is a value and the weight of its entry.
type pair[T wide] struct {
	x T
	w float64
}

const pairBytes = 16

func pairsIn[T wide](data []byte) []pair[T] {
	return unsafe.Slice((*pair[T])(unsafe.Pointer(unsafe.SliceData(data))), len(data)/pairBytes)
}

// pairs is an array of those, so that a pass moves each weight with its value. A marked value has no weight.
type pairs struct {
	values, weights array.Array
	marked          array.Marking
}

func (p *pairs) DType() array.DType   { return array.DType{Kind: array.Void, Size: pairBytes} }
func (p *pairs) Shape() []int64       { return p.values.Shape() }
func (p *pairs) Chunks() array.Chunks { return array.ChunksOf(p.values) }

func (p *pairs) Slice(region array.Region) array.Array {
	if region[0].Dropped {
		return nil
	}
	return &pairs{array.Slice(p.values, region), array.Slice(p.weights, region[:1]), p.marked}
}

// Read needs dst to be aligned.
func (p *pairs) Read(ctx context.Context, first int64, dst []byte) error {
	t, all, entryLen := p.values.DType(), pairsIn[uint64](dst), array.Count(p.Shape()[1:])
	n := int64(len(all))
	stored, weights := buffer.Get(n*int64(t.Size)), buffer.Get(8*((first+n-1)/entryLen-first/entryLen+1))
	defer stored.Release()
	defer weights.Release()
	if err := p.values.Read(ctx, first, stored.Bytes); err != nil {
		return err
	}
	if err := p.weights.Read(ctx, first/entryLen, weights.Bytes); err != nil {
		return err
	}
	// Each pair ends before the value that comes after its own in the second half.
	values := dst[8*n:]
	if err := array.Convert(array.FromBytes(t, []int64{n}, stored.Bytes), widened(t)).Read(ctx, 0, values); err != nil {
		return err
	}
	ofEntries, left := array.View[float64](weights.Bytes), entryLen-first%entryLen
	for i, bits := range array.View[uint64](values) {
		if left == 0 {
			ofEntries, left = ofEntries[1:], entryLen
		}
		all[i], left = pair[uint64]{bits, ofEntries[0]}, left-1
	}
	if !p.marked.IsEmpty() {
		marked := buffer.Get(n)
		defer marked.Release()
		p.marked.Find(marked.Bytes, stored.Bytes)
		for i, isMarked := range marked.Bytes {
			if isMarked != 0 {
				all[i].w = math.NaN()
			}
		}
	}
	return nil
}

// weightedSums is Σw and Σwx.
type weightedSums struct{ weights, products floatSum }

const weightedSumsBytes = 48

func (s *weightedSums) addProduct(x, w float64) {
	product := float64(w * x)
	s.products = s.products.plus(product)
	s.products.lost += math.FMA(w, x, -product)
}

// total has the count of the weights, since products of 0 are not added.
func (s weightedSums) total() float64 {
	s.products.count = s.weights.count
	return s.products.total()
}

// mean corrects the quotient by its remainder, so that the mean of equal values is that value.
func (s weightedSums) mean() float64 {
	weight := s.weights.total()
	if weight == 0 {
		return math.NaN()
	}
	mean := s.total() / weight
	correction := (math.FMA(-mean, s.weights.sum, s.products.sum) + math.FMA(-mean, s.weights.lost, s.products.lost)) / weight
	if math.IsNaN(correction) { // there was an infinity
		return mean
	}
	return mean + correction
}

// weightedSpread keeps negative weights apart, since a running mean fails where their sum passes 0.
// The count of each spread is a sum of weights.
type weightedSpread struct{ positive, negative spread }

const weightedSpreadBytes = 64

// plusWeighted is West's form of plus, for a positive weight.
func (s spread) plusWeighted(x, w float64) spread {
	if s.count == 0 {
		s.first = x
	}
	return s.plusAlike(x-s.first, w)
}

// std is about the mean of both parts.
func (s weightedSpread) std(sums weightedSums) float64 {
	weight := sums.weights.total()
	if math.IsNaN(sums.mean()) {
		return math.NaN()
	}
	p, n := s.positive, s.negative
	squares := p.squares - n.squares
	if p.count > 0 && n.count > 0 {
		apart := (p.first - n.first) + (p.mean - n.mean)
		squares -= float64(apart * apart * p.count * (n.count / weight))
	}
	return math.Sqrt(squares/weight + 0) // a negative sum of weights must not make it -0
}

// weightedTotals leaves out NaN, and values whose weight is not finite.
type weightedTotals[T wide] struct {
	sums     []weightedSums
	spreads  []weightedSpread // nil like extremes, unless they are needed
	extremes *extremes[T]
	floats   bool // the values were, before they were widened
}

func newWeightedTotals(t array.DType, n needs, results int) totals {
	switch widened(t).Kind {
	case array.Int:
		return weightedTotalsOf[int64](t, n, results, math.MinInt64, math.MaxInt64)
	case array.Uint:
		return weightedTotalsOf[uint64](t, n, results, 0, math.MaxUint64)
	}
	return weightedTotalsOf(t, n, results, math.Inf(-1), math.Inf(1))
}

func weightedTotalsOf[T wide](dtype array.DType, n needs, results int, least, greatest T) totals {
	t := &weightedTotals[T]{sums: make([]weightedSums, results), floats: dtype.Kind == array.Float}
	if n.spread {
		t.spreads, t.extremes = make([]weightedSpread, results), newExtremes(results, least, greatest)
	}
	return t
}

func (t *weightedTotals[T]) AddColumns(m matrix, data []byte) {
	for r := range m.rows {
		t.add(m.at, 1, pairsIn[T](data)[r*m.pitch:][:m.width])
	}
}

func (t *weightedTotals[T]) AddRows(m matrix, data []byte) {
	for r := range m.rows {
		t.add(m.at+r, 0, pairsIn[T](data)[r*m.pitch:][:m.width])
	}
}

// add takes pairs whose results are step apart.
func (t *weightedTotals[T]) add(first, step int, all []pair[T]) {
	for i, p := range all {
		if p.x != p.x || p.w-p.w != 0 {
			continue
		}
		at, x := first+i*step, float64(p.x)
		sums := &t.sums[at]
		sums.weights = sums.weights.plus(p.w)
		if x != 0 { // most of a histogram is 0
			sums.addProduct(x, p.w)
		}
		if t.spreads == nil {
			continue
		}
		if s := &t.spreads[at]; p.w > 0 {
			s.positive = s.positive.plusWeighted(x, p.w)
		} else if p.w < 0 {
			s.negative = s.negative.plusWeighted(x, -p.w)
		}
		if p.x < t.extremes.low[at] {
			t.extremes.low[at] = p.x
		}
		if p.x > t.extremes.high[at] {
			t.extremes.high[at] = p.x
		}
	}
}

func (t *weightedTotals[T]) results(s Statistic, at int, dst []byte) error {
	switch s {
	case Sum:
		fill(dst, at, func(i int) uint64 { return floatBits(t.sums[i].total()) })
	case Mean:
		fill(dst, at, func(i int) uint64 { return floatBits(t.sums[i].mean()) })
	case Std:
		fill(dst, at, func(i int) uint64 { return floatBits(t.spreads[i].std(t.sums[i])) })
	case Count:
		fill(dst, at, func(i int) uint64 { return uint64(t.sums[i].weights.count) })
	default:
		return t.extremes.results(s, at, dst, func(element []byte) error {
			if !t.floats {
				return noExtreme(s)
			}
			le.PutUint64(element, floatBits(math.NaN()))
			return nil
		})
	}
	return nil
}
