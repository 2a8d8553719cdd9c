package reduce

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/work"
)

// A trial is a random reduction of a random array.
type trial struct {
	stored  *stored
	gaps    []byte
	axes    []int
	groupOf []int64 // nil unless entries are grouped; -1 for none
	groups  int64
}

func randomValue(rng *rand.Rand, t array.DType, style int, dst []byte) {
	for i := range dst {
		dst[i] = byte(rng.Uint32())
	}
	if t.Kind != array.Float {
		if style == 0 {
			clear(dst[1:])
		}
		return
	}
	x := []float64{rng.NormFloat64(), 1000 + rng.NormFloat64()/1e9, rng.NormFloat64() * math.Pow(10, rng.Float64()*4)}[style]
	switch odds := rng.IntN(400); {
	case odds < 40:
		x = math.NaN()
	case odds < 42 && style == 0:
		x = math.Inf(odds%2 - 1)
	}
	one := array.FromBytes(array.Float64, []int64{1}, asBytes([]float64{x}))
	if err := array.Convert(one, t).Read(context.Background(), 0, dst); err != nil {
		panic(err)
	}
}

func newTrial(rng *rand.Rand) trial {
	kinds := []array.DType{array.Boolean, {Kind: array.Float, Size: 2}, {Kind: array.Float, Size: 4}, array.Float64}
	for _, size := range []int{1, 2, 4, 8} {
		kinds = append(kinds, array.DType{Kind: array.Int, Size: size}, array.DType{Kind: array.Uint, Size: size})
	}
	t, shape := kinds[rng.IntN(len(kinds))], []int64{rng.Int64N(30)}
	for range rng.IntN(4) {
		shape = append(shape, []int64{1, 2, 3, 5, 7, 1 + rng.Int64N(40), rng.Int64N(3)}[rng.IntN(7)])
	}
	chunks := make([]int64, len(shape))
	for i, extent := range shape {
		chunks[i] = 1 + rng.Int64N(extent+2)
	}
	data, style := make([]byte, array.Count(shape)*int64(t.Size)), rng.IntN(3)
	for value := range slices.Chunk(data, t.Size) {
		randomValue(rng, t, style, value)
	}
	c := trial{stored: newStored(t, shape, chunks, data)}
	n := array.Count(shape)
	if rng.IntN(4) == 0 {
		c.gaps = make([]byte, n)
		for i, gap, period := 0, byte(0), int(array.Count(shape[1:])); i < len(c.gaps); i++ {
			if rng.IntN(6) == 0 {
				gap ^= 1
			}
			c.gaps[i] = gap
			if i >= period && i/period%4 != 0 {
				c.gaps[i] = c.gaps[i-period]
			}
		}
	}
	switch rng.IntN(3) {
	case 0:
		c.stored.fillStart = rng.Int64N(n + 1)
		c.stored.fillEnd = c.stored.fillStart + rng.Int64N(n-c.stored.fillStart+1)
		unwritten := data[c.stored.fillStart*int64(t.Size) : c.stored.fillEnd*int64(t.Size)]
		for value := range slices.Chunk(unwritten, t.Size) {
			copy(value, unwritten)
		}
	case 1:
		c.stored.holeStart = rng.Int64N(n + 1)
		c.stored.holeEnd = c.stored.holeStart + rng.Int64N(n-c.stored.holeStart+1)
		clear(data[c.stored.holeStart*int64(t.Size) : c.stored.holeEnd*int64(t.Size)])
	}
	if rng.IntN(2) == 0 {
		c.axes = rng.Perm(len(shape))[:rng.IntN(len(shape)+1)]
		return c
	}
	c.axes, c.groups, c.groupOf = []int{0}, 1+rng.Int64N(6), make([]int64, shape[0])
	for i := range c.groupOf {
		c.groupOf[i] = []int64{int64(i) % c.groups, int64(i) * c.groups / shape[0], rng.Int64N(c.groups)}[style]
		if rng.IntN(8) == 0 {
			c.groupOf[i] = -1
		}
	}
	return c
}

func (c trial) input() Input {
	in := Input{Values: c.stored}
	if c.gaps != nil {
		in.Gaps = array.FromBytes(array.Boolean, c.stored.Shape(), c.gaps)
	}
	return in
}

