package labelled

import (
	"slices"

	"runfs/internal/array"
	"runfs/internal/index"
)

// Scope says how entries were asked for, so that a REF is read in the same way.
type Scope struct {
	Partial  bool // @partial is in the path
	OneTrain bool // for a train's own file, which a file that is lost elsewhere does not spoil
	Outline  bool // only their form is wanted, so no values may be read
}

// History is what the path has kept of a plain dataset's first axis, which must exist.
func (e Entries) History() index.History {
	if e.history == nil {
		return index.NewHistory(e.Values.Shape()[0])
	}
	return e.history
}

// WithHistory keeps the steps of a plain dataset that a later state of its History has in view.
func (e Entries) WithHistory(later index.History) Entries {
	if now := e.History().Now(); later.Now().Len() < now.Len() {
		take, axes := later.Now().TakeFrom(now), e.AllAxes()
		axes[0] = axes[0].move(take)
		e = e.Rearrange(take).WithAxes(axes)
	}
	e.history = later
	return e
}

// WithNewEntries is for a plain dataset that has lost its first axis.
func (e Entries) WithNewEntries() Entries {
	e.history = nil
	return e
}

// cutHistory is the History after Slice.
func (e Entries) cutHistory(region array.Region) index.History {
	if e.Rows != nil || len(region) == 0 || region[0].Dropped {
		return nil
	}
	history := e.History()
	return history.Then(history.Now().Slice(region[0].Start, region[0].Step, region[0].Count))
}

// EntryPositions is Positions, also for a plain dataset that has an axis.
func (e Entries) EntryPositions() array.Array {
	if e.Rows == nil {
		return e.History().Rows().Positions()
	}
	return e.Positions
}

// Lookup is the entries that a vector of int64 names, with gaps for array.NoRow if it may have any.
// It has only values and their description.
func (e Entries) Lookup(rows array.Array, mayLack bool) Entries {
	e = e.Rearrange(func(a array.Array) array.Array { return array.Lookup(a, rows) })
	e.Rows, e.Positions, e.Vectors, e.Axes, e.history = nil, nil, nil, nil, nil
	if !mayLack {
		return e
	}
	shape := e.Values.Shape()
	return e.WithGaps(Gaps{Where: array.Broadcast(AlongEntries(array.NoRows(rows), len(shape)), shape)})
}

// AlongEntries puts axes of length 1 after the first, until there are so many. Each entry then broadcasts to another.
func AlongEntries(a array.Array, axes int) array.Array {
	shape := a.Shape()
	if len(shape) == axes {
		return a
	}
	return array.Reshape(a, slices.Concat(shape[:1], slices.Repeat([]int64{1}, axes-len(shape)), shape[1:]))
}

// MarksAsGaps has gaps where values are marked.
func (e Entries) MarksAsGaps() Entries {
	if e.hasMarks() {
		e = e.WithGaps(Gaps{Where: e.Marks.Where()})
	}
	e.Values, e.Marks = e.inRange(), nil
	return e
}

// AsFloats is real numbers as float64, with NaN for gaps and marked values.
func (e Entries) AsFloats() array.Array {
	values := array.Convert(e.MarksAsNaN().Values, array.Float64)
	if e.Gaps == nil {
		return values
	}
	return array.Fill(values, e.Gaps.Where, nanOf(array.Float64))
}

// Zip is array.Zip of real numbers with another array. Marked values give NaN, and gaps stay.
func (e Entries) Zip(operator array.Operator, other array.Array) Entries {
	if e.hasMarks() && e.Marks.filled {
		e = e.MarksAsGaps()
	}
	e.Values = array.Zip(e.MarksAsNaN().Values, operator, other)
	e.Marks, e.Element = nil, nil
	if e.Gaps != nil {
		e.Gaps = &Gaps{Where: e.Gaps.Where, NeedsFill: e.Gaps.NeedsFill}
	}
	return e
}
