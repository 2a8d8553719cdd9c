package grouped

import (
	"bytes"
	"context"
	"math"
	"slices"

	"runfs/internal/array"
	"runfs/internal/array/bins"
	"runfs/internal/array/reduce"
	"runfs/internal/buffer"
	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/view"
)

// groupType is that of an entry's group.
var groupType = array.DType{Kind: array.Int, Size: 4}

// A division is the groups of one @by.
type division struct {
	axis labelled.Axis // has a coordinate for each group
	of   array.Array   // the group of each entry, or reduce.NoGroup
	held int64         // the memory of both
}

func (d division) count() int64 { return array.Len(d.axis.Coordinates) }

func divide(ctx context.Context, e labelled.Entries, by view.Grouping) (d division, err error) {
	if by.Scan != nil {
		return bySteps(e, by.Scan), nil
	}
	s, err := scalarsFor(ctx, e, by)
	switch {
	case err != nil:
		return d, err
	case by.Bins != nil:
		d = byBins(s.values, by.Bins)
	default:
		d, err = byValue(ctx, s, by.Column)
	}
	d.axis.Units = s.units
	if s.absent != nil {
		d.of = array.Fill(d.of, s.absent, bytes.Repeat([]byte{0xff}, groupType.Size)) // reduce.NoGroup
	}
	return d, err
}

// scalarsFor is what tells entries apart.
func scalarsFor(ctx context.Context, e labelled.Entries, by view.Grouping) (s scalars, _ error) {
	switch {
	case by.Ref != nil:
		paired, err := by.Ref.For(ctx, e)
		if err != nil {
			return s, err
		}
		label, err := paired.Describe()
		return scalars{values: paired.Values, absent: paired.Absent(), units: label.Units, id: paired.ID}, err
	case by.Vector == "":
		return scalars{values: e.EntryPositions(), id: e.ID}, nil
	case e.Vector(by.Vector) == nil:
		return s, fault.New(fault.ErrInvalid, "@by: these entries are no longer frames, so each has no one %s", by.Column)
	}
	ids := e.Vector(by.Vector)
	added := array.Marking{Type: ids.DType(), Values: [][]byte{array.Largest(ids.DType())}} // labelled.NoID
	return scalars{values: ids, absent: added.Where(ids), id: e.ID.With(by.Vector)}, nil
}

func byBins(values array.Array, b *bins.Bins) division {
	of := array.Map(values, groupType, func(dst, src []byte) { b.For(values.DType()).Find(array.View[int32](dst), src) })
	return division{axis: labelled.Axis{Coordinates: b.Middles()}, of: of}
}

func bySteps(e labelled.Entries, scan *view.Scan) division {
	positions := array.Compute(array.Float64, int64(len(scan.Positions)), func(i int64) (uint64, error) { return math.Float64bits(scan.Positions[i]), nil })
	return division{axis: labelled.Axis{Coordinates: positions, Units: scan.Units}, of: &stepOf{e, scan}}
}

// stepOf is the step of each entry's train.
type stepOf struct {
	entries labelled.Entries
	scan    *view.Scan
}

func (s *stepOf) DType() array.DType { return groupType }
func (s *stepOf) Shape() []int64     { return []int64{s.entries.Rows.Count} }

func (s *stepOf) Read(_ context.Context, first int64, dst []byte) error {
	rows := s.entries.Rows
	for steps := array.View[int32](dst); len(steps) > 0; {
		train, step := rows.TrainOf(first), int32(reduce.NoGroup)
		if i, found := slices.BinarySearch(s.scan.Trains, train); found {
			step = int32(s.scan.StepOf[i])
		}
		start, count := rows.Bounds(train)
		n := min(start+count-first, int64(len(steps)))
		for i := range n {
			steps[i] = step
		}
		first, steps = first+n, steps[n:]
	}
	return nil
}

// combined numbers the combinations of several divisions' groups, the last varying fastest.
type combined []division

func (c combined) DType() array.DType { return groupType }
func (c combined) Shape() []int64     { return c[0].of.Shape() }

func (c combined) Read(ctx context.Context, first int64, dst []byte) error {
	if err := c[0].of.Read(ctx, first, dst); err != nil || len(c) == 1 {
		return err
	}
	groups, next := array.View[int32](dst), buffer.Get(int64(len(dst)))
	defer next.Release()
	for _, d := range c[1:] {
		if err := d.of.Read(ctx, first, next.Bytes); err != nil {
			return err
		}
		count := int32(d.count())
		for i, inner := range array.View[int32](next.Bytes) {
			if inner == reduce.NoGroup || groups[i] == reduce.NoGroup {
				groups[i] = reduce.NoGroup
			} else {
				groups[i] = groups[i]*count + inner
			}
		}
	}
	return nil
}
