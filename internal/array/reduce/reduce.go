// Package reduce has lazy arrays of sums, means, extremes and spreads, histograms and profiles.
//
// NaN, gaps and marked values are left out. Sums of integers are exact. Each result meets its values in one
// fixed order, so it has the same bytes with any number of cores, and in any read.
package reduce

import (
	"context"
	"slices"
	"sync"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/work"
)

// A Statistic is what many values are reduced to.
type Statistic string

// The statistics. Std has the divisor n.
const (
	Mean  Statistic = "mean"
	Std   Statistic = "std"
	Sum   Statistic = "sum"
	Min   Statistic = "min"
	Max   Statistic = "max"
	Count Statistic = "count"
)

// everything stands for all statistics at once.
const everything Statistic = "statistics"

// Statistics are all of them.
var Statistics = []Statistic{Mean, Std, Sum, Min, Max, Count}

// DType is the type of the statistic of values of type t.
func (s Statistic) DType(t array.DType) array.DType {
	switch {
	case s == Min || s == Max:
		return t
	case s == Sum && t.Kind == array.Uint:
		return array.Uint64
	case s == Sum && t.Kind != array.Float || s == Count:
		return array.Int64
	}
	return array.Float64
}

// Check refuses values that cannot be reduced.
func Check(a array.Array) error {
	if !a.DType().IsReal() {
		return fault.New(fault.ErrInvalid, "only real numbers can be reduced, and these values are %v", a.DType())
	}
	if len(a.Shape()) == 0 {
		return fault.New(fault.ErrInvalid, "a single value has no axis to reduce")
	}
	return nil
}

// Input is what is reduced. It must pass Check.
type Input struct {
	// Values has its entries along the first axis.
	Values array.Array
	// Gaps is nil, or booleans of the same shape that are true for values to leave out.
	Gaps array.Array
	// Marked is further values to leave out. They are found in what is read anyway.
	Marked array.Marking
	// Weights is nil, or a float64 for each entry. Sums, means and spreads are then weighted, and float64,
	// and an entry whose weight is not finite is left out. It is not for Min and Max on their own, nor for bins.
	Weights array.Array
	// ID stands for the above and for any groups, and Title names them in a pass's progress.
	ID    work.ID
	Title string
}

// Axes reduces some axes, each named once. The result has the others.
func (in Input) Axes(s Statistic, axes []int) array.Array {
	entries := in.Values.Shape()[0]
	if slices.Contains(axes, 0) {
		return only(in.reduction(s, axes, 1, whole(entries), nil).array(s))
	}
	return in.reduction(s, axes, entries, eachEntry(entries), nil).array(s)
}

// Each reduces the entries of each of n groups to one. The groups are made when they are needed.
func (in Input) Each(s Statistic, n int64, groups func() *Groups) array.Array {
	return in.reduction(s, []int{0}, n, sync.OnceValue(groups), nil).array(s)
}

// Stats is a statistic over the entries of each group, or with nil over all entries and without
// an axis of groups. All statistics share their passes.
func (in Input) Stats(s Statistic, groups *Groups) array.Array {
	if groups == nil {
		return only(in.reduction(everything, []int{0}, 1, whole(in.Values.Shape()[0]), nil).array(s))
	}
	return in.inGroups(groups).array(s)
}

func (in Input) inGroups(groups *Groups) *reduction {
	return in.reduction(everything, []int{0}, groups.Len(), func() *Groups { return groups }, nil)
}

// Overall is a statistic of all values, with no axis. All statistics share their pass.
func (in Input) Overall(s Statistic) array.Array {
	shape := in.Values.Shape()
	return only(in.reduction(everything, lastAxes(shape, len(shape)), 1, whole(shape[0]), nil).array(s))
}

// Sizes is Groups.Sizes. Of scalars it comes from the pass of Stats, which reads the groups anyway.
func (in Input) Sizes(ctx context.Context, groups *Groups) (sizes []int64, _ error) {
	if len(in.Values.Shape()) > 1 {
		return groups.Sizes(ctx)
	}
	for r := in.inGroups(groups); int64(len(sizes)) < groups.Len(); {
		p, err := r.finished(ctx, r.shareAt(int64(len(sizes)), 1))
		if err != nil {
			return nil, err
		}
		sizes = append(sizes, p.sizes...)
	}
	return sizes, nil
}

func lastAxes(shape []int64, n int) (axes []int) {
	for axis := len(shape) - n; axis < len(shape); axis++ {
		axes = append(axes, axis)
	}
	return axes
}

func whole(entries int64) func() *Groups {
	g := NewGroups(1)
	g.Add(0, entries, 0)
	return func() *Groups { return g }
}

func eachEntry(entries int64) func() *Groups {
	g := NewGroups(entries)
	g.add(span{0, entries, 0, 1})
	return func() *Groups { return g }
}

// only drops the axis of the only group.
func only(a array.Array) array.Array { return array.Reshape(a, a.Shape()[1:]) }
