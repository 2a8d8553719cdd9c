package tables

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/report/stats"
	"runfs/internal/run"
	"runfs/internal/view"
	"runfs/internal/work"
)

// Run is one of a folder's runs.
type Run struct {
	Name string
	View view.View
	Err  error // why it cannot be read
}

// EachRun visits the runs of a folder by name, and records them as inputs.
type EachRun func(ctx context.Context, visit func(Run) error) error

var runsHeader = []any{"run", "start", "trains", "first_train_id", "last_train_id", "sample", "run_type", "problem"}

// Runs is @runs.csv, with four columns for each REF. It must be called while a name is looked up.
// A REF that does not fit some runs is their problem. If it fits none that has it, it is an error.
func Runs(ctx context.Context, each EachRun, refs []string) (format.Content, error) {
	header := slices.Clone(runsHeader)
	for _, ref := range refs {
		header = append(header, ref+".mean", ref+".std", ref+".min", ref+".max")
	}
	text := format.AppendLine(nil, header...)
	misfits, fits := make([]error, len(refs)), make([]bool, len(refs))
	err := each(ctx, func(r Run) error {
		line := make([]any, len(header))
		problem := cmp.Or(r.Err, lostAll(r))
		line[0] = r.Name
		if problem == nil {
			problem = describeRun(r.View.Run.Whole, line[1:])
			for i, ref := range refs {
				cells, err := cellsOf(ctx, r.View, ref)
				if view.Lacks(err) {
					continue
				}
				if errors.Is(err, fault.ErrInvalid) {
					misfits[i] = err
				} else {
					fits[i] = true
				}
				copy(line[len(runsHeader)+4*i:], []any{cells.Mean, cells.Std, cells.Min, cells.Max})
				problem = cmp.Or(problem, err)
			}
		}
		if problem != nil {
			line[len(runsHeader)-1] = problem.Error()
		}
		text = format.AppendLine(text, line...)
		return ctx.Err()
	})
	for i, misfit := range misfits {
		if err == nil && misfit != nil && !fits[i] {
			err = fmt.Errorf("@columns: %w", misfit)
		}
	}
	return format.Bytes(text), err
}

func lostAll(r Run) error {
	if r.Err == nil && len(r.View.Run.Whole.Files) == 0 && len(r.View.Run.Whole.Losses) > 0 {
		return r.View.Run.Whole.Losses[0].Cause
	}
	return nil
}

// describeRun sets the cells from start to run_type. What it cannot read stays empty, and it returns why.
func describeRun(r *run.Run, cells []any) (problem error) {
	if len(r.Losses) > 0 {
		problem = fmt.Errorf("data is missing: %w", r.Losses[0].Cause)
	}
	cells[1] = numeral(uint64(len(r.Trains)))
	if len(r.Trains) > 0 {
		cells[2], cells[3] = numeral(r.Trains[0]), numeral(r.Trains[len(r.Trains)-1])
	}
	var timeErr error
	cells[0], timeErr = start(r)
	metadata, err := r.Details.Metadata()
	for i, name := range []string{"sample", "runType"} {
		if value := metadata[name]; value != nil {
			cells[4+i] = fmt.Sprint(value)
		}
	}
	return cmp.Or(problem, timeErr, err)
}

// start asks for ever more trains, since the first nearly always has a time, and others are in other files.
func start(r *run.Run) (string, error) {
	for trains, n := r.Trains, 1; len(trains) > 0; trains, n = trains[min(n, len(trains)):], 16*n {
		nanoseconds := make([]uint64, min(n, len(trains)))
		if err := r.Details.Timestamps(trains[:len(nanoseconds)], nanoseconds); err != nil {
			return "", err
		}
		if i := slices.IndexFunc(nanoseconds, func(t uint64) bool { return t != 0 && t <= math.MaxInt64 }); i >= 0 {
			return time.Unix(0, int64(nanoseconds[i])).UTC().Format("2006-01-02T15:04:05.000000000"), nil
		}
	}
	return "", nil
}

type cellsKey work.ID

func cellsOf(ctx context.Context, v view.View, ref string) (stats.Cells, error) {
	e, err := v.Ref(ctx, ref)
	if err == nil && !e.Values.DType().IsReal() {
		err = fault.New(fault.ErrInvalid, "%s has values of type %v, not real numbers", ref, e.Values.DType())
	}
	if err != nil {
		return stats.Cells{}, err
	}
	if e.Gaps != nil {
		e.Values = e.AsFloats()
	}
	return work.Do(ctx, cellsKey(e.ID), work.Job[stats.Cells]{
		Name: "@runs.csv: " + e.Title, Memory: stats.SummaryMemory,
		Run: func(ctx context.Context) (stats.Cells, int64, error) {
			cells, err := stats.CellsOf(ctx, e.ToReduce())
			return cells, 128, err
		},
	})
}
