package reduce

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func checkLanes[T float](t *testing.T, r *rand.Rand) {
	row, exact, count := make([]T, leastInLanes+r.IntN(300)), new(big.Float).SetPrec(2000), int64(0)
	for i := range row {
		row[i] = T(math.NaN())
		if r.IntN(9) > 0 {
			row[i] = T(r.NormFloat64() * math.Pow(10, float64(r.IntN(12))))
			exact.Add(exact, big.NewFloat(float64(row[i])))
			count++
		}
	}
	want, _ := exact.Float64()
	if got := plusRow(floatSum{}, row); got.total() != want || got.count != count {
		t.Fatalf("got %v of %d values, want %v of %d", got.total(), got.count, want, count)
	}
	row[r.IntN(leastInLanes)] = T(math.Inf(r.IntN(2) - 1))
	if got := plusRow(floatSum{}, row).total(); !math.IsInf(got, 0) {
		t.Fatalf("with an infinity, the sum is %v", got)
	}
	var plain, vectors lanes
	sumInLanes(&plain, row[:leastInLanes])
	if sumInVectors(&vectors, row[:leastInLanes]) && fmt.Sprint(plain) != fmt.Sprint(vectors) {
		t.Fatalf("vectors give %v, and plain code %v", vectors, plain)
	}
}

func TestLongRowsAreSummedAlikeWithAndWithoutVectors(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 200 {
		checkLanes[float32](t, r)
		checkLanes[float64](t, r)
	}
}
