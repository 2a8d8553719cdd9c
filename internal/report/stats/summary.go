package stats

import (
	"context"
	"math"
	"math/big"

	"runfs/internal/array"
	"runfs/internal/array/reduce"
	"runfs/internal/fault"
	"runfs/internal/format"
)

// totalPrecision is enough for exact totals of any integers, and for a variance that
// is the small difference of two totals.
const totalPrecision = 512

// Figures is a summary, for JSON. It has nulls for what takes at least one value.
type Figures struct {
	Count int64 `json:"count"`
	Min   any   `json:"min"`
	Max   any   `json:"max"`
	Mean  any   `json:"mean"`
	Std   any   `json:"std"`
	NaNs  int64 `json:"nans"`
}

// SummaryMemory is the most that Summary holds: a block of values, and their gaps.
const SummaryMemory = 2 * blockBytes

// CanSummarise reports whether Summary takes that type.
func CanSummarise(t array.DType) bool { return t.IsReal() }

// Summary describes the values that a reduction counts. It reads them once.
func Summary(ctx context.Context, in reduce.Input) (Figures, error) {
	a, t := in.Values, in.Values.DType()
	if !CanSummarise(t) {
		return Figures{}, fault.New(fault.ErrUnsupported, "only real numbers have a summary, and these values are %s", t)
	}
	if in.Weights != nil {
		return weightedSummary(ctx, in)
	}
	var totals interface {
		add(elements []byte)
		addRepeated(element []byte, count int64) error
		summary() Figures
	}
	if t.Kind == array.Float {
		totals = &floatTotals{dtype: t, min: math.Inf(1), max: math.Inf(-1)}
	} else {
		totals = &integerTotals{keying: keyingOf(t), min: math.MaxUint64}
	}
	s := scanner{total: array.Len(a)}
	kept := sieve{size: t.Size, marked: in.Marked, add: totals.add, addRepeated: totals.addRepeated}
	s.data = func(elements []byte) error { return kept.data(ctx, elements) }
	s.repeated = func(element []byte, count int64) error { return kept.repeated(ctx, element, count) }
	for _, strip := range array.Strips(a) {
		if in.Gaps != nil {
			kept.gaps, kept.position = array.Slice(in.Gaps, strip.Region), 0
		}
		if err := s.scan(ctx, strip.Array); err != nil {
			return Figures{}, err
		}
	}
	result := totals.summary()
	result.NaNs = array.Len(a) - result.Count
	return result, nil
}

func wide() *big.Float { return new(big.Float).SetPrec(totalPrecision) }

func meanOf(sum *big.Float, count int64) any {
	mean, _ := wide().Quo(sum, wide().SetInt64(count)).Float64()
	return format.Number(mean, 8)
}

// stdOf is √(n·Σx² − (Σx)²) / n.
func stdOf(sum, squares *big.Float, count int64) any {
	spread := wide().Mul(squares, wide().SetInt64(count))
	if spread.Sub(spread, wide().Mul(sum, sum)).Sign() <= 0 {
		return format.Number(0, 8)
	}
	return meanOf(spread.Sqrt(spread), count)
}

// integerTotals sums keys exactly.
type integerTotals struct {
	keying
	count        int64
	min, max     uint64
	sum, squares uint128
	squaresCarry uint64
	batch        []uint64
	// Keys that repeat have sums of their own, which 128 bits would not hold.
	repeatedSum, repeatedSquares big.Float
}

func (t *integerTotals) add(elements []byte) {
	t.batch = t.keys(t.batch, elements)
	low, high, sum, squares, carries := t.min, t.max, t.sum, t.squares, t.squaresCarry
	for _, key := range t.batch {
		var carry uint64
		low, high = min(low, key), max(high, key)
		sum, _ = sum.plusProduct(key, 1)
		squares, carry = squares.plusProduct(key, key)
		carries += carry
	}
	t.min, t.max, t.sum, t.squares, t.squaresCarry = low, high, sum, squares, carries
	t.count += int64(len(t.batch))
}

func (t *integerTotals) addRepeated(element []byte, count int64) error {
	t.batch = t.keys(t.batch, element)
	key := t.batch[0]
	t.count, t.min, t.max = t.count+count, min(t.min, key), max(t.max, key)
	sum, squares := powerSums(wide().SetUint64(key), count)
	t.repeatedSum.Add(&t.repeatedSum, sum)
	t.repeatedSquares.Add(&t.repeatedSquares, squares)
	return nil
}

