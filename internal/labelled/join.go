package labelled

import (
	"reflect"
	"slices"

	"runfs/internal/array"
	"runfs/internal/index"
)

// Join puts entries of successive trains together. The result has no Values unless all are of
// one type, shape and unit, and only the mask and the vectors that all have.
func Join(all []Entries) Entries {
	joined := all[0]
	if len(all) == 1 {
		return joined
	}
	rows, values, positions := make([]*index.Rows, len(all)), make([]array.Array, len(all)), make([]array.Array, len(all))
	alike := true
	joined.Trains = nil
	for i, e := range all {
		rows[i], values[i], positions[i] = e.Rows, e.Values, e.Positions
		joined.Trains = append(joined.Trains, e.Trains...)
		alike = alike && e.isLike(joined)
		joined.ReadsEach = max(joined.ReadsEach, e.ReadsEach)
		joined.Scale.Mixed = joined.Scale.Mixed || e.Scale.factor() != joined.Scale.factor()
		if !slices.Equal(e.Grid().Kept, joined.Grid().Kept) { // as when @roi counts from the end
			joined.grid = nil
		}
		if joined.Refusal == nil {
			joined.Refusal = e.Refusal
		}
	}
	joined.Rows, joined.Positions, joined.Values = index.Join(rows), array.Concat(positions), nil
	joined.Gaps, joined.Marks, joined.Mask, joined.Vectors = nil, nil, nil, joinVectors(all)
	if slices.ContainsFunc(all, func(e Entries) bool { return e.RunUnits != joined.RunUnits }) {
		joined = joined.WithoutUnits()
	}
	if alike && !joined.Scale.Mixed {
		joined.Values, joined.Gaps = array.Concat(values), joinGaps(all)
		joined.Axes = joinAxes(all)
		joined.Marks, joined.Mask = joinMarks(all, joined.Values), concatEach(all, func(e Entries) array.Array { return e.Mask })
	}
	return joined
}

func (e Entries) isLike(other Entries) bool {
	dtype := e.Values.DType()
	return dtype.Equal(other.Values.DType()) && slices.Equal(e.EntryShape(), other.EntryShape()) && e.RunUnits == other.RunUnits &&
		(dtype.Kind != array.Object || reflect.DeepEqual(e.Element, other.Element))
}

// JoinAlike joins each stretch of entries that are alike.
func JoinAlike(all []Entries) (joined []Entries) {
	for len(all) > 0 {
		end := 1
		for end < len(all) && all[end].isLike(all[0]) {
			end++
		}
		joined, all = append(joined, Join(all[:end])), all[end:]
	}
	return joined
}

// JoinEachForm joins the entries that are alike, also across others.
func JoinEachForm(all []Entries) (joined []Entries) {
	for len(all) > 0 {
		alike, others := []Entries{all[0]}, []Entries(nil)
		for _, e := range all[1:] {
			if e.isLike(all[0]) {
				alike = append(alike, e)
			} else {
				others = append(others, e)
			}
		}
		joined, all = append(joined, Join(alike)), others
	}
	return joined
}

func joinVectors(all []Entries) (joined []Vector) {
	for _, vector := range all[0].Vectors {
		if vector.Values = concatEach(all, func(e Entries) array.Array { return e.Vector(vector.Name) }); vector.Values != nil {
			joined = append(joined, vector)
		}
	}
	return joined
}

// concatEach is nil unless each of all has the array, in the same form.
func concatEach(all []Entries, arrayOf func(Entries) array.Array) array.Array {
	arrays := make([]array.Array, len(all))
	for i, e := range all {
		a := arrayOf(e)
		arrays[i] = a
		if a == nil || !a.DType().Equal(arrays[0].DType()) || !slices.Equal(a.Shape()[1:], arrays[0].Shape()[1:]) {
			return nil
		}
	}
	return array.Concat(arrays)
}