func (c trial) array(s Statistic, shared bool) array.Array {
	in := c.input()
	if c.groupOf == nil {
		return in.Axes(s, c.axes)
	}
	groups := groupsOf(c.groups, c.groupOf)
	if shared {
		return in.Stats(s, groups)
	}
	return in.Each(s, c.groups, func() *Groups { return groups })
}

func groupsOf(n int64, groupOf []int64) *Groups {
	of := array.FromBytes(array.Int64, []int64{int64(len(groupOf))}, asBytes(groupOf))
	return GroupsOf(n, array.Convert(of, array.DType{Kind: array.Int, Size: 4}), work.ID{})
}

func forTrials(t *testing.T, n uint64, try func(rng *rand.Rand, c trial, s Statistic) error) {
	for seed := range n {
		rng := rand.New(rand.NewPCG(seed, n))
		useSmallParts(t, rng)
		c, s := newTrial(rng), Statistics[rng.IntN(len(Statistics))]
		if err := try(rng, c, s); err != nil {
			t.Fatalf("seed %d: %v over %v of %v %v in chunks of %v, groups %v: %v",
				seed, s, c.axes, c.stored.DType(), c.stored.Shape(), c.stored.chunks, c.groupOf, err)
		}
	}
}

func TestResultsAgreeWithExactArithmetic(t *testing.T) {
	forTrials(t, 600, func(rng *rand.Rand, c trial, s Statistic) error { return c.check(s, c.array(s, rng.IntN(2) == 0)) })
}

func TestSizesCountEveryEntryOfAGroup(t *testing.T) {
	forTrials(t, 300, func(_ *rand.Rand, c trial, _ Statistic) error {
		want := make([]int64, c.groups)
		for _, group := range c.groupOf {
			if group >= 0 {
				want[group]++
			}
		}
		if c.groupOf == nil {
			return nil
		}
		got, err := c.input().Sizes(withPool(), groupsOf(c.groups, c.groupOf))
		if err == nil && !slices.Equal(got, want) {
			return fmt.Errorf("the sizes are %v, want %v", got, want)
		}
		return err
	})
}

func TestBytesAreTheSameWithAnyWorkersAndOffset(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	forTrials(t, 200, func(rng *rand.Rand, c trial, s Statistic) error {
		shared := rng.IntN(2) == 0
		runtime.GOMAXPROCS(1)
		want, err := readAll(withPool(), c.array(s, shared))
		if errors.Is(err, fault.ErrRange) || errors.Is(err, fault.ErrNoData) {
			return nil
		}
		for _, workers := range []int{1, 2, 7} {
			runtime.GOMAXPROCS(workers)
			for _, from := range []int{0, rng.IntN(len(want) + 1)} {
				ctx, a, got := withPool(), c.array(s, shared), make([]byte, len(want)-from)
				for at := 0; at < len(got) && err == nil; {
					n := 1 + rng.IntN(len(got)-at)
					err = array.ReadBytes(ctx, a, int64(from+at), got[at:at+n])
					at += n
				}
				if err != nil || !bytes.Equal(got, want[from:]) {
					return fmt.Errorf("%d workers read other bytes from %d on: %v", workers, from, err)
				}
			}
		}
		return nil
	})
}

func TestASliceHasTheValuesOfTheWhole(t *testing.T) {
	forTrials(t, 300, func(rng *rand.Rand, c trial, s Statistic) error {
		a, ctx := c.array(s, false), withPool()
		all, err := readAll(ctx, a)
		if err != nil || len(all) == 0 {
			return nil
		}
		region := array.Whole(a.Shape())
		for i, axis := range region {
			start, step := rng.Int64N(axis.Count), 1+rng.Int64N(2)
			region[i] = array.Axis{Start: start, Step: step, Count: 1 + rng.Int64N((axis.Count-1-start)/step+1)}
			region[i].Dropped = region[i].Count == 1 && rng.IntN(2) == 0
		}
		want, _ := readAll(ctx, array.Slice(array.FromBytes(a.DType(), a.Shape(), all), region))
		got, err := readAll(ctx, array.Slice(a, region))
		for i := 0; i < len(got) && err == nil; i += a.DType().Size {
			if !agree(exactly(a.DType(), got[i:]), exactly(a.DType(), want[i:]), 1e-14) {
				return fmt.Errorf("the region %v differs at byte %d", region, i)
			}
		}
		return err
	})
}
