package reduce

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"runfs/internal/array"
	"runfs/internal/work"
)

var uint16Type = array.DType{Kind: array.Uint, Size: 2}

func randomFrames(shape, chunks []int64) *stored {
	data := make([]byte, 2*array.Count(shape))
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return newStored(uint16Type, shape, chunks, data)
}

func mustRead(ctx context.Context, t *testing.T, a array.Array) []byte {
	t.Helper()
	data, err := readAll(ctx, a)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func cells(entries, n int64) *Groups {
	groupOf := make([]int64, entries)
	for i := range groupOf {
		groupOf[i] = int64(i) % n
	}
	return groupsOf(n, groupOf)
}

func TestWideFramesAgreeWithExactArithmetic(t *testing.T) {
	c := trial{stored: randomFrames([]int64{11, 7, 45}, []int64{1, 7, 45}), axes: []int{0}}
	for _, s := range Statistics {
		if err := c.check(s, Input{Values: c.stored}.Stats(s, nil)); err != nil {
			t.Error(s, err)
		}
	}
}

func TestEachChunkIsReadOnce(t *testing.T) {
	shape := []int64{24, 2, 256, 256}
	for _, chunks := range [][]int64{{1, 1, 256, 256}, {1, 2, 256, 256}, {4, 1, 64, 256}, {24, 1, 16, 16}, {2, 2, 256, 8}} {
		frames := randomFrames(shape, chunks)
		in := Input{Values: frames}
		for name, of := range map[string]func(Statistic) array.Array{
			"stats":   func(s Statistic) array.Array { return in.Stats(s, nil) },
			"groups":  func(s Statistic) array.Array { return in.Stats(s, cells(24, 3)) },
			"sums":    func(Statistic) array.Array { return in.Axes(Sum, []int{1, 2, 3}) },
			"columns": func(Statistic) array.Array { return in.Axes(Max, []int{0, 2}) },
			"nested": func(s Statistic) array.Array {
				return Input{Values: in.Axes(Sum, []int{3}), ID: work.ID{1}}.Stats(s, nil)
			},
		} {
			frames.decodes = 0
			ctx := withPool()
			for _, s := range Statistics {
				mustRead(ctx, t, of(s))
			}
			if want := boxes(chunks, array.Whole(shape)); frames.decodes != want {
				t.Errorf("%s in chunks of %v: %d chunks were read, and there are %d", name, chunks, frames.decodes, want)
			}
		}
	}
}

func TestAReadCostsOnlyWhatIsUnderIt(t *testing.T) {
	frames := randomFrames([]int64{32, 2, 256, 256}, []int64{1, 1, 256, 256})
	for name, c := range map[string]struct {
		make             func(Input) array.Array
		first, n, chunks int64
	}{
		"three sums":           {func(in Input) array.Array { return in.Axes(Sum, []int{1, 2, 3}) }, 5, 3, 6},
		"a module of one cell": {func(in Input) array.Array { return in.Stats(Mean, cells(32, 8)) }, 3 << 16, 1 << 16, 4},
	} {
		frames.decodes = 0
		if err := c.make(Input{Values: frames}).Read(t.Context(), c.first, make([]byte, 8*c.n)); err != nil {
			t.Fatal(err)
		}
		if frames.decodes != c.chunks {
			t.Errorf("%s: %d chunks were read, want %d", name, frames.decodes, c.chunks)
		}
	}
}

func TestAStoppedPassGoesOnWhereItWas(t *testing.T) {
	old := limits
	defer func() { limits = old }()
	limits.blockBytes = 64
	frames := randomFrames([]int64{4000, 32}, []int64{1, 32})
	want := mustRead(withPool(), t, Input{Values: frames}.Stats(Std, nil))
	frames.decodes = 0
	failure, failed := errors.New("the disk is away"), atomic.Bool{}
	frames.before = func(_ context.Context, region array.Region) error {
		if region[0].Start == 3000 && !failed.Swap(true) {
			return failure
		}
		return nil
	}
	ctx, std := withPool(), Input{Values: frames}.Stats(Std, nil)
	if _, err := readAll(ctx, std); !errors.Is(err, failure) {
		t.Fatalf("the first read gave %v", err)
	}
	if !bytes.Equal(mustRead(ctx, t, std), want) || frames.decodes > 6000 {
		t.Errorf("other bytes, or %d reads of 4000 chunks", frames.decodes)
	}
}

// vast is zeros, but for its last row of sevens.
type vast struct{ array.Array }

func (v vast) Density() float64 { return 0 }

func (v vast) Next(_ context.Context, first int64, hole bool) (int64, error) {
	lastRow := array.Len(v) - v.Shape()[1]
	if hole && first >= lastRow {
		return array.Len(v), nil
	} else if hole {
		return first, nil
	}
	return max(first, lastRow), nil
}

func (v vast) Read(_ context.Context, first int64, dst []byte) error {
	clear(dst)
	for i := max(0, array.Len(v)-v.Shape()[1]-first); 2*i < int64(len(dst)); i++ {
		dst[2*i] = 7
	}
	return nil
}

func TestHolesAreNotRead(t *testing.T) {
	const rows = 1 << 44
	in := Input{Values: vast{array.Constant(uint16Type, []int64{rows, 3}, nil)}}
	for s, want := range map[Statistic][]byte{
		Count: asBytes([]int64{rows}), Sum: asBytes([]int64{7}), Mean: asBytes([]float64{7.0 / rows}), Min: {0, 0}, Max: {7, 0},
	} {
		if got := mustRead(withPool(), t, in.Stats(s, nil)); !bytes.Equal(got, slices.Repeat(want, 3)) {
			t.Errorf("%v is %v, want %v", s, got, want)
		}
	}
}

// lostIndex cannot tell where it is unwritten.
type lostIndex struct{ array.Array }

var errLostIndex = errors.New("the index is damaged")

func (lostIndex) Alike(context.Context, int64) (int64, bool, error) { return 0, false, errLostIndex }

func TestADamagedIndexFailsOnlyAPassThatWouldNotEnd(t *testing.T) {
	for rows, want := range map[int64]error{1000: nil, 1 << 44: errLostIndex} {
		in := Input{Values: lostIndex{array.Constant(uint16Type, []int64{rows, 3}, []byte{7, 0})}}
		if _, err := readAll(withPool(), in.Stats(Max, nil)); !errors.Is(err, want) {
			t.Errorf("%d rows: got %v", rows, err)
		}
	}
}
