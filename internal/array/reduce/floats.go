package reduce

import (
	"math"
	"slices"
)

// floatTotals leaves NaN out. Products are converted so that they are rounded: on arm64, Go would
// fuse them with sums, and the results would differ from amd64's.
type floatTotals[T float] struct {
	several[T]
	sums     floatSums[T]
	spreads  spreads[T]
	extremes *extremes[T]
}

func newFloatTotals[T float](n needs, results int) totals {
	t := &floatTotals[T]{}
	if n.sums {
		t.sums = make(floatSums[T], results)
		t.several = append(t.several, t.sums)
	}
	if n.spread {
		t.spreads = make(spreads[T], results)
		t.several = append(t.several, t.spreads)
	}
	if n.extremes {
		t.extremes = newExtremes(results, T(math.Inf(-1)), T(math.Inf(1)))
		t.several = append(t.several, t.extremes)
	}
	return t
}

func (t *floatTotals[T]) results(s Statistic, at int, dst []byte) error {
	switch s {
	case Sum:
		fill(dst, at, func(i int) uint64 { return floatBits(t.sums[i].total()) })
	case Mean:
		fill(dst, at, func(i int) uint64 { return floatBits(t.sums[i].mean()) })
	case Std:
		fill(dst, at, func(i int) uint64 { return floatBits(math.Sqrt(t.spreads[i].squares / t.spreads[i].count)) })
	case Count:
		fill(dst, at, func(i int) uint64 { return uint64(t.sums[i].count) })
	default:
		nan := asBytes([]T{T(math.Float64frombits(floatBits(math.NaN())))})
		return t.extremes.results(s, at, dst, func(element []byte) error {
			copy(element, nan)
			return nil
		})
	}
	return nil
}

// floatSum keeps what each addition rounds off, so that its error does not grow with the count.
type floatSum struct {
	sum, lost float64
	count     int64
}

func (s floatSum) plus(x float64) floatSum {
	sum := s.sum + x
	fromX := sum - s.sum
	return floatSum{sum, s.lost + ((s.sum - (sum - fromX)) + (x - fromX)), s.count + 1}
}

func (s floatSum) total() float64 {
	switch {
	case s.count == 0:
		return math.NaN()
	case math.IsNaN(s.lost): // there was an infinity
		return s.sum
	}
	return s.sum + s.lost
}

// mean corrects the quotient by its remainder, so that the mean of equal values is that value.
func (s floatSum) mean() float64 {
	n := float64(s.count)
	mean := s.sum / n
	if math.IsNaN(s.lost) {
		return mean
	}
	return mean + (math.FMA(-mean, n, s.sum)+s.lost)/n
}

type floatSums[T float] []floatSum

func (s floatSums[T]) AddColumns(m matrix, values []T) {
	for r := range m.rows {
		row := values[r*m.pitch:][:m.width]
		sums := s[m.at:][:len(row)]
		for i, x := range row {
			if x == x {
				sums[i] = sums[i].plus(float64(x))
			}
		}
	}
}

func (s floatSums[T]) AddRows(m matrix, values []T) {
	for r := range m.rows {
		s[m.at+r] = plusRow(s[m.at+r], values[r*m.pitch:][:m.width])
	}
}

func (s floatSums[T]) AddRepeated(at, n int, times int64, x T) {
	product := float64(float64(x) * float64(times))
	lost := math.FMA(float64(x), float64(times), -product)
	for i := range n {
		sum := s[at+i].plus(product)
		s[at+i] = floatSum{sum.sum, sum.lost + lost, s[at+i].count + times}
	}
}

// spread is Welford's running sum of squared deviations. It takes values as offsets from the
// first, so that it stays accurate where they differ only in their last digits.
type spread struct{ count, first, mean, squares float64 }

func (s spread) plus(x float64) spread {
	if s.count == 0 {
		s.first = x
	}
	x -= s.first
	before := x - s.mean
	s.count++
	s.mean += before / s.count
	s.squares += float64(before * (x - s.mean))
	return s
}

type spreads[T float] []spread

func (s spreads[T]) AddColumns(m matrix, values []T) {
	for r := range m.rows {
		row := values[r*m.pitch:][:m.width]
		spreads := s[m.at:][:len(row)]
		for i, x := range row {
			if x == x {
				spreads[i] = spreads[i].plus(float64(x))
			}
		}
	}
}

func (s spreads[T]) AddRows(m matrix, values []T) {
	for r := range m.rows {
		for batch := range slices.Chunk(values[r*m.pitch:][:m.width], spreadBatch) {
			s[m.at+r] = plusBatch(s[m.at+r], batch)
		}
	}
}

// spreadBatch values stay in the nearest cache for a second look, and are too few for rounding to add up.
// Below fewValues, taking them one by one is quicker.
const spreadBatch, fewValues = 128, 8

// plusBatch finds the mean of some values and then their spread, and merges that. Unlike plus, it
// does not wait for a division at each value.
func plusBatch[T float](s spread, values []T) spread {
	for ; (s.count == 0 || len(values) < fewValues) && len(values) > 0; values = values[1:] {
		if x := values[0]; x == x {
			s = s.plus(float64(x))
		}
	}
	if len(values) == 0 {
		return s
	}
	var held [spreadBatch]float64
	count := 0
	for _, x := range values {
		if x == x {
			held[count%spreadBatch], count = float64(x)-s.first, count+1
		}
	}
	if count == 0 {
		return s
	}
	// Four sums at a time do not wait for each other. The last four are filled up with what adds nothing.
	offsets := held[:(count+3)/4*4]
	var a, b, c, d float64
	for x := offsets; len(x) >= 4; x = x[4:] {
		a, b, c, d = a+x[0], b+x[1], c+x[2], d+x[3]
	}
	mean := (a + b + c + d) / float64(count)
	for i := count; i < len(offsets); i++ {
		offsets[i] = mean
	}
	a, b, c, d = 0, 0, 0, 0
	for x := offsets; len(x) >= 4; x = x[4:] {
		a, b, c, d = a+square(x[0]-mean), b+square(x[1]-mean), c+square(x[2]-mean), d+square(x[3]-mean)
	}
	s = s.plusAlike(mean, float64(count))
	s.squares += a + b + c + d
	return s
}

func square(x float64) float64 { return float64(x * x) }

// plusAlike adds so many values that are all at one offset from the first.
func (s spread) plusAlike(offset, count float64) spread {
	apart := offset - s.mean
	step := float64(apart * (count / (s.count + count)))
	return spread{s.count + count, s.first, s.mean + step, s.squares + float64(step*apart*s.count)}
}

func (s spreads[T]) AddRepeated(at, n int, times int64, x T) {
	for i := range n {
		// The first goes the usual way, which sets the origin and sees to infinities.
		old := s[at+i].plus(float64(x))
		s[at+i] = old.plusAlike(float64(x)-old.first, float64(times-1))
	}
}
