package run

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"runfs/cache"
	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/h5"
	"runfs/internal/index"
	"runfs/internal/work"
)

// indexed is a source that has one index, and nothing else.
type indexed struct {
	Backend
	index *index.Index
}

func (b indexed) Legacy() string                     { return "" }
func (b indexed) Key(string) (Key, error)            { return steadyKey{}, nil }
func (b indexed) GroupOf(string) string              { return "" }
func (b indexed) Index(string) (*index.Index, error) { return b.index, nil }

type steadyKey struct{ Key }

func (steadyKey) Varies() bool { return false }

type noProblems struct{ Details }

func (noProblems) Problems(context.Context) []string { return nil }

// runOf has sources that are written as NAME@AGGREGATOR, each with two rows in every train.
func runOf(origin string, trains []uint64, sources ...string) *Run {
	r := &Run{
		ID: work.ID{}.With(origin), Trains: trains, Sources: map[string]*Source{},
		Files: []datafile.File{&h5.File{}}, Details: noProblems{}, Cache: cache.New(1 << 20),
	}
	for _, written := range sources {
		name, aggregator, _ := strings.Cut(written, "@")
		x := &index.Index{}
		for i, train := range trains {
			x.Spans = index.AppendSpan(x.Spans, index.Span{Train: train, Trains: 1, Row: int64(2 * i), Count: 2})
		}
		r.Sources[name] = &Source{ID: r.ID.With(name), Name: name, Origin: origin, Aggregator: aggregator, Backend: indexed{index: x}}
	}
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var errCut = errors.New("the file is cut short")

func TestUnionAndWithoutAgreeWithSets(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		lists, set := make([][]uint64, random.IntN(150)), map[uint64]bool{}
		for i := range lists {
			for k, first, step := uint64(0), random.Uint64N(300)+9, random.Uint64N(3)-1; k < random.Uint64N(9); k++ {
				lists[i], set[first+k*step] = append(lists[i], first+k*step), true
			}
		}
		union := Union(lists...)
		if want := slices.Sorted(maps.Keys(set)); !slices.Equal(union, want) {
			t.Fatalf("the union of %v is %v, want %v", lists, union, want)
		}
		others := Union(append(lists[:len(lists)/2], []uint64{1, 999})...)
		maps.DeleteFunc(set, func(train uint64, _ bool) bool { return slices.Contains(others, train) })
		if got, want := Without(union, others), slices.Sorted(maps.Keys(set)); !slices.Equal(got, want) {
			t.Fatalf("%v without %v is %v, want %v", union, others, got, want)
		}
	}
}

func TestMergeTakesEachSourceFromTheFirstRun(t *testing.T) {
	raw, proc := runOf("raw", []uint64{1, 2, 3}, "det@D", "motor@M"), runOf("proc", []uint64{3, 4, 5}, "det@D", "corr@D")
	raw.Suspect, proc.Suspect = []uint64{2, 3}, []uint64{5}
	merged := Merge([]*Run{raw, proc})
	for name, origin := range map[string]string{"det": "raw", "motor": "raw", "corr": "proc"} {
		if got := merged.Sources[name].Origin; got != origin {
			t.Errorf("%s is from %s, want %s", name, got, origin)
		}
	}
	if !slices.Equal(merged.Trains, []uint64{1, 2, 3, 4, 5}) || !slices.Equal(merged.Suspect, []uint64{2, 5}) {
		t.Errorf("the trains are %v, of which %v are suspect", merged.Trains, merged.Suspect)
	}
	if merged.ID == Merge([]*Run{proc, raw}).ID {
		t.Error("the other order has the same ID")
	}
}

func TestSourceDoesNotPassForOneThatWasLost(t *testing.T) {
	raw, proc := runOf("raw", []uint64{1}, "motor@M"), runOf("proc", []uint64{1}, "det@D", "other@O")
	raw.Losses = []Loss{{"D", errCut}}
	merged := Merge([]*Run{raw, proc})
	for name, want := range map[string]error{"det": errCut, "other": nil, "motor": nil} {
		if _, err := must(merged.View().Key(merged.Sources[name], "k")).TrainRows(t.Context(), 1); !errors.Is(err, want) {
			t.Errorf("%s: %v, want %v", name, err, want)
		}
	}
	if proc.Sources["det"].Lost != nil {
		t.Error("merging changed one of the runs")
	}
}

func TestViewKeepsTrainsAndRows(t *testing.T) {
	r := runOf("raw", []uint64{1, 2, 5, 6}, "det@D")
	source := r.Sources["det"]
	must(source.Index("")).Spans[1].Suspect = true
	view := r.View()
	view.Trains = []uint64{2, 5}
	if rows := must(view.Rows(t.Context(), source, "")); rows.Count != 4 || rows.Stretch(0).Row != 2 || rows.TrainOf(2) != 5 {
		t.Errorf("got %+v", rows)
	}
	view.ID, view.ValidOnly = view.ID.With("valid"), true
	if tally := must(view.Tally(t.Context(), source, "", nil)); tally != (Tally{Trains: 1, Entries: 2}) {
		t.Errorf("got %+v of the valid trains", tally)
	}
	view.Filters = []Filter{{Trims: true}, {}}
	if others := view.ForOthers(); len(others.Filters) != 1 || !others.Trimmed() || others.ID == view.ID {
		t.Errorf("other keys are read in %+v", others)
	}
}

func TestTrainThatALostFileMayHaveHadIsNotEmpty(t *testing.T) {
	r := runOf("raw", []uint64{1}, "det@D")
	source := r.Sources["det"]
	r.Trains, r.Losses, source.Lost = []uint64{1, 2}, []Loss{{"D", errCut}}, errCut
	view := r.View()
	key := must(view.Key(source, "k"))
	if rows := must(key.TrainRows(t.Context(), 1)); rows.Count != 2 {
		t.Errorf("the sound train has %d entries", rows.Count)
	}
	if _, err := key.TrainRows(t.Context(), 2); !errors.Is(err, fault.ErrUnreadable) || !errors.Is(err, errCut) {
		t.Errorf("the lost train gives %v", err)
	}
	view.Partial = true
	if must(key.TrainRows(t.Context(), 2)).Count != 0 {
		t.Error("the lost train has entries")
	}
	if lines := must(r.Problems(t.Context())); len(lines) != 1 || !strings.HasSuffix(lines[0], "need @partial: det") {
		t.Errorf("the problems are %q", lines)
	}
	if r.Unopened() != nil {
		t.Error("one lost file makes it a run of which none opens")
	}
	r.Files = nil
	if !errors.Is(r.Unopened(), errCut) {
		t.Error("with no file it passes for empty")
	}
}
