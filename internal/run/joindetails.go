package run

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"runfs/internal/parallel"
)

// joinedDetails is the Details of runs that share no train.
type joinedDetails []*Run

// TrainsAmong is those of some ascending trains that the run has.
func (r *Run) TrainsAmong(trains []uint64) []uint64 {
	lo, hi := r.stretchOf(trains)
	return Shared(trains[lo:hi], r.Trains)
}

// stretchOf is the positions of the ascending trains that lie from the run's first to its last.
func (r *Run) stretchOf(trains []uint64) (lo, hi int) {
	if len(r.Trains) == 0 {
		return 0, 0
	}
	lo, _ = slices.BinarySearch(trains, r.Trains[0])
	hi, found := slices.BinarySearch(trains, r.Trains[len(r.Trains)-1])
	if found {
		hi++
	}
	return lo, hi
}

func (runs joinedDetails) Timestamps(trains, nanoseconds []uint64) (err error) {
	for _, r := range runs {
		if lo, hi := r.stretchOf(trains); lo < hi {
			err = errors.Join(err, r.Details.Timestamps(trains[lo:hi], nanoseconds[lo:hi]))
		}
	}
	return err
}

// Metadata is what all the runs agree on.
func (runs joinedDetails) Metadata() (map[string]any, error) {
	each := make([]map[string]any, len(runs))
	err := parallel.Each(context.Background(), len(runs), func(i int) (err error) {
		each[i], err = runs[i].Details.Metadata()
		return err
	})
	if err != nil {
		return nil, err
	}
	agreed := maps.Clone(each[0])
	for _, other := range each[1:] {
		maps.DeleteFunc(agreed, func(name string, value any) bool { return !reflect.DeepEqual(value, other[name]) })
	}
	return agreed, nil
}

func (runs joinedDetails) Iterations(trains []uint64) (all []map[string]any, err error) {
	for _, r := range runs {
		own := r.TrainsAmong(trains)
		described, failure := r.Details.Iterations(own)
		err = cmp.Or(err, failure)
		if described != nil && all == nil {
			all = make([]map[string]any, len(trains))
		}
		for i := range described {
			at, _ := slices.BinarySearch(trains, own[i])
			all[at] = described[i]
		}
	}
	return all, err
}

func (runs joinedDetails) Problems(ctx context.Context) []string {
	lines := make([][]string, len(runs))
	err := parallel.Compute(ctx, len(runs), func(i int) error {
		lines[i] = runs[i].Details.Problems(ctx)
		return nil
	})
	if err != nil {
		lines = append(lines, []string{err.Error()})
	}
	return slices.Concat(lines...)
}
