package selector

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/array"
	"runfs/internal/array/bins"
	"runfs/internal/array/reduce"
	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/run/detector"
	"runfs/internal/view"
)

const maxGroupings = 3

func parseBy(s Selector) (Func, error) {
	switch fields := strings.Split(s.Argument, ","); {
	case len(fields) == 1:
		return byValue(s, fields[0], nil), nil
	case len(fields) == 2 && strings.Contains(fields[1], ":"):
		return s.withBins(fields[1], bins.Parse, func(b *bins.Bins) Func { return byValue(s, fields[0], b) })
	default:
		return parseScan(s, fields)
	}
}

// grouping is a selector that adds an axis of groups.
func grouping(s Selector, find func(context.Context, *view.View) (view.Grouping, error)) Func {
	return func(ctx context.Context, v *Narrowed) error {
		if len(v.By) == maxGroupings {
			return fault.New(fault.ErrInvalid, "%s: a path may have at most %d @by", s.Text, maxGroupings)
		}
		by, err := find(ctx, &v.View)
		v.By = append(slices.Clip(v.By), by)
		return s.explained(err)
	}
}

// ownIDs names the vectors that a single module has in place of a detector's.
var ownIDs = map[detector.ID]string{detector.Cell: labelled.OwnCellIDs, detector.Pulse: labelled.OwnPulseIDs}

// byValue makes a group of each value, or of each bin unless b is nil.
func byValue(s Selector, name string, b *bins.Bins) Func {
	return grouping(s, func(ctx context.Context, v *view.View) (by view.Grouping, err error) {
		by = view.Grouping{Column: name, Bins: b}
		switch id := detector.ID(name); {
		case name == "entry":
		case ownIDs[id] != "" && v.Key != nil:
			by.Vector = id.Vector()
			if detector.Of(v.Source) == nil {
				by.Vector = ownIDs[id]
			}
			if b == nil {
				by.Column += "_id"
			}
			err = detector.CheckIDs(v.Source, v.Key.Name, id)
		default:
			by.Ref, err = holdScalars(ctx, v, name, b == nil)
		}
		return by, err
	})
}

// holdScalars pairs a REF of real numbers, or perhaps text, that is wanted at the end of the path.
func holdScalars(ctx context.Context, v *view.View, name string, mayBeText bool) (*view.Ref, error) {
	ref, err := v.PairScalars(ctx, name)
	if err != nil {
		return nil, err
	}
	v.Hold(ref)
	outline, err := ref.Outline(ctx)
	if err != nil {
		return nil, err
	}
	if t := outline.Values.DType(); t.Kind != array.Bytes || !mayBeText {
		err = needReal(name, t)
	}
	return ref, err
}

func needReal(name string, t array.DType) error {
	if !t.IsReal() {
		return fault.New(fault.ErrInvalid, "%s has values of type %v, not real numbers", name, t)
	}
	return nil
}

func parseScan(s Selector, fields []string) (Func, error) {
	if len(fields) > 3 {
		return nil, errors.New("it has too many commas; those in a REF are written %2C")
	}
	resolution, err := strconv.ParseFloat(fields[1], 64)
	if err != nil || resolution <= 0 || math.IsNaN(resolution) {
		return nil, fmt.Errorf("the resolution %q is not a positive number", fields[1])
	}
	var least int64
	if len(fields) == 3 {
		if least, err = parseInt(fields[2]); err != nil || least <= 0 {
			return nil, fmt.Errorf("%q is not a positive number of trains", fields[2])
		}
	}
	return grouping(s, func(ctx context.Context, v *view.View) (view.Grouping, error) {
		scan, err := findScan(ctx, *v, fields[0], resolution, least)
		if err == nil {
			v.Held += 24 * int64(len(scan.Trains))
		}
		return view.Grouping{Column: "position", Scan: scan}, err
	}), nil
}

func findScan(ctx context.Context, v view.View, ref string, resolution float64, least int64) (*view.Scan, error) {
	readings, err := v.Ref(ctx, ref)
	if err != nil {
		return nil, err
	}
	if err := needReal(ref, readings.Values.DType()); err != nil {
		return nil, err
	}
	label, err := readings.Describe()
	if err != nil {
		return nil, err
	}
	scan := &view.Scan{Trains: make([]uint64, readings.Rows.Trains), Units: label.Units}
	for i := range scan.Trains {
		scan.Trains[i] = readings.Rows.Train(int64(i))
	}
	if readings.Gaps != nil {
		readings.Values = readings.AsFloats()
	}
	scan.Scan, err = reduce.FindSteps(ctx, readings.Values, resolution, least)
	return scan, err
}

func parseWeights(s Selector) (Func, error) {
	return func(ctx context.Context, v *Narrowed) error {
		if v.Weights != nil {
			return fault.New(fault.ErrInvalid, "%s: the entries are weighted by %s already; for a product, write one @weights=A@times=B", s.Text, v.Weights.Text)
		}
		ref, err := holdScalars(ctx, &v.View, s.Argument, false)
		v.Weights = ref
		return s.explained(err)
	}, nil
}
