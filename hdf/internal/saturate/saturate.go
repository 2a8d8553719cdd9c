// Package saturate does arithmetic on sizes from a file, which may be anything.
// Arguments are never negative. A result that does not fit is Max, which then
// fails whatever bound it is checked against.
package saturate

import (
	"math"
	"math/bits"
)

// Max stands for every result that is too large.
const Max = math.MaxInt64

// Int narrows a number.
func Int(n uint64) int64 { return int64(min(n, Max)) }

// Add returns a+b.
func Add(a, b int64) int64 { return Int(uint64(a) + uint64(b)) }

// Mul returns a*b.
func Mul(a, b int64) int64 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	if high != 0 {
		return Max
	}
	return Int(low)
}

// Product multiplies all the factors.
func Product(factors []int64) int64 {
	product := int64(1)
	for _, factor := range factors {
		product = Mul(product, factor)
	}
	return product
}

// CeilDiv returns a/b, rounded up.
func CeilDiv(a, b int64) int64 {
	if a == 0 {
		return 0
	}
	return (a-1)/b + 1
}
