package reduce

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"runfs/internal/array"
	"runfs/internal/array/bins"
	"runfs/internal/work"
)

// binnedTrial is a histogram or a profile of a trial's values, and what a plain loop gives. Bin i is from i-2 up to i-1.
func binnedTrial(rng *rand.Rand, c trial) (binned func() array.Array, want []float64) {
	t, shape, n := c.stored.DType(), c.stored.Shape(), 1+rng.IntN(9)
	b, _ := bins.Parse(fmt.Sprintf("-2:%d:1", n-2))
	axes := len(shape) - 1
	isProfile := axes > 0 && rng.IntN(2) == 0
	if isProfile {
		axes = 1 + rng.IntN(axes)
	}
	image := shape[len(shape)-axes:]
	each, images := int(array.Count(image)), int(array.Count(shape[:len(shape)-axes]))
	places, weights := make([]float64, each), slices.Repeat([]float64{1}, each)
	pixels := Pixels{Places: array.FromBytes(array.Float64, image, asBytes(places))}
	if rng.IntN(2) == 0 {
		pixels.Weights = array.FromBytes(array.Float64, image, asBytes(weights))
	}
	for i := range places {
		places[i] = rng.Float64()*12 - 3
		if pixels.Weights != nil {
			weights[i] = 0.5 + rng.Float64()
		}
	}
	want, totals := make([]float64, images*n), make([]float64, images*n)
	for i := range images * each {
		x := array.Float64At(t, c.stored.data, i)
		place, added := x, 1.0
		if isProfile {
			place, added = places[i%each], x
		}
		if bin := math.Floor(place) + 2; x == x && (c.gaps == nil || c.gaps[i] == 0) && bin >= 0 && bin < float64(n) {
			want[i/each*n+int(bin)] += added
			totals[i/each*n+int(bin)] += weights[i%each]
		}
	}
	if !isProfile {
		return func() array.Array { return c.input().Histogram(b) }, want
	}
	for i := range want {
		want[i] /= totals[i]
	}
	return func() array.Array { return c.input().Profile(b, pixels) }, want
}

func TestBinsAgreeWithAPlainLoop(t *testing.T) {
	forTrials(t, 400, func(rng *rand.Rand, c trial, _ Statistic) error {
		binned, want := binnedTrial(rng, c)
		a := binned()
		region := array.Whole(a.Shape())
		for i, axis := range region {
			if axis.Count > 0 && rng.IntN(3) == 0 {
				start, step := rng.Int64N(axis.Count), 1+rng.Int64N(2)
				region[i] = array.Axis{Start: start, Step: step, Count: 1 + rng.Int64N((axis.Count-1-start)/step+1)}
				region[i].Dropped = region[i].Count == 1 && rng.IntN(2) == 0
			}
		}
		data, err := readAll(withPool(), array.Slice(a, region))
		for i := 0; i < len(data)/8 && err == nil; i++ {
			got, want := array.Float64At(a.DType(), data, i), want[region.Locate(int64(i), a.Shape())]
			if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-9*math.Abs(want) {
				return fmt.Errorf("value %d of %v in %v is %v, want %v", i, region, a.Shape(), got, want)
			}
		}
		return err
	})
}

func TestBinsHaveTheSameBytesInAnyReads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	forTrials(t, 100, func(rng *rand.Rand, c trial, _ Statistic) error {
		binned, _ := binnedTrial(rng, c)
		runtime.GOMAXPROCS(1)
		want, err := readAll(withPool(), binned())
		runtime.GOMAXPROCS(5)
		ctx, a, got := withPool(), binned(), make([]byte, len(want))
		for at := 0; at < len(got) && err == nil; {
			n := 1 + rng.IntN(len(got)-at)
			err = array.ReadBytes(ctx, a, int64(at), got[at:at+n])
			at += n
		}
		if err == nil && !bytes.Equal(got, want) {
			return fmt.Errorf("the bytes of %v differ", a.Shape())
		}
		return err
	})
}

func TestAChainOfBinsGroupsAndWeightsReadsEachChunkOnce(t *testing.T) {
	shape := []int64{24, 256, 256}
	b, _ := bins.Parse("0:65536:1024")
	pixels := Pixels{Places: randomFrames(shape[1:], shape[1:]).Array}
	for _, chunks := range [][]int64{{1, 256, 256}, {4, 64, 256}, {24, 16, 16}} {
		frames, weights := randomFrames(shape, chunks), floats(slices.Repeat([]float64{2}, 24)...)
		for name, values := range map[string]array.Array{
			"frames": frames, "histograms": Input{Values: frames}.Histogram(b), "profiles": Input{Values: frames}.Profile(b, pixels),
		} {
			frames.decodes = 0
			ctx := withPool()
			for _, s := range Statistics {
				mustRead(ctx, t, Input{Values: values, Weights: weights, ID: work.ID{1}}.Stats(s, cells(24, 3)))
			}
			if want := boxes(chunks, array.Whole(shape)); frames.decodes != want {
				t.Errorf("%s in chunks of %v: %d chunks were read, and there are %d", name, chunks, frames.decodes, want)
			}
		}
	}
}

func TestTheGroupsOfScalarsAreReadOnceForSizesAndStatistics(t *testing.T) {
	old := limits
	defer func() { limits = old }()
	limits.windowEntries, limits.pieceElements = 100, 100
	const entries, n = 1000, 30_000
	groupOf, want := make([]int32, entries), make([]int64, n)
	for i := range groupOf {
		if groupOf[i] = int32(i*i%(n+1)) - 1; groupOf[i] != NoGroup {
			want[groupOf[i]]++
		}
	}
	values := randomFrames([]int64{entries}, []int64{100})
	of := newStored(array.DType{Kind: array.Int, Size: 4}, []int64{entries}, []int64{entries}, asBytes(groupOf))
	ctx, in, groups := withPool(), Input{Values: values}, GroupsOf(n, of, work.ID{})
	sizes, err := in.Sizes(ctx, groups)
	counts := array.View[int64](mustRead(ctx, t, in.Stats(Count, groups)))
	if err != nil || !slices.Equal(sizes, want) || !slices.Equal(counts, want) || of.decodes != 10 || values.decodes != 10 {
		t.Errorf("wrong sizes or counts, or %d and %d reads of 10 windows: %v", of.decodes, values.decodes, err)
	}
	if sizes, err = groups.Sizes(ctx); err != nil || !slices.Equal(sizes, want) {
		t.Errorf("wrong sizes without a pass: %v", err)
	}
}
