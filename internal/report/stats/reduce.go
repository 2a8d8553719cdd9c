package stats

import (
	"context"
	"math"
	"math/big"
	"slices"

	"runfs/internal/array"
	"runfs/internal/format"
)

// reduced is the one value of a column.
type reduced struct {
	// A column of integers has the value key + fraction, which float64 might not hold.
	key      uint64
	fraction float64
	float    float64
}

func (c *columns) exactly(key uint64) reduced { return reduced{key: key, float: c.float(key)} }

// reduce returns a function that gives each column's value.
func (c *columns) reduce(ctx context.Context, method string) (func(column int) reduced, error) {
	keys, ok := map[string][]uint64{"min": c.low, "max": c.high, "first": c.first}[method]
	if !ok && slices.Equal(c.low, c.high) {
		keys, ok = c.low, true
	}
	switch {
	case ok:
		return func(column int) reduced { return c.exactly(keys[column]) }, nil
	case method == "mean" && c.kind == array.Float:
		return c.floatMeans(ctx)
	case method == "mean":
		return c.integerMeans(ctx)
	}
	lower, upper, err := c.middles(ctx)
	return func(column int) reduced { return c.midpoint(lower[column], upper[column]) }, err
}

func (c *columns) midpoint(lower, upper uint64) reduced {
	if c.kind != array.Float {
		r := reduced{key: lower + (upper-lower)/2, fraction: float64((upper-lower)%2) / 2}
		r.float = c.float(r.key) + r.fraction
		return r
	}
	a, b := c.float(lower), c.float(upper)
	if math.IsInf(a+b, 0) {
		return reduced{float: a/2 + b/2}
	}
	return reduced{float: (a + b) / 2}
}

func (c *columns) integerMeans(ctx context.Context) (func(column int) reduced, error) {
	sums := make([]uint128, c.width)
	err := c.pass(ctx, func(column int, key uint64, times int64) {
		sums[column], _ = sums[column].plusProduct(key, uint64(times))
	}, nil)
	return func(column int) reduced {
		rows, sum := big.NewInt(c.rows), bigInt(sums[column].high, sums[column].low)
		key, rest := new(big.Int).QuoRem(sum, rows, new(big.Int))
		sum.Sub(sum, new(big.Int).Mul(bigInt(c.zero), rows))
		mean, _ := new(big.Rat).SetFrac(sum, rows).Float64()
		return reduced{key.Uint64(), float64(rest.Int64()) / float64(c.rows), mean}
	}, err
}

func (c *columns) floatMeans(ctx context.Context) (func(column int) reduced, error) {
	sums, scales := make([]compensatedSum, c.width), make([]float64, c.width)
	for column := range scales {
		scales[column] = 1
		if max(-c.float(c.low[column]), c.float(c.high[column])) > 0x1p900 {
			scales[column] = 0x1p-64 // against overflow
		}
	}
	err := c.pass(ctx, func(column int, key uint64, times int64) {
		sums[column] = sums[column].plus(product(c.float(key)*scales[column], float64(times)))
	}, nil)
	return func(column int) reduced {
		if c.low[column] == c.high[column] {
			return c.exactly(c.low[column])
		}
		mean := (sums[column].sum + sums[column].lost) / float64(c.rows) / scales[column]
		return reduced{float: min(max(mean, c.float(c.low[column])), c.float(c.high[column]))}
	}, err
}

// distance is how far a key's number lies from r.
func (k keying) distance(key uint64, r reduced) float64 {
	switch {
	case k.kind == array.Float && k.float(key) == r.float: // infinities too
		return 0
	case k.kind == array.Float:
		return math.Abs(k.float(key) - r.float)
	case key > r.key:
		return float64(key-r.key) - r.fraction
	}
	return float64(r.key-key) + r.fraction
}

func (k keying) appendReduced(dst []byte, r reduced) []byte {
	switch {
	case k.kind == array.Float:
		return format.AppendFloat(dst, r.float, k.size)
	case r.fraction == 0:
		return k.integer(r.key).Append(dst, 10)
	case math.Abs(r.float) < 1<<40:
		return format.AppendFloat(dst, r.float, 8)
	}
	exact := wide().SetInt(k.integer(r.key))
	return exact.Add(exact, wide().SetFloat64(r.fraction)).Append(dst, 'f', 4)
}
