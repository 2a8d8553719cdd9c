package reduce

import (
	"math"
	"slices"
	"testing"

	"runfs/internal/array"
)

func TestSteps(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for name, c := range map[string]struct {
		readings   array.Array
		resolution float64
		least      int64
		positions  []float64
		stepOf     []int64
	}{
		"a moving motor":        {floats(1, 1.25, 2, 3, 3.25), 0.5, 2, []float64{1.125, 3.125}, []int64{0, 0, -1, 1, 1}},
		"a drift, and a return": {floats(0, 0.25, 0.5, 0.75, 0, 0), 0.5, 1, []float64{0.125, 0.625, 0}, []int64{0, 0, 1, 1, 2, 2}},
		"gaps end no step":      {floats(nan, 1, inf, nan, 1), 0.5, 2, []float64{1}, []int64{-1, 0, -1, -1, 0}},
		"half the usual length": {
			floats(1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 4, 4, 4, 4, 4, 4, 4), 0.5, 0,
			[]float64{1, 4}, []int64{0, 0, 0, 0, 0, 0, 0, 0, -1, -1, -1, 1, 1, 1, 1, 1, 1, 1, 1},
		},
		"no step of two trains": {floats(1, 2), 0.5, 0, nil, []int64{-1, -1}},
		"no readings":           {floats(), 1, 2, nil, nil},
		"64-bit counters": {
			array.FromBytes(array.Int64, []int64{3}, asBytes([]int64{math.MinInt64, 1 << 60, 1<<60 + 1})),
			1, 1, []float64{math.MinInt64, 1 << 60, 1 << 60}, []int64{0, 1, 2},
		},
	} {
		scan, err := FindSteps(t.Context(), c.readings, c.resolution, c.least)
		if err != nil || !slices.Equal(scan.Positions, c.positions) || !slices.Equal(scan.StepOf, c.stepOf) {
			t.Errorf("%s: %v, %v", name, scan, err)
		}
	}
}
