package run

import (
	"slices"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/work"
)

// NumberKey is the one key of NumberSource.
const NumberKey = "number"

// Numbering is Details that know the number of the run in which a train was recorded.
type Numbering interface {
	// RunNumbers sets the numbers of those trains, which are ascending, that it knows and that are still 0.
	RunNumbers(trains, numbers []uint64) error
}

// NumberSource has each train's run number. It is nil for a format without such numbers.
func (r *Run) NumberSource() *Source {
	if _, ok := r.Joined()[0].Unmerged()[0].Details.(Numbering); !ok {
		return nil
	}
	return &Source{ID: r.ID.With("run numbers"), Name: "run", Backend: runNumbers{r}}
}

// runNumbers is a Backend and its Key. A row is a position among the run's trains.
type runNumbers struct{ run *Run }

type (
	numbersKey      work.ID
	numbersIndexKey work.ID
)

func (n runNumbers) Legacy() string                     { return "" }
func (n runNumbers) Keys() ([]string, error)            { return []string{NumberKey}, nil }
func (n runNumbers) Key(string) (Key, error)            { return n, nil }
func (n runNumbers) Groups() ([]string, error)          { return []string{""}, nil }
func (n runNumbers) GroupOf(string) string              { return "" }
func (n runNumbers) RunValues() (map[string]any, error) { return nil, nil }
func (n runNumbers) Varies() bool                       { return false }

func (n runNumbers) Index(string) (*index.Index, error) {
	return cache.Load(n.run.Cache, cache.Metadata, numbersIndexKey(n.run.ID), func() (*index.Index, int64, error) {
		x := &index.Index{}
		for i, train := range n.run.Trains {
			x.Spans = index.AppendSpan(x.Spans, index.Span{Train: train, Trains: 1, Row: int64(i), Count: 1})
		}
		return x, x.Weight(), nil
	})
}

func (n runNumbers) Entries(rows *index.Rows) ([]labelled.Entries, error) {
	numbers, err := n.all()
	if err != nil {
		return nil, err
	}
	values := array.Compute(array.Int64, int64(len(numbers)), func(i int64) (uint64, error) { return numbers[i], nil })
	return []labelled.Entries{{Values: rows.Take(values), Rows: rows}}, nil
}

func (n runNumbers) all() ([]uint64, error) {
	r := n.run
	return cache.Load(r.Cache, cache.Metadata, numbersKey(r.ID), func() ([]uint64, int64, error) {
		numbers := make([]uint64, len(r.Trains))
		for _, joined := range r.Joined() {
			lo, hi := joined.stretchOf(r.Trains)
			for _, one := range joined.Unmerged() {
				if numbering, ok := one.Details.(Numbering); ok {
					if err := numbering.RunNumbers(r.Trains[lo:hi], numbers[lo:hi]); err != nil {
						return nil, 0, err
					}
				}
			}
		}
		if i := slices.Index(numbers, 0); i >= 0 {
			return nil, 0, fault.New(fault.ErrInvalid, "no file with train %d has a run number, in its METADATA or its name", r.Trains[i])
		}
		return numbers, 8 * int64(len(numbers)), nil
	})
}
