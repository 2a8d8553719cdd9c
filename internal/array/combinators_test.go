package array

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

// dense is the naive model of an array of bytes.
type dense struct {
	shape  []int64
	values []byte
}

func (d dense) at(index ...int64) byte {
	var flat int64
	for axis, i := range index {
		flat = flat*d.shape[axis] + i
	}
	return d.values[flat]
}

func tabulate(shape []int64, value func(index []int64) byte) dense {
	d := dense{shape, make([]byte, Count(shape))}
	for flat := range d.values {
		index, rest := make([]int64, len(shape)), int64(flat)
		for axis := len(shape) - 1; axis >= 0; axis-- {
			index[axis], rest = rest%shape[axis], rest/shape[axis]
		}
		d.values[flat] = value(index)
	}
	return d
}

func randomDense(r *rand.Rand, shape []int64, limit int) (Array, dense) {
	d := tabulate(shape, func([]int64) byte { return byte(r.IntN(limit)) })
	return FromBytes(DType{Kind: Uint, Size: 1}, shape, d.values), d
}

func randomSlice(r *rand.Rand, a Array, d dense) (Array, dense) {
	region := Whole(d.shape)
	for i, extent := range d.shape {
		if extent > 0 && r.IntN(3) > 0 {
			start, step := r.Int64N(extent), 1+r.Int64N(3)
			region[i] = Axis{Start: start, Step: step, Count: 1 + r.Int64N((extent-start-1)/step+1)}
			region[i].Dropped = region[i].Count == 1 && r.IntN(2) == 0
		}
	}
	return Slice(a, region), tabulate(region.Shape(), func(index []int64) byte {
		var full []int64
		for _, axis := range region {
			full = append(full, axis.Start)
			if !axis.Dropped {
				full[len(full)-1], index = axis.Start+index[0]*axis.Step, index[1:]
			}
		}
		return d.at(full...)
	})
}

func randomTake(r *rand.Rand, a Array, d dense) (Array, dense) {
	rows := make([]int64, 1+r.IntN(6))
	for i := range rows {
		rows[i] = r.Int64N(d.shape[0]+1) - 1
	}
	taken := Take(a, int64(len(rows)), func(entry int64) Stretch {
		return Stretch{Part: int(min(rows[entry], 0)), Row: max(rows[entry], 0), Step: 1, Count: 1}
	})
	return taken, tabulate(slices.Concat([]int64{int64(len(rows))}, d.shape[1:]), func(index []int64) byte {
		if index[0] = rows[index[0]]; index[0] == Blank {
			return 0
		}
		return d.at(index...)
	})
}

func randomCombinator(r *rand.Rand, a Array, d dense) (Array, dense) {
	b, other := randomDense(r, d.shape, 256)
	switch choice := r.IntN(8); {
	case choice == 0:
		gaps, where := randomDense(r, d.shape, 2)
		return Fill(a, gaps, []byte{7}), tabulate(d.shape, func(index []int64) byte {
			return []byte{d.at(index...), 7}[where.at(index...)]
		})
	case choice == 1 || len(d.shape) == 0:
		shape := slices.Insert(slices.Clone(d.shape), r.IntN(len(d.shape)+1), 1)
		if r.IntN(3) == 0 {
			slices.Reverse(shape)
		}
		return Reshape(a, shape), dense{shape, d.values}
	case choice == 2:
		return Stack([]Array{b, a}), tabulate(slices.Insert(slices.Clone(d.shape), 1, 2), func(index []int64) byte {
			return []dense{other, d}[index[1]].at(slices.Concat(index[:1], index[2:])...)
		})
	case choice == 3:
		return Concat([]Array{a, b}), dense{slices.Concat([]int64{2 * d.shape[0]}, d.shape[1:]), slices.Concat(d.values, other.values)}
	case choice == 4:
		return randomTake(r, a, d)
	}
	return randomSlice(r, a, d)
}

func TestChainsOfCombinatorsAgreeWithANaiveModel(t *testing.T) {
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 0))
		a, want := randomDense(r, []int64{1 + r.Int64N(6), 1 + r.Int64N(5), 1 + r.Int64N(7)}, 256)
		for range 1 + r.IntN(6) {
			a, want = randomCombinator(r, a, want)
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
			if end, err := Next(t.Context(), a, first, false); err != nil || !IsZero(want.values[first:end]) {
				t.Fatalf("seed %d: %d to %d is no hole: %v", seed, first, end, err)
			}
		}
	}
}

// sliceRecorder stands for stored values, which take a region as one hyperslab.
type sliceRecorder struct {
	Array
	shapes *[][]int64
}

func (s sliceRecorder) Slice(region Region) Array {
	*s.shapes = append(*s.shapes, region.Shape())
	return Slice(s.Array, region)
}

func TestASliceReachesOnlyTheStoredValuesUnderIt(t *testing.T) {
	var shapes [2][][]int64
	var layers []Array
	for i := range shapes {
		stored := sliceRecorder{Constant(Int64, []int64{4, 1, 8, 8}, make([]byte, 8)), &shapes[i]}
		layers = append(layers, Reshape(Concat([]Array{stored, stored}), []int64{8, 8, 8}))
	}
	roi := SliceEntries(Convert(Stack(layers), Float64), Region{{1, 1, 1, true}, {2, 1, 3, false}, {0, 2, 2, false}})
	if err := roi.Read(t.Context(), 0, make([]byte, 8)); err != nil {
		t.Fatal(err)
	}
	if len(shapes[0]) != 0 || len(shapes[1]) != 1 || !slices.Equal(shapes[1][0], []int64{4, 1, 3, 2}) {
		t.Errorf("the layers were asked for %v", shapes)
	}
}

func TestConstantOfAnOddSizeRepeatsOverALongRead(t *testing.T) {
	const count = 50_000
	element, got := []byte{1, 2, 3}, make([]byte, 3*count)
	err := Constant(DType{Kind: Bytes, Size: 3}, []int64{count}, element).Read(t.Context(), 0, got)
	if err != nil || !bytes.Equal(got, bytes.Repeat(element, count)) {
		t.Errorf("wrong bytes, or the error %v", err)
	}
}
