package reduce

import (
	"context"
	"math/rand/v2"
	"sync"
	"testing"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/budget"
	"runfs/internal/work"
)

// withPool returns a context that has cached nothing.
func withPool() context.Context {
	return work.In(context.Background(), work.NewPool(cache.New(1<<30), budget.Budget{ShortPasses: 1 << 30, LongPasses: 1 << 30}))
}

// useSmallParts makes small arrays take many passes, rounds and blocks.
func useSmallParts(t *testing.T, rng *rand.Rand) {
	old := limits
	t.Cleanup(func() { limits = old })
	size := func(least, powers int) int64 { return int64(least) << rng.IntN(powers) }
	limits.tileResults, limits.groupedResults, limits.stripResults = size(1, 10), size(1, 10), size(1, 8)
	limits.mostTotalsBytes, limits.blockBytes, limits.mostBlockBytes = size(256, 10), size(8, 10), size(64, 10)
	limits.skippedBytes, limits.windowEntries, limits.pieceElements = size(1, 10), size(1, 7), size(1, 7)
}

func readAll(ctx context.Context, a array.Array) ([]byte, error) {
	data := make([]byte, array.ByteLen(a))
	return data, a.Read(ctx, 0, data)
}

// stored is values in chunks, with one hole. It counts how often each chunk is asked for.
type stored struct {
	array.Array
	data               []byte
	chunks             []int64
	holeStart, holeEnd int64
	fillStart, fillEnd int64                                                // a run of one value
	before             func(ctx context.Context, region array.Region) error // is called for each read

	mu      sync.Mutex
	decodes int64
}

func newStored(t array.DType, shape, chunks []int64, data []byte) *stored {
	return &stored{Array: array.FromBytes(t, shape, data), data: data, chunks: chunks}
}

func (s *stored) Chunks() array.Chunks {
	return array.Chunks{Shape: s.chunks, Bytes: array.Count(s.chunks) * int64(s.DType().Size)}
}

func (s *stored) Density() float64 {
	return 1 - float64(s.holeEnd-s.holeStart)/float64(max(1, array.Len(s)))
}

func (s *stored) Next(_ context.Context, first int64, hole bool) (int64, error) {
	switch inside := s.holeStart <= first && first < s.holeEnd; {
	case inside == hole:
		return first, nil
	case inside:
		return s.holeEnd, nil
	case first < s.holeStart && s.holeStart < s.holeEnd:
		return s.holeStart, nil
	}
	return array.Len(s), nil
}

func (s *stored) Alike(_ context.Context, first int64) (int64, bool, error) {
	switch {
	case first < s.fillStart:
		return s.fillStart, false, nil
	case first < s.fillEnd:
		return s.fillEnd, true, nil
	}
	return array.Len(s), false, nil
}

func (s *stored) Read(ctx context.Context, first int64, dst []byte) error {
	return s.Slice(array.Whole(s.Shape())).Read(ctx, first, dst)
}

func (s *stored) Slice(region array.Region) array.Array {
	return &storedRegion{array.Slice(s.Array, region), s, region}
}

type storedRegion struct {
	array.Array
	stored *stored
	region array.Region
}

func (r *storedRegion) Read(ctx context.Context, first int64, dst []byte) error {
	s, touched := r.stored, int64(1)
	if s.before != nil {
		if err := s.before(ctx, r.region); err != nil {
			return err
		}
	}
	for i, axis := range r.region {
		touched *= (axis.Start+(axis.Count-1)*axis.Step)/s.chunks[i] - axis.Start/s.chunks[i] + 1
	}
	s.mu.Lock()
	s.decodes += touched
	s.mu.Unlock()
	return r.Array.Read(ctx, first, dst)
}

func (r *storedRegion) Density() float64 { return r.stored.Density() }

func (r *storedRegion) Alike(context.Context, int64) (int64, bool, error) {
	return r.region.Len(), r.within(r.stored.fillStart, r.stored.fillEnd), nil
}

func (r *storedRegion) within(first, end int64) bool {
	shape := r.stored.Shape()
	return first <= r.region.Locate(0, shape) && r.region.Locate(r.region.Len()-1, shape) < end
}

// Next knows of a hole only if all the region is in it.
func (r *storedRegion) Next(_ context.Context, first int64, hole bool) (int64, error) {
	return array.NextWithoutHoles(r, first, hole != r.within(r.stored.holeStart, r.stored.holeEnd)), nil
}
