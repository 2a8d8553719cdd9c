package selector

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/view"
)

// operand is the other side of arithmetic on some entries. Its values are real numbers.
type operand func(ctx context.Context, e labelled.Entries) (labelled.Entries, error)

func parseArithmetic(operator array.Operator) func(Selector) (Func, error) {
	return func(s Selector) (Func, error) {
		number, err := strconv.ParseFloat(s.Argument, 64)
		isFinite := err == nil && !math.IsInf(number, 0) && !math.IsNaN(number)
		return func(ctx context.Context, v *Narrowed) (err error) {
			var other operand
			switch {
			case isFinite:
				other = numberOperand(number)
			case strings.HasSuffix(s.Argument, ".npy") && !strings.Contains(s.Argument, "="):
				other, err = npyOperand(ctx, v.View, s.Argument)
			case strings.HasSuffix(s.Argument, ".h5") && !strings.Contains(s.Argument, "="):
				other, err = hdf5Operand(ctx, v, s.Argument)
			default:
				other, err = refOperand(ctx, &v.View, s.Argument, operator)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", s.Text, err)
			}
			v.Add(view.Step{Apply: func(ctx context.Context, e labelled.Entries, _ view.Settings) (labelled.Entries, error) {
				e, err := calculate(ctx, e, operator, other, s.Argument)
				if err != nil {
					return e, fmt.Errorf("%s: %w", s.Text, err)
				}
				return e, nil
			}})
			return nil
		}, nil
	}
}

func calculate(ctx context.Context, e labelled.Entries, operator array.Operator, operand operand, name string) (labelled.Entries, error) {
	if t := e.Values.DType(); !t.IsReal() {
		return e, refuse("it is for real numbers and booleans, and these values are %s", t.Name())
	}
	other, err := operand(ctx, e)
	if err != nil {
		return e, err
	}
	if t := other.Values.DType(); !t.IsReal() {
		return e, refuse("%s has values of type %s, not real numbers", name, t.Name())
	}
	if err := checkBroadcast(name, other.Values.Shape(), e.Values.Shape()); err != nil {
		return e, err
	}
	e.ReadsEach = e.Reads(1) + other.Reads(float64(array.Len(other.Values)))/float64(max(1, array.Len(e.Values)))
	e.Scale = e.Scale.Zip(operator, other.Scale)
	if operator == array.Times || operator == array.Over {
		e = e.WithoutScale()
	}
	e = e.Zip(operator, other.AsFloats())
	return e, array.CheckSize(array.Float64, e.Values.Shape())
}

func refuse(format string, args ...any) error { return fault.New(fault.ErrInvalid, format, args...) }

func checkBroadcast(name string, from, to []int64) error {
	if !array.Broadcasts(from, to) {
		return refuse("%s has the shape %v, which does not broadcast to %v", name, from, to)
	}
	return nil
}

func numberOperand(number float64) operand {
	element := make([]byte, 8)
	array.View[float64](element)[0] = number
	return func(context.Context, labelled.Entries) (labelled.Entries, error) {
		return labelled.Entries{Values: array.Constant(array.Float64, nil, element)}, nil
	}
}

func refOperand(ctx context.Context, v *view.View, text string, operator array.Operator) (operand, error) {
	ref, err := v.Pair(ctx, text)
	if errors.Is(err, view.ErrNoName) || errors.Is(err, view.ErrNoDataset) {
		err = fmt.Errorf("%w; nor is that a finite number, or a file that ends in .npy or .h5", err)
	}
	return func(ctx context.Context, e labelled.Entries) (labelled.Entries, error) {
		other, err := ref.Operand(ctx, e)
		if err == nil && (operator == array.Plus || operator == array.Minus) {
			err = checkUnits(e, other, text)
		}
		return other, err
	}, err
}

func checkUnits(e, other labelled.Entries, name string) error {
	own, err := e.Describe()
	if err != nil {
		return err
	}
	label, err := other.Describe()
	switch {
	case err != nil:
		return err
	case own.Units != "" && label.Units != "" && !sameUnits(own.Units, label.Units):
		return refuse("these values are in %s, and %s is in %s; to convert it, put @times=FACTOR after its name", own.Units, name, label.Units)
	case own.Units == "" && label.Units == "" && !e.Scale.Matches(other.Scale):
		return refuse("these values and %s differ in their unitSI; put @si first", name)
	}
	return nil
}

// sameUnits takes the micro sign for the letter mu, which looks the same.
func sameUnits(a, b string) bool {
	return strings.ReplaceAll(a, "\u00b5", "\u03bc") == strings.ReplaceAll(b, "\u00b5", "\u03bc")
}
