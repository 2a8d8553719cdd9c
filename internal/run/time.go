package run

import (
	"math"
	"slices"

	"runfs/internal/array"
	"runfs/internal/index"
	"runfs/internal/labelled"
)

// TimeKey is the one key of TimeSource.
const TimeKey = "time"

// Timing is Details that know the simulated time of a train.
type Timing interface {
	// Seconds is NaN for a train whose time is not known.
	Seconds(train uint64) (float64, error)
}

// TimeSource has each train's simulated time. It is nil for a format without one.
func (r *Run) TimeSource() *Source {
	if !r.hasTimes() {
		return nil
	}
	return &Source{ID: r.ID.With("times"), Name: "iterations", Backend: times{runNumbers{r}}}
}

func (r *Run) hasTimes() bool {
	_, ok := r.Joined()[0].Unmerged()[0].Details.(Timing)
	return ok
}

// WithTimes adds the simulated time of each entry, if the run has one, as a hidden vector.
func (r *Run) WithTimes(e labelled.Entries) labelled.Entries {
	if !r.hasTimes() {
		return e
	}
	seconds := e.PerTrain(nil, func(train uint64) array.Array { return array.Reshape(r.seconds([]uint64{train}), nil) })
	e.Vectors = append(slices.Clip(e.Vectors), labelled.Vector{Name: labelled.Seconds, Values: seconds, Hidden: true})
	return e
}

// seconds reads the time of each train when it is asked for. Of several series, the first that knows it counts.
func (r *Run) seconds(trains []uint64) array.Array {
	return array.Compute(array.Float64, int64(len(trains)), func(i int64) (uint64, error) {
		for _, joined := range r.Joined() {
			for _, one := range joined.Unmerged() {
				timing, ok := one.Details.(Timing)
				if !ok {
					continue
				}
				if seconds, err := timing.Seconds(trains[i]); err != nil || !math.IsNaN(seconds) {
					return math.Float64bits(seconds), err
				}
			}
		}
		return 0x7ff8 << 48, nil // NumPy's NaN
	})
}

// times is a Backend and its Key, with the rows of runNumbers.
type times struct{ runNumbers }

func (t times) Keys() ([]string, error) { return []string{TimeKey}, nil }
func (t times) Key(string) (Key, error) { return t, nil }

func (t times) Entries(rows *index.Rows) ([]labelled.Entries, error) {
	label := func() (labelled.Label, error) { return labelled.Label{Units: "s"}, nil }
	return []labelled.Entries{{Values: rows.Take(t.run.seconds(t.run.Trains)), Rows: rows, Label: label}}, nil
}
