package selector

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"runfs/internal/array"
	"runfs/internal/array/reduce"
	"runfs/internal/labelled"
	"runfs/internal/view"
)

// parseReduction is for the selectors that are named after a statistic.
func parseReduction(s Selector) (_ Func, err error) {
	statistic := reduce.Statistic(s.Name)
	if s.Argument == "train" {
		return ofTrains(s, statistic), nil
	}
	var written []int64
	if s.Argument != "" {
		written, err = parseList(s.Argument, parseInt)
	}
	return adding(view.Step{Apply: func(_ context.Context, e labelled.Entries, settings view.Settings) (labelled.Entries, error) {
		if err := reduce.Check(e.Values); err != nil {
			return e, s.Invalid(err)
		}
		axes, err := reducedAxes(e, written)
		if err != nil {
			return e, s.Invalid(err)
		}
		return e.ReduceAxes(statistic, axes, settings.Fill), array.CheckSize(e.Values.DType(), e.Values.Shape())
	}}), err
}

// ofTrains reduces the entries of each train. A sum or a mean uses up their weights.
func ofTrains(s Selector, statistic reduce.Statistic) Func {
	return func(_ context.Context, v *Narrowed) error {
		if v.Dataset != nil {
			return s.Invalid(errors.New("a dataset has no trains"))
		}
		var weights *view.Ref
		if v.Weights != nil && (statistic == reduce.Sum || statistic == reduce.Mean) {
			weights, v.Weights = v.Weights, nil
			v.Release(weights)
		}
		return s.explained(v.Regroup(view.Step{Apply: func(ctx context.Context, e labelled.Entries, settings view.Settings) (labelled.Entries, error) {
			if err := reduce.Check(e.Values); err != nil {
				return e, s.Invalid(err)
			}
			each, err := view.WeightsFor(ctx, weights, e)
			return e.ReduceTrains(statistic, each, settings.Fill), err
		}}, view.OnePerTrain))
	}
}

// reducedAxes turns axes as @roi counts them into those of the values. None stands for all but the first.
func reducedAxes(e labelled.Entries, written []int64) (axes []int, err error) {
	shape, skipped := e.Values.Shape(), 0
	if e.Rows != nil {
		skipped = 1
	}
	for axis := 1; axis < len(shape) && written == nil; axis++ {
		axes = append(axes, axis)
	}
	for _, number := range written {
		found, ok := Positions{List: []int64{number}}.Listed(int64(len(shape) - skipped))
		if !ok {
			return nil, fmt.Errorf("the shape %v has no axis %d", shape[skipped:], number)
		}
		axis := skipped + int(found[0])
		if slices.Contains(axes, axis) {
			return nil, fmt.Errorf("axis %d is named twice", found[0])
		}
		axes = append(axes, axis)
	}
	return axes, nil
}
