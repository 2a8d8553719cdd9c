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
	statistic, ofTrains := reduce.Statistic(s.Name), s.Argument == "train"
	var written []int64
	if s.Argument != "" && !ofTrains {
		written, err = parseList(s.Argument, parseInt)
	}
	step := view.Step{Apply: func(_ context.Context, e labelled.Entries, settings view.Settings) (labelled.Entries, error) {
		if err := reduce.Check(e.Values); err != nil {
			return e, s.Invalid(err)
		}
		if ofTrains && e.Rows == nil {
			return e, s.Invalid(errors.New("a dataset has no trains"))
		}
		if ofTrains {
			return e.ReduceTrains(statistic, settings.Fill), nil
		}
		axes, err := reducedAxes(e, written)
		if err != nil {
			return e, s.Invalid(err)
		}
		return e.ReduceAxes(statistic, axes, settings.Fill), array.CheckSize(e.Values.DType(), e.Values.Shape())
	}}
	if !ofTrains {
		return adding(step), err
	}
	return func(_ context.Context, v *Narrowed) error { return s.explained(v.Regroup(step, view.OnePerTrain)) }, err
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
