package bp_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"runfs/bp"
)

func TestAgreesWithADIOS2(t *testing.T) {
	dtypes := strings.Fields("- |i1 <i2 <i4 <i8 |u1 <u2 <u4 <u8 <f4 <f8 <f8 <c8 <c16 |S")
	for name, steps := range expected() {
		d := must(load(name).open(t))
		if d.Steps() != len(steps) || d.Active || d.Cut != nil {
			t.Fatalf("%s has %d steps, is active (%t), and cut: %v", name, d.Steps(), d.Active, d.Cut)
		}
		for step, variables := range steps {
			outline := must(d.Outline(t.Context(), step))
			if len(outline.Variables) != len(variables)+1 { // each has one that is refused
				t.Errorf("%s, step %d: %d variables", name, step, len(outline.Variables))
			}
			for _, v := range outline.Variables {
				got, err := readAll(t.Context(), d, step, v.Name)
				want, isRead := variables[v.Name]
				switch {
				case !isRead && errors.Is(err, bp.ErrUnsupported) && strings.Contains(err.Error(), v.Name):
				case err != nil || !bytes.Equal(got, want.Data):
					t.Errorf("%s, step %d: %s differs: %v", name, step, v.Name, err)
				case !slices.Equal(v.Shape, want.Shape) || !strings.HasPrefix(want.DType, dtypes[v.Type]):
					t.Errorf("%s, step %d: %s is %v of type %d", name, step, v.Name, v.Shape, v.Type)
				}
			}
		}
	}
}

// randomSelection also returns the place in the whole array of each of its elements.
func randomSelection(random *rand.Rand, shape []int64) (slabs []bp.Slab, places []int64) {
	places = []int64{0}
	for _, length := range shape {
		s := bp.Slab{Step: 1, Count: length}
		if random.IntN(3) > 0 {
			s = bp.Slab{Start: random.Int64N(length), Step: 1 + random.Int64N(3)*random.Int64N(3)}
			s.Count = 1 + random.Int64N((length-1-s.Start)/s.Step+1)
		}
		var next []int64
		for _, outer := range places {
			for i := range s.Count {
				next = append(next, outer*length+s.Start+i*s.Step)
			}
		}
		slabs, places = append(slabs, s), next
	}
	return slabs, places
}

func isCovered(a *bp.Array, place int64) bool {
	for i := range a.Blocks() {
		block, rest, inside := a.Block(i), place, true
		for axis, length := range slices.Backward(a.Shape) {
			at := rest%length - block.Start[axis]
			inside, rest = inside && at >= 0 && at < block.Count[axis], rest/length
		}
		if inside {
			return true
		}
	}
	return false
}

func TestSelectionsAreThoseOfTheWholeArray(t *testing.T) {
	for name, steps := range expected() {
		d := must(load(name).open(t))
		for variable, want := range steps[len(steps)-1] {
			a, random := must(d.Array(t.Context(), len(steps)-1, variable)), rand.New(rand.NewPCG(1, 2))
			for i := 0; i < 60 && a.Blocks() > 0; i++ {
				if problem := checkSelection(t.Context(), random, a, want.Data); problem != "" {
					t.Fatalf("%s, %s, selection %d: %s", name, variable, i, problem)
				}
			}
		}
	}
}

func checkSelection(ctx context.Context, random *rand.Rand, a *bp.Array, whole []byte) (problem string) {
	slabs, places := randomSelection(random, a.Shape)
	first, size := random.IntN(len(places)), a.Type.Size()
	end := first + 1 + random.IntN(len(places)-first)
	var want, joined []byte
	for _, place := range places[first:end] {
		want = append(want, whole[place*size:][:size]...)
	}
	got := bytes.Repeat([]byte{0xa5}, len(want))
	if err := a.Read(ctx, slabs, int64(first), got); err != nil || !bytes.Equal(got, want) {
		return "Read differs"
	}
	extents, ok := a.Extents(ctx, slabs, int64(first), int64(end-first))
	for _, e := range extents {
		joined = append(joined, must(io.ReadAll(io.NewSectionReader(e.File, e.Offset, e.Length)))...)
	}
	if ok && !bytes.Equal(joined, want) {
		return "Extents differ"
	}
	for _, stored := range []bool{false, true} {
		next := first
		for next < len(places) && isCovered(a, places[next]) != stored {
			next++
		}
		if a.Next(slabs, int64(first), stored) != int64(next) {
			return "Next differs"
		}
	}
	used := end
	for used > 0 && !isCovered(a, places[used-1]) {
		used--
	}
	if a.End(slabs, int64(end)) != int64(used) {
		return "End differs"
	}
	return ""
}

type countingReader struct {
	io.ReaderAt
	bytes *atomic.Int64
}

func (r countingReader) ReadAt(p []byte, offset int64) (int, error) {
	r.bytes.Add(int64(len(p)))
	return r.ReaderAt.ReadAt(p, offset)
}

func TestReadsOnlyWhatLiesUnderASelection(t *testing.T) {
	all, read := load("ranks.bp5"), &atomic.Int64{}
	d := must(bp.Open(t.Context(), func(ctx context.Context, name string) (io.ReaderAt, int64, error) {
		file, size, err := all.folder(ctx, name)
		return countingReader{file, read}, size, err
	}, bp.Options{}))
	if most := len(all[bp.IndexFile]) + 2*len(all[bp.FormatsFile]); read.Load() > int64(most) {
		t.Errorf("opening read %d bytes", read.Load())
	}
	a, plane := must(d.Array(t.Context(), 1, "/grid/rho")), make([]byte, 6*5*8)
	read.Store(0)
	if err := a.Read(t.Context(), nil, 3*6*5, plane); err != nil || read.Load() != int64(len(plane)) {
		t.Errorf("a plane of %d bytes took %d: %v", len(plane), read.Load(), err)
	}
}

// Readers share the decoded pieces of a block, whose memory is used again as soon as all of one has been taken.
func TestReadersOfSmallPartsAtOnceGetTheSameValues(t *testing.T) {
	ctx, d := t.Context(), must(load("operators.bp5").open(t))
	var readers sync.WaitGroup
	for reader := range 32 {
		name := []string{"blosc/lz4", "blosc/zstd", "bzip2", "zfp/rate"}[reader%4]
		a, want := must(d.Array(ctx, 0, name)), must(readAll(ctx, d, 0, name))
		readers.Go(func() {
			size := a.Type.Size()
			got := make([]byte, len(want))
			for first := int64(0); first*size < int64(len(got)); first += 3 {
				if err := a.Read(ctx, nil, first, got[first*size:][:3*size]); err != nil {
					t.Error(err)
				}
			}
			if !bytes.Equal(got, want) {
				t.Errorf("reader %d has other values of %s", reader, name)
			}
		})
	}
	readers.Wait()
}
