package tables

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/buffer"
	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/labelled"
	"runfs/internal/parallel"
	"runfs/internal/view"
	"runfs/internal/work"
)

const (
	probedBytes  = 4 << 20 // in one read
	probedTrains = 1024    // whose outcomes are held at once
)

type unreadableKey work.ID

// Unreadable is a key's unreadable.csv: each stretch of trains in view whose values cannot be read, with the cause for its first.
func Unreadable(ctx context.Context, v view.View) (format.Content, error) {
	text, err := work.Do(ctx, unreadableKey(v.ID), work.Job[[]byte]{
		Name: "unreadable.csv of " + v.Source.Name + " " + v.Key.Name, Memory: 4 * probedBytes, Long: true,
		Run: func(ctx context.Context) ([]byte, int64, error) {
			stretches, err := failingStretches(ctx, v)
			text := format.AppendLine(nil, "first_train_id", "last_train_id", "trains", "cause")
			for _, s := range stretches {
				text = format.AppendLine(text, numeral(s.first), numeral(s.last), numeral(s.trains), s.cause.Error())
			}
			return text, cache.Unkept, err
		},
	})
	return format.Bytes(text), err
}

func numeral(n uint64) format.Numeral { return format.Numeral(strconv.FormatUint(n, 10)) }

type failingStretch struct {
	first, last, trains uint64
	cause               error
}

func failingStretches(ctx context.Context, v view.View) (all []failingStretch, _ error) {
	var done atomic.Int64
	wasFailing := false
	for left := v.Run.Trains; len(left) > 0; left = left[min(len(left), probedTrains):] {
		causes := make([]error, min(len(left), probedTrains))
		err := parallel.Compute(ctx, len(causes), func(i int) error {
			causes[i] = readTrain(work.Quiet(ctx), v, left[i])
			work.Progress(ctx, done.Add(1), int64(len(v.Run.Trains)))
			if work.Stopped(causes[i]) || errors.Is(causes[i], fault.ErrChanged) || errors.Is(causes[i], fault.ErrInvalid) {
				return causes[i] // which is not the train's fault
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		for i, cause := range causes {
			if cause != nil && !wasFailing {
				all = append(all, failingStretch{first: left[i], cause: cause})
			}
			if wasFailing = cause != nil; wasFailing {
				all[len(all)-1].last = left[i]
				all[len(all)-1].trains++
			}
		}
	}
	return all, nil
}

func readTrain(ctx context.Context, v view.View, train uint64) error {
	e, err := v.Train(ctx, train)
	if err != nil {
		return err
	}
	return readValues(ctx, e)
}

func readValues(ctx context.Context, e labelled.Entries) (err error) {
	switch {
	case e.Refusal != nil || e.Values == nil:
		return e.Refusal
	case e.IsVariable():
		_, err = e.Padded(ctx)
		return err
	}
	size := array.ByteLen(e.Values)
	piece := buffer.Get(min(size, probedBytes))
	defer piece.Release()
	for offset := int64(0); offset < size && err == nil; offset += probedBytes {
		err = array.ReadBytes(ctx, e.Values, offset, piece.Bytes[:min(size-offset, probedBytes)])
	}
	return err
}
