package array

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// onDisk is an array of bytes in a file, in which zeros stand for what was never written.
type onDisk struct {
	Array
	data []byte
}

func newOnDisk(random *rand.Rand, rows, rowLen int64) onDisk {
	data := make([]byte, rows*rowLen)
	for at := 0; at < len(data); {
		run := data[at:min(len(data), at+1+random.IntN(3*int(rowLen)))]
		at += len(run)
		if random.IntN(2) == 0 {
			for i := range run {
				run[i] = byte(1 + random.IntN(255))
			}
		}
	}
	return onDisk{FromBytes(DType{Kind: Uint, Size: 1}, []int64{rows, rowLen}, data), data}
}

func (d onDisk) Extents(_ context.Context, first, count int64) ([]Extent, bool) {
	return []Extent{{bytes.NewReader(d.data), first, count}}, true
}

func (d onDisk) Alike(_ context.Context, first int64) (end int64, alike bool, _ error) {
	for end, alike = first, d.data[first] == 0; end < Len(d) && (d.data[end] == 0) == alike; {
		end++
	}
	return end, alike, nil
}

// combinations are made of rows of 32 KiB.
func combinations(random *rand.Rand) map[string]Array {
	file := func() Array { return newOnDisk(random, 6, shortestExtent) }
	joined := Concat([]Array{file(), file(), file()})
	stack := Stack([]Array{joined, Concat([]Array{file(), file(), file()})})
	return map[string]Array{
		"joined":   joined,
		"strided":  Take(joined, 6, func(entry int64) Stretch { return Stretch{Row: 1 + 3*entry, Step: 3, Count: 6 - entry} }),
		"stacked":  stack,
		"reshaped": Reshape(stack, []int64{Len(stack)}),
		"filled":   Fill(stack, Constant(Boolean, stack.Shape(), []byte{0}), []byte{7}),
	}
}

func bytesAt(t *testing.T, a Array, first, count int64) []byte {
	t.Helper()
	data := make([]byte, count)
	if err := a.Read(t.Context(), first, data); err != nil {
		t.Fatal(err)
	}
	return data
}

func TestExtentsHoldWhatReadGives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, a := range combinations(random) {
		for range 50 {
			first := random.Int64N(Len(a))
			count := random.Int64N(Len(a) - first + 1)
			extents, ok := Extents(t.Context(), a, first, count)
			var got []byte
			for _, extent := range extents {
				data := make([]byte, extent.Length)
				_, _ = extent.File.ReadAt(data, extent.Offset)
				got = append(got, data...)
			}
			if !ok || !bytes.Equal(got, bytesAt(t, a, first, count)) {
				t.Fatalf("%s: %d elements from %d are not in their %d extents", name, count, first, len(extents))
			}
		}
	}
}

func TestWhatIsComputedHasNoExtents(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	a, short := newOnDisk(random, 6, shortestExtent), newOnDisk(random, 1000, 10)
	for name, computed := range map[string]Array{
		"converted":  Convert(a, Float64),
		"with gaps":  Fill(a, Constant(Boolean, a.Shape(), []byte{1}), []byte{7}),
		"masked":     Fill(a, FromBytes(Boolean, a.Shape(), make([]byte, Len(a))), []byte{7}),
		"blank":      Take(a, 2, func(entry int64) Stretch { return Stretch{Part: -int(entry), Step: 1, Count: 1} }),
		"short rows": Stack([]Array{short, short}),
	} {
		if extents, ok := Extents(t.Context(), computed, 0, Len(computed)); ok || len(extents) > 0 {
			t.Errorf("%s has extents", name)
		}
	}
}

func TestAlikeFindsWhatWasNeverWritten(t *testing.T) {
	for name, a := range combinations(rand.New(rand.NewPCG(3, 3))) {
		data := bytesAt(t, a, 0, Len(a))
		for first := int64(0); first < Len(a); {
			end, alike, err := Alike(t.Context(), a, first)
			if err != nil || end <= first || alike && !IsZero(data[first:end]) || !alike && data[first] == 0 {
				t.Fatalf("%s: from %d to %d, alike is %t; error: %v", name, first, end, alike, err)
			}
			first = end
		}
	}
}

// slowFiles has one entry in each part, whose value is its number.
type slowFiles struct {
	taken
	mu        sync.Mutex
	now, most int
}

func (*slowFiles) Stretch(entry int64) Stretch { return Stretch{Part: int(entry), Step: 1, Count: 1} }

func (s *slowFiles) Open(part int) (Array, error) {
	s.mu.Lock()
	s.now++
	s.most = max(s.most, s.now)
	s.mu.Unlock()
	time.Sleep(10 * time.Millisecond)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now--
	if part == 50 {
		return nil, errors.New("lost")
	}
	return FromBytes(DType{Kind: Uint, Size: 1}, []int64{1}, []byte{byte(part)}), nil
}

func TestOneReadOpensItsFilesAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		files := &slowFiles{}
		a := Gather(DType{Kind: Uint, Size: 1}, []int64{60}, files)
		if got := bytesAt(t, a, 3, 10); !slices.Equal(got, []byte{3, 4, 5, 6, 7, 8, 9, 10, 11, 12}) || files.most != 10 {
			t.Errorf("got %v, with %d files opening at once", got, files.most)
		}
		if a.Read(t.Context(), 0, make([]byte, 60)) == nil {
			t.Error("a lost file passed")
		}
	})
}
