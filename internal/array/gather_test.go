package array

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
)

// holey is bytes whose zeros are holes.
type holey struct{ *memory }

func (h holey) Density() float64 { return 0.5 }

func (h holey) Next(ctx context.Context, first int64, hole bool) (int64, error) {
	for first < Len(h) && (h.data[first] == 0) != hole {
		first++
	}
	return first, nil
}

type listedParts struct {
	parts     []holey
	stretches []Stretch
}

var errPastTheEnd = errors.New("past the end")

func (l listedParts) Open(part int) (Array, error) { return l.parts[part], nil }
func (l listedParts) Missing(int, int64) error     { return errPastTheEnd }

func (l listedParts) Stretch(entry int64) Stretch {
	for _, s := range l.stretches {
		if entry < s.Count {
			return Stretch{s.Part, s.Row + entry*s.Step, s.Step, s.Count - entry}
		}
		entry -= s.Count
	}
	panic("no such entry")
}

const unreadable = -1

// randomGather also returns its elements, some of which lie past the end of their part.
func randomGather(r *rand.Rand) (Array, []int) {
	const rows = 20
	width, byteType := 1+r.Int64N(3), DType{Kind: Uint, Size: 1}
	var parts listedParts
	for range 2 {
		data := make([]byte, rows*width)
		for i, inHole := 0, false; i < len(data); i++ {
			if inHole = inHole != (r.IntN(8) == 0); !inHole {
				data[i] = byte(1 + r.IntN(255))
			}
		}
		parts.parts = append(parts.parts, holey{&memory{header{byteType, []int64{rows, width}}, data}})
	}
	var want []int
	for range 1 + r.IntN(5) {
		s := Stretch{Part: r.IntN(2), Row: r.Int64N(12), Step: 1 + r.Int64N(3), Count: 1 + r.Int64N(6)}
		parts.stretches = append(parts.stretches, s)
		for i := range s.Count * width {
			want = append(want, unreadable)
			if row := s.Row + i/width*s.Step; row < rows {
				want[len(want)-1] = int(parts.parts[s.Part].data[row*width+i%width])
			}
		}
	}
	return Gather(byteType, []int64{int64(len(want)) / width, width}, parts), want
}

func TestGatherReadsItsRowsOrFails(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		a, want := randomGather(r)
		first := r.IntN(len(want))
		got := make([]byte, 1+r.IntN(len(want)-first))
		err, mustFail := a.Read(t.Context(), int64(first), got), false
		for i, value := range want[first : first+len(got)] {
			mustFail = mustFail || value == unreadable
			if err == nil && int(got[i]) != value {
				t.Fatalf("from %d: got %v of %v", first, got, want)
			}
		}
		if mustFail != errors.Is(err, errPastTheEnd) {
			t.Fatalf("%d from %d of %v: got %v", len(got), first, want, err)
		}
	}
}

func TestGatherFindsHolesButNeverWhereItCannotRead(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		a, values := randomGather(r)
		first, hole := r.IntN(len(values)), r.IntN(2) == 0
		want := first
		for want < len(values) && (values[want] == 0) != hole {
			want++
		}
		if got, err := Next(t.Context(), a, int64(first), hole); err != nil || got != int64(want) {
			t.Fatalf("hole %t from %d in %v: got %d, %v, want %d", hole, first, values, got, err, want)
		}
	}
}