// powerSums is the sum of count times x, and that of their squares.
func powerSums(x *big.Float, count int64) (sum, squares *big.Float) {
	sum = wide().Mul(x, wide().SetInt64(count))
	return sum, wide().Mul(sum, x)
}

func (t *integerTotals) summary() Figures {
	if t.count == 0 {
		return Figures{}
	}
	zero := wide().SetUint64(t.zero)
	sum := wide().Add(&t.repeatedSum, wide().SetInt(bigInt(t.sum.high, t.sum.low)))
	squares := wide().Add(&t.repeatedSquares, wide().SetInt(bigInt(t.squaresCarry, t.squares.high, t.squares.low)))
	return Figures{
		Count: t.count, Min: t.integer(t.min), Max: t.integer(t.max),
		Mean: meanOf(wide().Sub(sum, wide().Mul(zero, wide().SetInt64(t.count))), t.count),
		Std:  stdOf(sum, squares, t.count), // keys have the same spread as their numbers
	}
}

// floatTotals sums each batch about its own centre in float64, and the batches in high precision.
type floatTotals struct {
	dtype    array.DType
	count    int64
	min, max float64
	sum      big.Float
	// These two share their rounding errors, which so cancel in the variance.
	centredSum, centredSquares big.Float
	values                     []float64
}

func (t *floatTotals) add(elements []byte) {
	t.values = Floats(t.values[:0], t.dtype, elements)
	values, low, high := t.values[:0], math.Inf(1), math.Inf(-1)
	for _, x := range t.values {
		if math.IsNaN(x) {
			continue
		}
		values = append(values, x)
		if x < low {
			low = x
		}
		if x > high {
			high = x
		}
	}
	t.count, t.min, t.max = t.count+int64(len(values)), min(t.min, low), max(t.max, high)
	if len(values) == 0 || t.hasInfinity() {
		return
	}
	_, exponent := math.Frexp(max(-low, high))
	if -400 < exponent && exponent < 400 {
		exponent = 0
	} else { // squares would overflow or underflow
		for i, x := range values {
			values[i] = math.Ldexp(x, -exponent)
		}
	}
	t.addScaled(values, exponent)
}

// addScaled adds each of values times 2^exponent.
func (t *floatTotals) addScaled(values []float64, exponent int) {
	var sum compensatedSum
	for _, x := range values {
		sum = sum.plus(x)
	}
	centre := (sum.sum + sum.lost) / float64(len(values))
	var offsets, squares float64
	for _, x := range values {
		offsets += x - centre
		squares += product(x-centre, x-centre)
	}
	exact := func(x float64, power int) *big.Float {
		f := wide().SetFloat64(x)
		return f.SetMantExp(f, power*exponent)
	}
	accumulate(&t.sum, exact(sum.sum, 1), exact(sum.lost, 1))
	// With x = c + d, Σx = nc + Σd and Σx² = c(nc + 2Σd) + Σd².
	c, d := exact(centre, 1), exact(offsets, 1)
	nc := wide().Mul(c, wide().SetInt64(int64(len(values))))
	accumulate(&t.centredSum, nc, d)
	accumulate(nc, d, d)
	accumulate(&t.centredSquares, nc.Mul(nc, c), exact(squares, 2))
}

func accumulate(total, a, b *big.Float) { total.Add(total, a).Add(total, b) }

func (t *floatTotals) addRepeated(element []byte, count int64) error {
	t.values = Floats(t.values[:0], t.dtype, element)
	x := t.values[0]
	if math.IsNaN(x) {
		return nil
	}
	t.count, t.min, t.max = t.count+count, min(t.min, x), max(t.max, x)
	if x != 0 && !t.hasInfinity() {
		sum, squares := powerSums(wide().SetFloat64(x), count)
		t.sum.Add(&t.sum, sum)
		t.centredSum.Add(&t.centredSum, sum)
		t.centredSquares.Add(&t.centredSquares, squares)
	}
	return nil
}

func (t *floatTotals) hasInfinity() bool { return math.IsInf(t.min, -1) || math.IsInf(t.max, 1) }

func (t *floatTotals) summary() Figures {
	s := Figures{Count: t.count}
	if t.count == 0 {
		return s
	}
	// In float64 like the mean, which must not seem to lie outside them.
	s.Min, s.Max = format.Number(t.min, 8), format.Number(t.max, 8)
	if t.hasInfinity() {
		s.Mean, s.Std = format.Number(t.min+t.max, 8), format.Number(math.NaN(), 8)
		return s
	}
	s.Mean, s.Std = meanOf(&t.sum, t.count), stdOf(&t.centredSum, &t.centredSquares, t.count)
	return s
}
