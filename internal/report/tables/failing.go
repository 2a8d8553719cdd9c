package tables

import (
	"context"
	"errors"
	"slices"

	"runfs/internal/fault"
	"runfs/internal/view"
	"runfs/internal/work"
)

// FailingTrains is the trains in view whose values of a key cannot be read, with the cause for the first.
// It reads a sound key once, and otherwise halves what fails.
func FailingTrains(ctx context.Context, v view.View) (trains []uint64, cause, err error) {
	var search func(some []uint64) error
	search = func(some []uint64) error {
		var failure error
		if len(some) == 1 {
			failure = readTrain(ctx, v, some[0])
		} else {
			failure = readTrains(ctx, v, some)
		}
		switch {
		case failure == nil:
			return nil
		case work.Stopped(failure) || errors.Is(failure, fault.ErrChanged):
			return failure
		case len(some) == 1:
			trains = append(trains, some[0])
			if cause == nil {
				cause = failure
			}
			return nil
		}
		for half := range slices.Chunk(some, (len(some)+1)/2) {
			if err := search(half); err != nil {
				return err
			}
		}
		return nil
	}
	if len(v.Run.Trains) > 0 {
		err = search(v.Run.Trains)
	}
	return trains, cause, err
}

var errInDoubt = errors.New("only single trains can tell")

// readTrains succeeds only if each of the trains would on its own.
func readTrains(ctx context.Context, v view.View, trains []uint64) error {
	v.Run = new(*v.Run)
	v.Run.Trains = trains
	v, err := v.Renamed(v.ID.With("between").WithNumber(trains[0]).WithNumber(trains[len(trains)-1]).WithNumber(uint64(len(trains))))
	if err != nil {
		return err
	}
	e, err := v.Entries(ctx)
	switch {
	case err != nil:
		return err
	case e.Values == nil || e.Refusal != nil && e.Rows.Trains < int64(len(trains)):
		return errInDoubt
	case e.Rows.Lost != nil:
		e.Refusal = nil // it has not touched trains that have their entries
	}
	return readValues(ctx, e)
}
