package reduce

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"runfs/internal/array"
	"runfs/internal/fault"
)

func floats(x ...float64) array.Array {
	return array.FromBytes(array.Float64, []int64{int64(len(x))}, asBytes(x))
}

// weightedModel is the sum, the mean or the std in exact arithmetic, of finite values.
func weightedModel(s Statistic, values, weights []*big.Float) *big.Float {
	zero := func() *big.Float { return new(big.Float).SetPrec(2000) }
	sum, weight, squares := zero(), zero(), zero()
	for i, x := range values {
		sum.Add(sum, zero().Mul(x, weights[i]))
		weight.Add(weight, weights[i])
	}
	switch {
	case len(values) == 0 || s != Sum && weight.Sign() == 0:
		return nil
	case s == Sum:
		return sum
	}
	mean := sum.Quo(sum, weight)
	if s == Mean {
		return mean
	}
	for i, x := range values {
		apart := zero().Sub(x, mean)
		squares.Add(squares, apart.Mul(apart, apart).Mul(apart, weights[i]))
	}
	squares.Quo(squares, weight)
	if squares.Sign() < 0 {
		return nil
	}
	return squares.SetPrec(100).Sqrt(squares)
}

func TestWeightedResultsAgreeWithExactArithmetic(t *testing.T) {
	forTrials(t, 400, func(rng *rand.Rand, c trial, s Statistic) error {
		dtype, shape := c.stored.DType(), c.stored.Shape()
		if c.groupOf == nil || dtype.Kind != array.Float && dtype.Size == 8 && (s == Std || s == Sum || s == Mean) {
			return nil // such integers are rounded first
		}
		weights := make([]float64, shape[0])
		for i := range weights {
			weights[i] = []float64{0, math.NaN(), math.Inf(1), 1, 3, 0.125, 1 << 20, 7}[rng.IntN(8)]
		}
		in := c.input()
		in.Weights = floats(weights...)
		a, ctx := in.Stats(s, groupsOf(c.groups, c.groupOf)), withPool()
		element := make([]byte, a.DType().Size)
		for result, inputs := range c.inputs(array.Len(a)) {
			var values, ofValues []*big.Float
			finite := true
			for _, i := range inputs {
				x, w := exactly(dtype, c.stored.data[i*dtype.Size:]), weights[int64(i)/array.Count(shape[1:])]
				if x != nil && w-w == 0 {
					values, ofValues, finite = append(values, x), append(ofValues, big.NewFloat(w)), finite && !x.IsInf()
				}
			}
			var want *big.Float
			var wantErr error
			switch {
			case s == Min || s == Max || s == Count:
				want, wantErr = model(s, dtype, values)
			case !finite:
				continue
			default:
				want = weightedModel(s, values, ofValues)
			}
			if want != nil && want.MantExp(nil) < -500 { // the model's own rounding
				want = new(big.Float)
			}
			err := a.Read(ctx, int64(result), element)
			tolerance := map[Statistic]float64{Mean: 5e-16, Sum: 5e-16, Std: 1e-9}[s]
			if got := exactly(a.DType(), element); !errors.Is(err, wantErr) || err == nil && !agree(got, want, tolerance) {
				return fmt.Errorf("result %d is %.20g, %v; want %.20g, %v", result, got, err, want, wantErr)
			}
		}
		return nil
	})
}

func TestNegativeAndVanishingWeights(t *testing.T) {
	nan := math.NaN()
	for name, c := range map[string]struct {
		values, weights []float64
		sum, mean, std  float64
	}{
		"a sum that passes 0":     {[]float64{2, 2, 0, 4}, []float64{1, -1, 2, 2}, 8, 2, 2},
		"a part taken away":       {[]float64{0, 4, 10, 10}, []float64{1, 1, 3, -3}, 4, 2, 2},
		"all negative":            {[]float64{0, 4}, []float64{-1, -1}, -4, 2, 2},
		"in balance":              {[]float64{1, 3}, []float64{1, -1}, -2, nan, nan},
		"a far and light value":   {[]float64{1 << 40, 0, 4}, []float64{0x1p-200, 1, 1}, 4, 2, 2},
		"no weight that is known": {[]float64{1}, []float64{nan}, nan, nan, nan},
	} {
		in := Input{Values: floats(c.values...), Weights: floats(c.weights...)}
		for s, want := range map[Statistic]float64{Sum: c.sum, Mean: c.mean, Std: c.std} {
			got := array.View[float64](mustRead(withPool(), t, in.Stats(s, nil)))[0]
			if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-12 {
				t.Errorf("%s: the %s is %v, want %v", name, s, got, want)
			}
		}
	}
}

func TestMarkedValuesHaveNoWeight(t *testing.T) {
	int16Type := array.DType{Kind: array.Int, Size: 2}
	in := Input{
		Values: array.FromBytes(int16Type, []int64{2, 2}, asBytes([]int16{5, -1, 1, -1})), Weights: floats(3, 1),
		Marked: array.Marking{Type: int16Type, Values: [][]byte{{0xff, 0xff}}},
	}
	if got := array.View[float64](mustRead(withPool(), t, in.Overall(Mean)))[0]; got != 4 {
		t.Errorf("the mean is %v", got)
	}
	if _, err := readAll(withPool(), in.Stats(Min, nil)); !errors.Is(err, fault.ErrNoData) {
		t.Errorf("the least of no integers gave %v", err)
	}
}
