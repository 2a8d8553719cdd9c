// Package grouped divides entries into the groups of @by, weighs them, and gives their statistics as arrays, tables and pictures.
package grouped

import (
	"context"
	"fmt"

	"runfs/internal/array"
	"runfs/internal/array/bins"
	"runfs/internal/array/reduce"
	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/run/detector"
	"runfs/internal/view"
)

// Entries is entries as statistics take them: with their gaps and weights, and in groups or all in one.
type Entries struct {
	entries   labelled.Entries
	weights   array.Array // may be nil
	divisions []division
	groups    *reduce.Groups // nil without those
}

// Of is the entries of a key or a dataset that has Values. It reads only the REF of a @by without
// bins, to learn which values there are.
func Of(ctx context.Context, v view.View) (g Entries, err error) {
	if g.entries, err = v.EntriesWithGaps(ctx); err != nil {
		return g, err
	}
	if g.entries, err = g.entries.WithPlainAxes(ctx); err != nil {
		return g, err
	}
	if detector.Of(v.Source) != nil {
		g.entries = withoutBareNames(g.entries)
	}
	if len(g.entries.Values.Shape()) == 0 && v.By != nil {
		return g, fault.New(fault.ErrInvalid, "@by: a later selector has left a single value, with no entries to group")
	}
	if g.weights, err = view.WeightsFor(ctx, v.Weights, g.entries); err != nil || v.By == nil {
		return g, err
	}
	count := int64(1)
	for _, by := range v.By {
		d, err := divide(ctx, g.entries, by)
		if err != nil {
			return g, err
		}
		d.axis.Name = by.Column
		g.divisions, count = append(g.divisions, d), count*d.count()
	}
	if count > bins.Most {
		return g, fault.New(fault.ErrTooLarge, "@by: the groups %v are over the limit of a million in all; make the bins wider", g.shape())
	}
	g.groups = reduce.GroupsOf(count, combined(g.divisions), g.entries.ID)
	return g, nil
}

// withoutBareNames is for a detector, whose axes have EXtra-data's names only in Zarr.
func withoutBareNames(e labelled.Entries) labelled.Entries {
	axes := e.AllAxes()
	for i, axis := range axes {
		if axis.Coordinates == nil {
			axes[i].Name = ""
		}
	}
	return e.WithAxes(axes)
}

// Weight is the memory that the entries and their groups hold.
func (g Entries) Weight() int64 {
	weight := g.entries.Weight()
	for _, d := range g.divisions {
		weight += d.held
	}
	return weight
}

func (g Entries) input() reduce.Input {
	in := g.entries.ToReduce()
	in.Weights = g.weights
	return in
}

// shape has the number of groups of each @by.
func (g Entries) shape() (shape []int64) {
	for _, d := range g.divisions {
		shape = append(shape, d.count())
	}
	return shape
}

func (g Entries) axes() (axes []labelled.Axis) {
	for _, d := range g.divisions {
		axes = append(axes, d.axis)
	}
	return axes
}

// sizes is the number of entries in each group, for a file that has the statistics too where there are means.
func (g Entries) sizes(ctx context.Context) ([]int64, error) {
	if HasMeans(g.entries) {
		return g.input().Sizes(ctx, g.groups)
	}
	return g.groups.Sizes(ctx)
}

func (g Entries) ungrouped(sizes []int64) int64 {
	left := g.entries.Values.Shape()[0]
	for _, size := range sizes {
		left -= size
	}
	return left
}

func (g Entries) describe(sizes []int64) string {
	return fmt.Sprintf("groups: %d, ungrouped entries: %d", len(sizes), g.ungrouped(sizes))
}

// Caption says how many groups there are, and how many entries are in none.
func (g Entries) Caption(ctx context.Context) (string, error) {
	sizes, err := g.groups.Sizes(ctx)
	return g.describe(sizes), err
}
