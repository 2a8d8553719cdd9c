package selector

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"runfs/internal/array/reduce"
	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/run/detector"
	"runfs/internal/view"
)

func parseBy(s Selector) (Func, error) {
	switch id := detector.ID(s.Argument); id {
	case "entry":
		return setting(func(to *view.Settings) { to.By = &labelled.Grouping{Column: "entry"} }), nil
	case detector.Cell, detector.Pulse:
		return func(_ context.Context, v *Narrowed) error { return s.explained(byFrameID(&v.View, id)) }, nil
	}
	return parseScan(s)
}

// ownIDs names the vectors that a single module has in place of a detector's.
var ownIDs = map[detector.ID]string{detector.Cell: labelled.OwnCellIDs, detector.Pulse: labelled.OwnPulseIDs}

func byFrameID(v *view.View, id detector.ID) error {
	v.By = &labelled.Grouping{Column: string(id) + "_id", Vector: id.Vector()}
	if detector.Of(v.Source) == nil {
		v.By.Vector = ownIDs[id]
	}
	return detector.CheckIDs(v.Source, v.Key.Name, id)
}

func parseScan(s Selector) (Func, error) {
	fields := strings.Split(s.Argument, ",")
	if len(fields) < 2 || len(fields) > 3 {
		return nil, errors.New("the steps of a scan need a REF and a resolution")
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
	return func(ctx context.Context, v *Narrowed) error {
		scan, err := findScan(ctx, v.View, fields[0], resolution, least)
		v.By = &labelled.Grouping{Column: "position", Scan: scan}
		return s.explained(err)
	}, nil
}

func findScan(ctx context.Context, v view.View, ref string, resolution float64, least int64) (*labelled.Scan, error) {
	readings, err := v.Ref(ctx, ref)
	if err != nil {
		return nil, err
	}
	if !readings.Values.DType().IsReal() {
		return nil, fault.New(fault.ErrInvalid, "%s has values of type %v, not real numbers", ref, readings.Values.DType())
	}
	label, err := readings.Describe()
	if err != nil {
		return nil, err
	}
	scan := &labelled.Scan{Trains: make([]uint64, readings.Rows.Trains), Units: label.Units}
	for i := range scan.Trains {
		scan.Trains[i] = readings.Rows.Train(int64(i))
	}
	scan.Scan, err = reduce.FindSteps(ctx, readings.Values, resolution, least)
	return scan, err
}
