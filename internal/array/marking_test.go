package array

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestMarkingAgreesWithComparingFloats(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, dtype := range []DType{
		{Kind: Int, Size: 1}, {Kind: Int, Size: 2}, {Kind: Int, Size: 4}, Int64, {Kind: Uint, Size: 1}, {Kind: Uint, Size: 2},
		{Kind: Uint, Size: 4}, Uint64, {Kind: Float, Size: 2}, {Kind: Float, Size: 4}, Float64,
	} {
		draw := func() ([]byte, float64) {
			x := float64(rng.IntN(20))
			if dtype.Kind != Uint {
				x -= 10
			}
			if dtype.Kind == Float && x == 3 {
				x = math.NaN()
			}
			element, _ := ParseElement(dtype, strconv.FormatFloat(x, 'g', -1, 64))
			return element, x
		}
		for range 20 {
			m, low, high := Marking{Type: dtype}, math.Inf(-1), math.Inf(1)
			var markers []float64
			for range rng.IntN(4) {
				element, x := draw()
				m.Values, markers = append(m.Values, element), append(markers, x)
			}
			if rng.IntN(2) == 0 {
				m.Min, low = draw()
			}
			if rng.IntN(2) == 0 {
				m.Max, high = draw()
			}
			const n = 5000 // over one batch
			var stored, wantWhere, wantReplaced []byte
			replacement := Largest(dtype)
			for range n {
				element, x := draw()
				stored, wantWhere = append(stored, element...), append(wantWhere, 0)
				if x < low || x > high || slices.ContainsFunc(markers, func(y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) }) {
					element, wantWhere[len(wantWhere)-1] = replacement, 1
				}
				wantReplaced = append(wantReplaced, element...)
			}
			a := FromBytes(dtype, []int64{n}, stored)
			for i, c := range []struct {
				got  Array
				want []byte
			}{
				{m.Where(a), wantWhere},
				{m.As(Float64).Where(Convert(a, Float64)), wantWhere},
				{m.Replace(a, replacement), wantReplaced},
			} {
				got := make([]byte, len(c.want))
				if err := c.got.Read(t.Context(), 0, got); err != nil || !bytes.Equal(got, c.want) {
					t.Fatalf("%v, values %v, range %v to %v: case %d differs (%v)", dtype, markers, low, high, i, err)
				}
			}
		}
	}
}
