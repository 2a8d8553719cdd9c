// Package grouped divides entries into the groups of @by, and gives their statistics as arrays, a table and a plot.
package grouped

import (
	"bytes"
	"context"

	"runfs/internal/array"
	"runfs/internal/array/reduce"
	"runfs/internal/fault"
	"runfs/internal/labelled"
)

// Entries is entries in groups, or all in one.
type Entries struct {
	entries labelled.Entries
	by      *labelled.Grouping
	division
	groups *reduce.Groups
}

// By divides entries, whose ID stands for the grouping too. That reads IDs, but no values. by may be nil.
func By(ctx context.Context, e labelled.Entries, by *labelled.Grouping) (_ Entries, err error) {
	g := Entries{entries: e, by: by}
	switch {
	case by == nil:
		return g, nil
	case by.Scan != nil:
		g.division = bySteps(e, by.Scan)
	case by.Vector == "":
		g.division, err = byValue(ctx, scalars{values: e.Positions, id: e.ID}, by.Column)
	case e.Vector(by.Vector) == nil:
		return g, fault.New(fault.ErrInvalid, "@by: after a reduction of whole trains, an entry has no one %s", by.Column)
	default:
		g.division, err = byValue(ctx, scalars{values: e.Vector(by.Vector), none: bytes.Repeat([]byte{0xff}, 8), id: e.ID}, by.Column)
	}
	g.groups = reduce.GroupsOf(g.count(), combined{g.division}, e.ID)
	return g, err
}

// Weight is the memory that the entries and their groups hold.
func (g Entries) Weight() int64 { return g.entries.Weight() + g.held }

// Statistic is one over the entries of each group, with their units. The values must pass reduce.Check.
func (g Entries) Statistic(s reduce.Statistic) labelled.Entries {
	e := g.entries
	result := labelled.Entries{ID: e.ID.With(string(s)), Values: e.ToReduce().Stats(s, g.groups), Title: e.Title, Scale: e.Scale, Label: e.Label}
	result.Refusal = array.CheckSize(result.Values.DType(), result.Values.Shape())
	if s == reduce.Count {
		return result.WithoutUnits()
	}
	return result
}
