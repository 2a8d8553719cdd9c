package labelled

import (
	"bytes"
	"math"
	"slices"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/index"
)

// NoID is the pulse or cell ID of an entry that Dense has added.
const NoID = math.MaxUint64

// Dense adds gaps to the end of every train, until it has so many entries, and at least one.
func (e Entries) Dense(each int64) (Entries, error) {
	d := dense{old: e.Rows, trains: e.Trains, each: max(1, each, e.Rows.Most())}
	if err := array.CheckSize(e.Values.DType(), slices.Concat([]int64{int64(len(e.Trains)), d.each}, e.EntryShape())); err != nil {
		return e, fault.New(fault.ErrTooLarge, "@dense: %w", err)
	}
	rows := index.Recounted(e.Trains, func(uint64) int64 { return d.each }, e.Rows.Lost)
	e = e.Retake(rows, func(a array.Array) array.Array { return array.Take(a, rows.Count, d.stretch) })
	added := func(like array.Array) array.Array {
		return array.Take(array.Constant(array.Boolean, like.Shape(), []byte{1}), rows.Count, d.added)
	}
	e.Positions = rows.Positions()
	for i, v := range e.Vectors {
		if t := v.Values.DType(); t.Kind == array.Uint {
			e.Vectors[i].Values = array.Fill(v.Values, added(v.Values), bytes.Repeat([]byte{0xff}, t.Size))
		}
	}
	return e.WithGaps(Gaps{Where: added(e.Values), NeedsFill: "@dense"}), nil
}

// dense finds the old entries among those of trains that have so many each.
type dense struct {
	old    *index.Rows
	trains []uint64
	each   int64
}

func (d dense) stretch(entry int64) array.Stretch {
	first, count := d.old.Bounds(d.trains[entry/d.each])
	if at := entry % d.each; at < count {
		return array.Stretch{Row: first + at, Step: 1, Count: count - at}
	}
	return array.Stretch{Part: array.Blank, Step: 1, Count: d.each - entry%d.each}
}

// added is blank where stretch is not, and elsewhere takes each entry from its own row.
func (d dense) added(entry int64) array.Stretch {
	s := d.stretch(entry)
	if s.Part == array.Blank {
		return array.Stretch{Row: entry, Step: 1, Count: s.Count}
	}
	return array.Stretch{Part: array.Blank, Step: 1, Count: s.Count}
}
