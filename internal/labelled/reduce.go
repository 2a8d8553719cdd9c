package labelled

import (
	"slices"

	"runfs/internal/array"
	"runfs/internal/array/reduce"
	"runfs/internal/index"
)

// ToReduce is the values, their gaps and their marks, as a reduction takes them.
func (e Entries) ToReduce() reduce.Input {
	in := reduce.Input{Values: e.Values, ID: e.ID, Title: e.Title}
	if e.Gaps != nil {
		in.Gaps = e.Gaps.Where
	}
	switch {
	case !e.hasMarks() || e.Marks.areNaN:
	case e.ShowsStored():
		in.Marked, in.Gaps = e.Marks.By, either(in.Gaps, e.Marks.Masked)
	default:
		in.Values, in.Gaps = e.inRange(), e.Absent()
	}
	return in
}

// ReduceAxes reduces some axes of the values, which have passed reduce.Check. A key's first axis is not among them.
// fill is as for Filled: gaps are left out unless it is given.
func (e Entries) ReduceAxes(s reduce.Statistic, axes []int, fill string) Entries {
	e.Colour = e.Colour && !slices.Contains(axes, len(e.Values.Shape())-1)
	if slices.Contains(axes, 0) {
		e = e.WithNewEntries()
	}
	var kept []Axis
	for i, axis := range e.AllAxes() {
		if !slices.Contains(axes, i) {
			kept = append(kept, axis)
		}
	}
	return e.reduce(s, fill, func(in reduce.Input, s reduce.Statistic) array.Array { return in.Axes(s, axes) }).WithAxes(kept)
}

// ReduceTrains is ReduceAxes for the entries of each train that has any. weights is as in reduce.Input.
func (e Entries) ReduceTrains(s reduce.Statistic, weights array.Array, fill string) Entries {
	if weights != nil && s == reduce.Sum {
		e = e.WithoutScale()
	}
	rows := e.Rows
	trains := func() *reduce.Groups {
		groups := reduce.NewGroups(rows.Trains)
		for i := range rows.Trains {
			first, count := rows.Bounds(rows.Train(i))
			groups.Add(first, count, i)
		}
		return groups
	}
	e = e.reduce(s, fill, func(in reduce.Input, s reduce.Statistic) array.Array {
		in.Weights = weights
		return in.Each(s, rows.Trains, trains)
	})
	e.Rows, e.Vectors = index.Recounted(e.Trains, func(train uint64) int64 {
		_, count := rows.Bounds(train)
		return min(count, 1)
	}, rows.Lost), nil
	e.Positions = e.Rows.Positions()
	return e
}

func (e Entries) reduce(s reduce.Statistic, fill string, how func(reduce.Input, reduce.Statistic) array.Array) Entries {
	e = e.settleFill(fill)
	in, absent := e.ToReduce(), e.Absent()
	e.Values, e.Gaps, e.Marks, e.Mask = how(in, s), nil, nil, nil
	e.ReadsEach = e.Reads(float64(array.Len(in.Values))) / float64(max(1, array.Len(e.Values)))
	if s != reduce.Min && s != reduce.Max {
		e.Element = nil // the names of an enum no longer apply
	}
	// The sum of nothing but gaps is 0, which the next reduction must not take for data.
	if absent != nil && s == reduce.Sum && e.Values.DType().Kind != array.Float && array.Len(in.Values) > 0 {
		gaps := reduce.Input{Values: absent, ID: e.ID.With("gaps"), Title: "the gaps in " + e.Title}
		e.Gaps = &Gaps{Where: how(gaps, reduce.Min), Zeroed: true}
	}
	return e
}
