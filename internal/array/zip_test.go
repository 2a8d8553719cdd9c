package array

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func int64Vector(values []int64) Array {
	return Compute(Int64, int64(len(values)), func(i int64) (uint64, error) { return uint64(values[i]), nil })
}

func randomBroadcast(r *rand.Rand, a Array, d dense) (Array, dense) {
	shape := slices.Concat(slices.Repeat([]int64{1}, r.IntN(2)), d.shape)
	for i := range shape {
		if shape[i] == 1 {
			shape[i] += r.Int64N(3)
		}
	}
	return Broadcast(a, shape), tabulate(shape, func(index []int64) byte {
		index = index[len(shape)-len(d.shape):]
		for i := range index {
			index[i] %= d.shape[i]
		}
		return d.at(index...)
	})
}

func randomLookup(r *rand.Rand, a Array, d dense) (Array, dense) {
	rows := make([]int64, 1+r.IntN(9))
	for i := range rows {
		rows[i] = r.Int64N(d.shape[0]+1) - 1
	}
	if r.IntN(2) == 0 {
		slices.Sort(rows)
	}
	return Lookup(a, int64Vector(rows)), tabulate(slices.Concat([]int64{int64(len(rows))}, d.shape[1:]), func(index []int64) byte {
		if index[0] = rows[index[0]]; index[0] == NoRow {
			return 0
		}
		return d.at(index...)
	})
}

func TestBroadcastsLookupsAndTransposesAgreeWithANaiveModel(t *testing.T) {
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 1))
		a, want := randomDense(r, []int64{1 + r.Int64N(6), 1 + r.Int64N(3), 1 + r.Int64N(3)}, 256)
		for range 1 + r.IntN(5) {
			switch before, choice := want, r.IntN(4); {
			case choice == 0:
				a, want = randomBroadcast(r, a, want)
			case choice == 1 && len(want.shape) > 0:
				a, want = randomLookup(r, a, want)
			case choice == 2:
				a, want = Transpose(a), tabulate(reversed(want.shape), func(index []int64) byte { return before.at(reversed(index)...) })
			default:
				a, want = randomSlice(r, a, want)
			}
		}
		if !slices.Equal(a.Shape(), want.shape) {
			t.Fatalf("seed %d: shape %v, want %v", seed, a.Shape(), want.shape)
		}
		for range 4 {
			first := r.Int64N(Len(a))
			got := slices.Repeat([]byte{99}, 1+r.IntN(int(Len(a)-first)))
			if err := a.Read(t.Context(), first, got); err != nil || !slices.Equal(got, want.values[first:][:len(got)]) {
				t.Fatalf("seed %d, from %d: got %v, %v; want %v", seed, first, got, err, want.values[first:][:len(got)])
			}
		}
	}
}

func TestZipComputesEveryTypeInFloat64(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	left, x := randomDense(r, []int64{3, zipBlock/2 + 1}, 100)
	right, y := randomDense(r, x.shape[1:], 5)
	operators := map[Operator]func(a, b float64) float64{
		Plus: func(a, b float64) float64 { return a + b }, Minus: func(a, b float64) float64 { return a - b },
		Times: func(a, b float64) float64 { return a * b }, Over: func(a, b float64) float64 { return a / b },
	}
	for kind, sizes := range map[Kind][]int{Int: {1, 2, 4, 8}, Uint: {1, 2, 4, 8}, Float: {2, 4, 8}} {
		for _, size := range sizes {
			for operator, want := range operators {
				got := make([]byte, 8*(len(x.values)-5))
				if err := Zip(Convert(left, DType{Kind: kind, Size: size}), operator, right).Read(t.Context(), 5, got); err != nil {
					t.Fatal(err)
				}
				for i, value := range View[float64](got) {
					a, b := float64(x.values[5+i]), float64(y.values[(5+i)%len(y.values)])
					if undefined := operator == Over && b == 0; undefined != math.IsNaN(value) || !undefined && value != want(a, b) {
						t.Fatalf("%c%d: %v %c %v gave %v", kind, size, a, operator, b, value)
					}
				}
			}
		}
	}
}

func TestASliceOfAZipReachesBothSides(t *testing.T) {
	var frames, dark [][]int64
	zipped := Zip(sliceRecorder{Constant(Int64, []int64{4, 8, 8}, make([]byte, 8)), &frames}, Minus,
		sliceRecorder{Constant(Int64, []int64{8, 8}, make([]byte, 8)), &dark})
	SliceEntries(zipped, Region{{2, 1, 3, false}, {0, 2, 2, false}})
	if len(frames) != 1 || len(dark) != 1 || Count(frames[0]) != 4*3*2 || Count(dark[0]) != 3*2 {
		t.Errorf("the frames were asked for %v, and the dark for %v", frames, dark)
	}
}
