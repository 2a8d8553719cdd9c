package run

import (
	"fmt"
	"slices"
)

// Group sorts the runs of several SOURCEs into those that are one run, because they share trains.
// The groups, and the runs in each, keep their order.
func Group(runs []*Run) (groups [][]*Run) {
	first := make([]int, len(runs)) // of each run's group
	for i, r := range runs {
		first[i] = i
		for k, earlier := range runs[:i] {
			if first[k] == first[i] || !r.belongsWith(earlier) {
				continue
			}
			kept, dropped := min(first[k], first[i]), max(first[k], first[i])
			for j := range first[:i+1] {
				if first[j] == dropped {
					first[j] = kept
				}
			}
		}
	}
	byFirst := make([][]*Run, len(runs))
	for i, r := range runs {
		byFirst[first[i]] = append(byFirst[first[i]], r)
	}
	return slices.DeleteFunc(byFirst, func(group []*Run) bool { return group == nil })
}

// belongsWith goes by names where a run has no trains to tell, as when all its files are lost.
func (r *Run) belongsWith(other *Run) bool {
	if len(r.Trains) == 0 || len(other.Trains) == 0 {
		return r.Name == other.Name || r.Number != 0 && r.Number == other.Number
	}
	_, shares := firstShared(r.Trains, other.Trains)
	return shares
}

// firstShared leaps over what cannot match, so that runs that follow each other cost one search.
func firstShared(trains, others []uint64) (uint64, bool) {
	for len(trains) > 0 && len(others) > 0 {
		at, found := slices.BinarySearch(trains, others[0])
		if found {
			return others[0], true
		}
		trains, others = others, trains[at:]
	}
	return 0, false
}

// Overlap says why two runs of a group are one, if distinct tells any two apart. Otherwise it is empty.
func Overlap(group []*Run, distinct func(a, b *Run) bool) string {
	for i, r := range group {
		for _, earlier := range group[:i] {
			if !distinct(earlier, r) || !r.belongsWith(earlier) {
				continue
			}
			if train, shares := firstShared(r.Trains, earlier.Trains); shares {
				return fmt.Sprintf("%s and %s share train %d", earlier.Name, r.Name, train)
			}
			return fmt.Sprintf("%s and %s have files of run %d", earlier.Name, r.Name, r.Number)
		}
	}
	return ""
}

// Combine merges each group, and joins the results.
func Combine(groups [][]*Run) *Run {
	runs := make([]*Run, len(groups))
	for i, group := range groups {
		runs[i] = Merge(group)
		if overlap := Overlap(group, func(a, b *Run) bool { return a.Number != b.Number && a.Number != 0 && b.Number != 0 }); overlap != "" {
			runs[i].Notes = append(runs[i].Notes, overlap+", so they are not joined: each source has only the data of the first that has it")
		}
	}
	return Join(runs)
}
