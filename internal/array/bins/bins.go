// Package bins has ranges of equal width, with bounds that are exact in decimal, and finds the one that holds a number.
package bins

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"sync"

	"runfs/internal/array"
	"runfs/internal/fault"
)

const (
	// Most is the limit on bins, and on the groups of a statistic.
	Most = 1_000_000
	// maxNumberLength bounds the arithmetic on each bound.
	maxNumberLength = 64
)

// Bins is ranges that follow each other. Each has its lower bound, and not its upper one.
type Bins struct {
	Text string // as it was written

	low, high, width, denominator *big.Int
	count                         int64
	openEnded                     bool     // infinity is in the last bin
	finders                       sync.Map // by the name of a type
}

// Parse reads LOW:HIGH:WIDTH. With over Most bins, the error is fault.ErrTooLarge.
func Parse(text string) (*Bins, error) {
	fields := strings.Split(text, ":")
	if len(fields) != 3 {
		return nil, fmt.Errorf("bins are LOW:HIGH:WIDTH, not %q", text)
	}
	var numbers [3]*big.Rat
	for i, field := range fields {
		number, exact, err := parseNumber(field)
		if err != nil || !exact {
			return nil, fmt.Errorf("bins need three finite numbers, and %.70q is none", field)
		}
		numbers[i] = number
	}
	low, high, width := numbers[0], numbers[1], numbers[2]
	if low.Cmp(high) >= 0 || width.Sign() <= 0 {
		return nil, errors.New("bins need a LOW below HIGH, and a positive WIDTH")
	}
	b := newBins(text, low, high, width)
	count := ceilDiv(new(big.Int).Sub(b.high, b.low), b.width)
	if count.Cmp(big.NewInt(Most)) > 0 {
		return nil, fault.New(fault.ErrTooLarge, "%s is more bins than the limit of a million; make them wider", text)
	}
	b.count = count.Int64()
	return b, nil
}

// ParseRange reads LOW:HIGH as one bin. Either bound may be empty, and HIGH may be "end".
func ParseRange(text string) (*Bins, error) {
	lowText, highText, found := strings.Cut(text, ":")
	if !found {
		return nil, fmt.Errorf("a range is LOW:HIGH, not %q", text)
	}
	openEnded := highText == "" || highText == "end"
	if openEnded {
		highText = "inf"
	}
	low, _, lowErr := parseNumber(cmp.Or(lowText, "-inf"))
	high, _, highErr := parseNumber(highText)
	if err := cmp.Or(lowErr, highErr); err != nil {
		return nil, err
	}
	b := newBins(text, low, high, new(big.Rat).Sub(high, low))
	b.count, b.openEnded = 1, openEnded
	return b, nil
}

// parseNumber is not exact beyond the range of float64, where it gives a number that compares alike with any value.
func parseNumber(text string) (number *big.Rat, exact bool, err error) {
	rounded, err := strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrSyntax) || math.IsNaN(rounded) || len(text) > maxNumberLength {
		return nil, false, fmt.Errorf("%.70q is not a number of up to %d characters", text, maxNumberLength)
	}
	beyond := new(big.Rat).SetInt(new(big.Int).Lsh(big.NewInt(int64(math.Copysign(1, rounded))), 1100))
	if math.IsInf(rounded, 0) {
		return beyond, false, nil
	}
	number, ok := new(big.Rat).SetString(text)
	if !ok || rounded == 0 && number.Sign() != 0 {
		return beyond.Inv(beyond), false, nil
	}
	return number, true, nil
}

func newBins(text string, low, high, width *big.Rat) *Bins {
	denominator := big.NewInt(1)
	for _, number := range []*big.Rat{low, high, width} {
		common := new(big.Int).GCD(nil, nil, denominator, number.Denom())
		denominator.Mul(denominator, number.Denom()).Div(denominator, common)
	}
	numerator := func(number *big.Rat) *big.Int {
		n := new(big.Int).Mul(number.Num(), denominator)
		return n.Div(n, number.Denom())
	}
	return &Bins{Text: text, low: numerator(low), high: numerator(high), width: numerator(width), denominator: denominator}
}

// Len is the number of bins.
func (b *Bins) Len() int64 { return b.count }

// Weight is the most memory that the bins hold, once they have been used on one type.
func (b *Bins) Weight() int64 { return max(8*b.count, 4<<16) }

// bound is the numerator of bin i's lower bound, or for Len of the last bin's upper one.
func (b *Bins) bound(i int64) *big.Int {
	bound := big.NewInt(i)
	if i == b.count {
		return bound.Set(b.high)
	}
	return bound.Mul(bound, b.width).Add(bound, b.low)
}

// Middles is the middle of each bin, as float64.
func (b *Bins) Middles() array.Array {
	twice := new(big.Int).Lsh(b.denominator, 1)
	return array.Compute(array.Float64, b.count, func(i int64) (uint64, error) {
		sum := b.bound(i)
		return math.Float64bits(quotient(sum.Add(sum, b.bound(i+1)), twice)), nil
	})
}

// quotient is the float64 nearest to a fraction.
func quotient(numerator, denominator *big.Int) float64 {
	if numerator.BitLen() <= 53 && denominator.BitLen() <= 53 { // both are exact, so only the division rounds
		return float64(numerator.Int64()) / float64(denominator.Int64())
	}
	x, _ := new(big.Rat).SetFrac(numerator, denominator).Float64()
	return x
}

// ceilDiv divides n, in place, by a positive number, and rounds up.
func ceilDiv(n, by *big.Int) *big.Int {
	return n.Neg(n.Div(n.Neg(n), by))
}
