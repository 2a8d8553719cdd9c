package tables

import (
	"context"
	"errors"
	"slices"

	"runfs/internal/fault"
	"runfs/internal/run"
	"runfs/internal/view"
	"runfs/internal/work"
)

// FailingTrains is the trains in view whose values of a key cannot be read, with the cause for one of them.
// It reads a sound key once, and otherwise halves what fails.
func FailingTrains(ctx context.Context, v view.View) (trains []uint64, cause, err error) {
	s := &trainSearch{key: v}
	filled := v.Run.Trains
	if rows, err := v.Key.Rows(ctx); err == nil && rows.Lost != nil {
		// After a loss, only a train by itself tells whether it is empty or lost.
		empty := slices.DeleteFunc(slices.Clone(filled), rows.Has)
		if err := s.among(ctx, empty, 1); err != nil {
			return nil, nil, err
		}
		filled = run.Without(filled, empty)
	}
	err = s.among(ctx, filled, len(filled))
	slices.Sort(s.failing)
	return s.failing, s.cause, err
}

type trainSearch struct {
	key     view.View
	failing []uint64
	cause   error
}

// among reads so many trains at a time.
func (s *trainSearch) among(ctx context.Context, trains []uint64, atOnce int) error {
	for some := range slices.Chunk(trains, max(1, atOnce)) {
		switch failure := readTrains(ctx, s.key, some); {
		case failure == nil:
		case work.Stopped(failure) || errors.Is(failure, fault.ErrChanged):
			return failure
		case len(some) > 1:
			if err := s.among(ctx, some, (len(some)+1)/2); err != nil {
				return err
			}
		default:
			if s.failing = append(s.failing, some[0]); s.cause == nil {
				s.cause = failure
			}
		}
	}
	return nil
}

var errInDoubt = errors.New("only single trains can tell")

// readTrains succeeds only if each of the trains would on its own.
func readTrains(ctx context.Context, v view.View, trains []uint64) error {
	if len(trains) == 1 {
		return readTrain(ctx, v, trains[0])
	}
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
