package grouped

import (
	"context"
	"math"
	"slices"

	"runfs/internal/array"
	"runfs/internal/array/reduce"
	"runfs/internal/buffer"
	"runfs/internal/labelled"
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

func bySteps(e labelled.Entries, scan *labelled.Scan) division {
	positions := array.Compute(array.Float64, int64(len(scan.Positions)), func(i int64) (uint64, error) { return math.Float64bits(scan.Positions[i]), nil })
	return division{axis: labelled.Axis{Coordinates: positions, Units: scan.Units}, of: &stepOf{e, scan}}
}

// stepOf is the step of each entry's train.
type stepOf struct {
	entries labelled.Entries
	scan    *labelled.Scan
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
