package run

import "slices"

// Union is the trains of all the lists, ascending and each once.
func Union(lists ...[]uint64) []uint64 {
	var union []uint64
	for len(lists) > 0 {
		// Most files repeat the trains of others, so batches keep this small.
		batch := lists[:min(len(lists), 64)]
		lists = lists[len(batch):]
		var added []uint64
		for i, list := range batch {
			isRepeat := slices.ContainsFunc(batch[:i], func(earlier []uint64) bool { return slices.Equal(earlier, list) })
			if !isRepeat && !containsStretch(union, list) {
				added = append(added, list...)
			}
		}
		if len(added) > 0 {
			union = append(union, added...)
			slices.Sort(union)
			union = slices.Compact(union)
		}
	}
	return slices.Clone(union)
}

func containsStretch(sorted, list []uint64) bool {
	if len(list) == 0 {
		return true
	}
	at, _ := slices.BinarySearch(sorted, list[0])
	return slices.Equal(sorted[at:min(len(sorted), at+len(list))], list)
}

// Without is the ascending trains that are not among the ascending others.
func Without(trains, others []uint64) []uint64 {
	if len(others) == 0 {
		return trains
	}
	kept := make([]uint64, 0, len(trains))
	for _, train := range trains {
		for len(others) > 0 && others[0] < train {
			others = others[1:]
		}
		if len(others) == 0 || others[0] != train {
			kept = append(kept, train)
		}
	}
	return kept
}

// Shared is the trains that two ascending lists both have.
func Shared(trains, others []uint64) []uint64 {
	if slices.Equal(trains, others) {
		return trains
	}
	return slices.DeleteFunc(slices.Clone(trains), func(train uint64) bool {
		_, found := slices.BinarySearch(others, train)
		return !found
	})
}
