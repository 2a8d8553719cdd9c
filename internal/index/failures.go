package index

import "slices"

// Failure is trains that a file lists, but whose rows are not to be had.
type Failure struct {
	Trains []uint64 // in any order
	Cause  error
}

// Fail records trains that the spans leave out. It is for an index that is not yet shared.
func (x *Index) Fail(failure Failure) {
	switch {
	case len(failure.Trains) == 0:
	case x.Lost == nil:
		x.Lost, x.Failures = failure.Cause, []Failure{failure}
	case len(x.Failures) > 0: // or else any train may be lost already
		x.Failures = append(x.Failures, failure)
	}
}

// LostAmong is why one of the ascending trains may be left out.
func (x *Index) LostAmong(trains []uint64) error {
	if len(x.Failures) == 0 {
		return x.Lost
	}
	among := func(train uint64) bool { _, found := slices.BinarySearch(trains, train); return found }
	for _, failure := range x.Failures {
		if slices.ContainsFunc(failure.Trains, among) {
			return failure.Cause
		}
	}
	return nil
}

// Length is how many rows of a part can be read, and why no more can.
type Length struct {
	Rows  int64
	Cause error
}

// Within fails the trains that have a row beyond the length of their part. A part that has no length is whole.
func (x *Index) Within(lengths map[int]Length) *Index {
	if len(lengths) == 0 {
		return x
	}
	within := &Index{Lost: x.Lost, Failures: slices.Clone(x.Failures)}
	for _, span := range x.Spans {
		kept := span
		if length, short := lengths[int(span.Part)]; short && span.Count > 0 {
			kept.Trains = min(span.Trains, max(0, length.Rows-span.Row)/span.Count)
			failure := Failure{Cause: length.Cause}
			for i := kept.Trains; i < span.Trains; i++ {
				failure.Trains = append(failure.Trains, span.Train+uint64(i))
			}
			within.Fail(failure)
		}
		if kept.Trains > 0 {
			within.Spans = append(within.Spans, kept)
		}
	}
	return within
}

// Ends is, for each part that has rows, the row after the last that is used.
func (x *Index) Ends() map[int]int64 {
	ends := map[int]int64{}
	for _, span := range x.Spans {
		if span.Count > 0 {
			ends[int(span.Part)] = max(ends[int(span.Part)], span.Row+span.Trains*span.Count)
		}
	}
	return ends
}

// TrainsAt is the first and the last train that have rows from lo up to hi of a part. It may leave out trains that are not in view.
func (r *Rows) TrainsAt(part int, lo, hi int64) (first, last uint64, found bool) {
	for _, span := range r.spans {
		from, to := max(lo, span.Row), min(hi, span.Row+span.Trains*span.Count)
		if int(span.Part) != part || from >= to {
			continue
		}
		if !found {
			first, found = span.Train+uint64((from-span.Row)/span.Count), true
		}
		last = span.Train + uint64((to-1-span.Row)/span.Count)
	}
	return first, last, found
}
