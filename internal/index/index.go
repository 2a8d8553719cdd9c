// Package index says which rows each train has, and which of them a view keeps.
package index

import (
	"cmp"
	"slices"
	"sort"
)

// Span is trains with consecutive IDs that each have Count rows, side by side in one part.
type Span struct {
	Train   uint64 // the first
	Trains  int64
	Row     int64
	Count   int64
	Part    int32
	Suspect bool
}

// Last is the last train.
func (s Span) Last() uint64 { return s.Train + uint64(s.Trains-1) }

func (s Span) rowOf(train uint64) int64 { return s.Row + int64(train-s.Train)*s.Count }

// continuedBy reports whether next begins where s ends, in trains and in rows.
func (s Span) continuedBy(next Span) bool {
	return next.Part == s.Part && next.Suspect == s.Suspect && next.Count == s.Count &&
		next.Train > s.Train && next.Train-1 == s.Last() && (s.Count == 0 || next.Row == s.Row+s.Trains*s.Count)
}

// Index says which rows each train has, for all the keys of one index group. A train that
// a file lists with no rows has a span too, because that tells it from a lost one.
type Index struct {
	Spans []Span // ascending and disjoint
	// Lost is why a part's trains are left out.
	Lost error
	// Failures says which trains those are. If it is empty, they may be any.
	Failures []Failure
}

// NoPart stands for a key as a whole, where a view has none of its parts.
const NoPart = -1

// MaxCount bounds the rows of one train, so that no sum of counts overflows.
const MaxCount = 1 << 48

// AppendSpan adds a span to a list, as a part of the last one if it continues it.
func AppendSpan(spans []Span, span Span) []Span {
	if n := len(spans); n > 0 && spans[n-1].continuedBy(span) {
		spans[n-1].Trains += span.Trains
		return spans
	}
	return append(spans, span)
}

// New orders spans, given in the order of their parts and rows. Of a train
// that comes twice it keeps the copy that is not suspect, or else the first. It may keep spans.
func New(spans []Span, lost error) *Index {
	if ascending(spans) {
		return &Index{Spans: spans, Lost: lost}
	}
	byTrain := func(a, b Span) int { return cmp.Compare(a.Train, b.Train) }
	sorted := slices.Clone(spans)
	slices.SortFunc(sorted, byTrain)
	if ascending(sorted) {
		return &Index{Spans: sorted, Lost: lost}
	}
	var singles []Span
	for _, suspect := range []bool{false, true} {
		for _, s := range spans {
			for i := int64(0); i < s.Trains && s.Suspect == suspect; i++ {
				singles = append(singles, Span{s.Train + uint64(i), 1, s.Row + i*s.Count, s.Count, s.Part, s.Suspect})
			}
		}
	}
	slices.SortStableFunc(singles, byTrain)
	index := &Index{Lost: lost}
	for _, single := range slices.CompactFunc(singles, func(a, b Span) bool { return a.Train == b.Train }) {
		index.Spans = AppendSpan(index.Spans, single)
	}
	return index
}

// ascending reports whether each span ends before the next begins.
func ascending(spans []Span) bool {
	for i := 1; i < len(spans); i++ {
		if spans[i-1].Last() >= spans[i].Train {
			return false
		}
	}
	return true
}

// around is the spans from the first of the ascending trains to the last.
func (x *Index) around(trains []uint64) []Span {
	if len(trains) == 0 {
		return nil
	}
	spans := x.Spans[sort.Search(len(x.Spans), func(i int) bool { return x.Spans[i].Last() >= trains[0] }):]
	return spans[:sort.Search(len(spans), func(i int) bool { return spans[i].Train > trains[len(trains)-1] })]
}

// Lists reports whether a file lists the train, with or without rows.
func (x *Index) Lists(train uint64) bool { return len(x.around([]uint64{train})) > 0 }

// Weight is the memory that the index holds.
func (x *Index) Weight() int64 {
	weight := 64 + 40*int64(cap(x.Spans))
	for _, failure := range x.Failures {
		weight += 256 + 8*int64(cap(failure.Trains))
	}
	return weight
}
