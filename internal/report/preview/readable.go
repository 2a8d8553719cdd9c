package preview

import (
	"context"
	"math"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/report/stats"
)

// retriedPieces is how many pieces of a batch are tried one by one, once the whole has failed.
const retriedPieces = 64

// damage is what could not be read of one picture's sample.
type damage struct {
	cause    error // the first
	readable bool  // some values were read
}

// note is for the line under the title.
func (d *damage) note() string {
	if d.cause == nil {
		return ""
	}
	return "partly unreadable"
}

// read appends count values to r.values, with NaN for those that are lost.
func (r *reader) read(ctx context.Context, first, count int64) error {
	if err := r.readAll(ctx, first, count); !fault.IsLasting(err) {
		return err
	}
	piece := (count + retriedPieces - 1) / retriedPieces
	for done := int64(0); done < count; done += piece {
		n := min(piece, count-done)
		switch err := r.readAll(ctx, first+done, n); {
		case err == nil:
			continue
		case !fault.IsLasting(err):
			return err
		case r.cause == nil:
			r.cause = err
		}
		for range n {
			r.values = append(r.values, math.NaN())
		}
	}
	return nil
}

func (r *reader) readAll(ctx context.Context, first, count int64) error {
	t := r.array.DType()
	size := int(count) * t.Size
	if cap(r.raw) < size {
		r.raw = make([]byte, size)
	}
	if err := r.array.Read(ctx, first, r.raw[:size]); err != nil {
		return err
	}
	r.values, r.readable = stats.Floats(r.values, t, r.raw[:size]), true
	return nil
}

// gapValue is the largest value of an unsigned type, with which detectors mark their gaps. Other types have NaN, which equals nothing.
func gapValue(t array.DType) float64 {
	if t.Kind != array.Uint {
		return math.NaN()
	}
	return float64(array.LoadUint(array.Largest(t)))
}
