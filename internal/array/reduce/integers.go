package reduce

import (
	"math"
	"math/big"
	"math/bits"

	"runfs/internal/array"
	"runfs/internal/fault"
)

// integerTotals are exact, and are rounded only when a result is taken.
type integerTotals[T integer] struct {
	several[T]
	unsigned bool
	counts   counts[T]
	sums     interface{ sum(i int) int128 }
	squares  interface{ sum(i int) uint192 }
	extremes *extremes[T]
}

func newIntegerTotals[T integer](dtype array.DType, n needs, results int, least, greatest T) totals {
	t := &integerTotals[T]{unsigned: dtype.Kind == array.Uint}
	if n.sums {
		t.counts = make(counts[T], results)
		t.several = append(t.several, t.counts)
		if n.fitWord(dtype.Size) {
			sums := make(wordSums[T], results)
			t.sums, t.several = sums, append(t.several, sums)
		} else {
			sums := make(wideSums[T], results)
			t.sums, t.several = sums, append(t.several, sums)
		}
	}
	if n.spread && n.fitWord(2*dtype.Size) {
		squares := make(wordSquares[T], results)
		t.squares, t.several = squares, append(t.several, squares)
	} else if n.spread {
		squares := make(wideSquares[T], results)
		t.squares, t.several = squares, append(t.several, squares)
	}
	if n.extremes {
		t.extremes = newExtremes(results, least, greatest)
		t.several = append(t.several, t.extremes)
	}
	return withVectors(t)
}

func (t *integerTotals[T]) results(s Statistic, at int, dst []byte) (err error) {
	switch s {
	case Sum:
		fill(dst, at, func(i int) uint64 {
			sum := t.sums.sum(i)
			if t.unsigned && sum.high != 0 || !t.unsigned && !sum.isInt64() {
				err = fault.New(fault.ErrRange, "the sum %v does not fit 64 bits; put @dtype=f8 first for a rounded one", sum.big())
			}
			return sum.low
		})
	case Mean:
		fill(dst, at, func(i int) uint64 { return floatBits(exactMean(t.sums.sum(i), t.counts[i])) })
	case Std:
		fill(dst, at, func(i int) uint64 { return floatBits(exactStd(t.sums.sum(i), t.squares.sum(i), t.counts[i])) })
	case Count:
		copy(dst, asBytes(t.counts[at:]))
	default:
		return t.extremes.results(s, at, dst, func([]byte) error { return noExtreme(s) })
	}
	return err
}

func noExtreme(s Statistic) error {
	return fault.New(fault.ErrNoData, "there is no value to take the %v of; put @dtype=f8 first to get NaN there", s)
}

func exactMean(sum int128, count int64) float64 {
	const exact = 1 << 53
	if small := int64(sum.low); sum.isInt64() && -exact <= small && small <= exact {
		return float64(small) / float64(count)
	}
	mean, _ := new(big.Rat).SetFrac(sum.big(), big.NewInt(count)).Float64()
	return mean
}

// exactStd is √(n·Σx² − (Σx)²) / n.
func exactStd(sum int128, squares uint192, count int64) float64 {
	if sum.isInt64() && squares.high == 0 && squares.middle == 0 {
		size := magnitude(int64(sum.low))
		high, low := bits.Mul64(squares.low, uint64(count))
		lessHigh, lessLow := bits.Mul64(size, size)
		if low, borrow := bits.Sub64(low, lessLow, 0); high-lessHigh == borrow {
			return math.Sqrt(float64(low)) / float64(count)
		}
	}
	spread, total := squares.big(), sum.big()
	rounded, _ := spread.Mul(spread, big.NewInt(count)).Sub(spread, total.Mul(total, total)).Float64()
	return math.Sqrt(rounded) / float64(count)
}

func magnitude[T integer](x T) uint64 {
	if x < 0 {
		return -uint64(x)
	}
	return uint64(x)
}

type int128 struct {
	high int64
	low  uint64
}

func widen[T integer](x T) int128 {
	if x < 0 {
		return int128{-1, uint64(x)}
	}
	return int128{0, uint64(x)}
}

func (a int128) plus(b int128) int128 {
	low, carry := bits.Add64(a.low, b.low, 0)
	return int128{a.high + b.high + int64(carry), low}
}

func (a int128) times(n uint64) int128 {
	high, low := bits.Mul64(a.low, n)
	return int128{a.high*int64(n) + int64(high), low}
}

func (a int128) isInt64() bool { return a.high == int64(a.low)>>63 }

func (a int128) big() *big.Int { return appendWord(big.NewInt(a.high), a.low) }

type uint192 struct{ high, middle, low uint64 }

func (a uint192) plus(b uint192) uint192 {
	low, carry := bits.Add64(a.low, b.low, 0)
	middle, carry := bits.Add64(a.middle, b.middle, carry)
	return uint192{a.high + b.high + carry, middle, low}
}

func (a uint192) plusSquare(x uint64) uint192 {
	middle, low := bits.Mul64(x, x)
	return a.plus(uint192{0, middle, low})
}

// squareTimes is x²·n.
func squareTimes(x, n uint64) uint192 {
	upper, lower := bits.Mul64(x, x)
	high, middle := bits.Mul64(upper, n)
	carried, low := bits.Mul64(lower, n)
	return uint192{high, middle, 0}.plus(uint192{0, carried, low})
}

func (a uint192) big() *big.Int {
	return appendWord(appendWord(new(big.Int).SetUint64(a.high), a.middle), a.low)
}

func appendWord(n *big.Int, word uint64) *big.Int {
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(word))
}
