package reduce

import (
	"context"
	"slices"
	"sort"

	"runfs/internal/array"
	"runfs/internal/work"
)

// NoGroup is the group of an entry that is in none.
const NoGroup = -1

// Groups says which entries belong together. An entry is in at most one group.
type Groups struct {
	n int64
	// Either the groups follow each other, and are known,
	spans []span
	// or each entry has its own, which is read along with the values.
	of array.Array
	id work.ID
}

// A span is adjacent entries that are in one group or, with a step of 1, each in the next.
type span struct{ entry, count, group, step int64 }

func (s span) end() int64       { return s.entry + s.count }
func (s span) lastGroup() int64 { return s.group + (s.count-1)*s.step }

// between is the part of s from one entry up to another.
func (s span) between(first, end int64) span {
	first, end = max(first, s.entry), min(end, s.end())
	return span{first, end - first, s.group + (first-s.entry)*s.step, s.step}
}

// NewGroups returns n empty groups, for Add.
func NewGroups(n int64) *Groups { return &Groups{n: n} }

// GroupsOf is n groups in any order. of has an int32 for each entry, which may be NoGroup, and id stands for it.
func GroupsOf(n int64, of array.Array, id work.ID) *Groups { return &Groups{n: n, of: of, id: id} }

// Len is the number of groups.
func (g *Groups) Len() int64 { return g.n }

// Add puts count entries, from first on, into a group. Entries and groups must both ascend.
func (g *Groups) Add(first, count, group int64) { g.add(span{first, count, group, 0}) }

func (g *Groups) add(s span) {
	if s.count == 0 {
		return
	}
	if len(g.spans) > 0 {
		last := &g.spans[len(g.spans)-1]
		step := s.group - last.lastGroup()
		suits := func(s *span) bool { return s.count == 1 || s.step == step }
		if last.end() == s.entry && (step == 0 || step == 1) && suits(last) && suits(&s) {
			last.count, last.step = last.count+s.count, step
			return
		}
	}
	g.spans = append(g.spans, s)
}

type sizesKey work.ID

// Sizes is the number of entries in each of GroupsOf. It must not be changed.
func (g *Groups) Sizes(ctx context.Context) ([]int64, error) {
	entries := array.Len(g.of)
	return work.Do(ctx, sizesKey(g.id), work.Job[[]int64]{
		Name: "the size of each group", Memory: 8*g.n + 4*min(entries, limits.windowEntries),
		Run: func(ctx context.Context) ([]int64, int64, error) {
			sizes := make([]int64, g.n)
			for first := int64(0); first < entries; first += limits.windowEntries {
				work.Progress(ctx, first, entries)
				w, err := g.window(ctx, first, false)
				if err != nil {
					return nil, 0, err
				}
				for _, group := range w.groups {
					if group != NoGroup {
						sizes[group]++
					}
				}
			}
			return sizes, 8 * g.n, nil
		},
	})
}

// touching is those of some spans, whose groups ascend, that reach the groups from first up to end.
func touching(spans []span, first, end int64) []span {
	spans = spans[sort.Search(len(spans), func(i int) bool { return spans[i].lastGroup() >= first }):]
	return spans[:sort.Search(len(spans), func(i int) bool { return spans[i].group >= end })]
}

// within returns the spans of the groups from first up to end.
func (g *Groups) within(first, end int64) []span {
	spans := slices.Clone(touching(g.spans, first, end))
	for i, s := range spans {
		if s.step == 1 {
			spans[i] = s.between(s.entry+first-s.group, s.entry+end-s.group)
		}
	}
	return spans
}

// spansBetween is the parts of spans from one entry up to another.
func spansBetween(spans []span, first, end int64) []span {
	spans = spansFrom(spans, first)
	spans = slices.Clone(spans[:sort.Search(len(spans), func(i int) bool { return spans[i].entry >= end })])
	for i, s := range spans {
		spans[i] = s.between(first, end)
	}
	return spans
}

// spansFrom drops the spans that end before an entry.
func spansFrom(spans []span, entry int64) []span {
	return spans[sort.Search(len(spans), func(i int) bool { return spans[i].end() > entry }):]
}
