package reduce

import (
	"context"
	"slices"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/buffer"
	"runfs/internal/parallel"
	"runfs/internal/work"
)

// windowBytesEach is the most that a pass holds for each entry of a window: its group, and a span.
const windowBytesEach = 4 + 32

// A window is the group of each of some adjacent entries. A pass holds one at a time, so its memory does not grow with the entries.
type window struct {
	first  int64
	groups []int32
}

type windowKey struct {
	id    work.ID
	first int64
}

// window reads the one that starts at an entry. It stays in the cache if it is the only one, or if it is wanted again.
func (g *Groups) window(ctx context.Context, first int64, again bool) (window, error) {
	entries := array.Len(g.of)
	n := min(limits.windowEntries, entries-first)
	return work.Do(ctx, windowKey{g.id, first}, work.Job[window]{
		Name: "the group of each entry", Memory: 4 * n,
		Run: func(ctx context.Context) (window, int64, error) {
			w, cost := window{first, make([]int32, n)}, int64(cache.Unkept)
			if again || n == entries {
				cost = 4 * n
			}
			return w, cost, inPieces(ctx, n, func(from, to int64) error { return g.of.Read(ctx, first+from, asBytes(w.groups[from:to])) })
		},
	})
}

// inPieces divides n elements among the cores.
func inPieces(ctx context.Context, n int64, do func(first, end int64) error) error {
	each := limits.pieceElements
	return parallel.Compute(ctx, int((n+each-1)/each), func(i int) error { return do(int64(i)*each, min(n, int64(i+1)*each)) })
}

func (w window) end() int64 { return w.first + int64(len(w.groups)) }

func (w window) at(entries array.Axis) []int32 {
	return w.groups[entries.Start-w.first:][:entries.Count]
}

// countsSizes is true for the statistics of scalars, for which reading the groups again would double the work.
func (r *reduction) countsSizes() bool { return len(r.kept) == 0 && r.groups().of != nil }

// addWindows is addSpans for entries that each have their own group.
func (w *walker) addWindows(ctx context.Context) (err error) {
	groups, entries := w.groups(), w.values.Shape()[0]
	onlyPass := w.results == array.Count(w.kept) && w.endGroup-w.firstGroup == w.groupCount
	if w.countsSizes() && w.sizes == nil {
		w.sizes = make([]int64, w.endGroup-w.firstGroup)
	}
	for first := w.next.entry - w.next.entry%limits.windowEntries; first < entries; first += limits.windowEntries {
		work.Progress(ctx, max(first, w.next.entry), entries)
		if w.window, err = groups.window(ctx, first, !onlyPass); err != nil {
			return err
		}
		w.spans = w.window.worthReading(w.share, w.plan.together)
		if err := w.addSpans(ctx, func([]span) { work.Progress(ctx, max(first, w.next.entry), entries) }); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) countSizes(blocks []*block) {
	for i := 0; i < len(blocks) && p.sizes != nil; i++ {
		for _, s := range blocks[i].spans {
			p.sizes[s.group-p.firstGroup] += s.count
		}
	}
}

// worthReading is the entries that a share needs, and those that are read together with one.
func (w window) worthReading(s share, together int64) []span {
	var runs Groups
	for first := w.first; first < w.end(); {
		end := min(w.end(), first-first%together+together)
		if slices.ContainsFunc(w.groups[first-w.first:end-w.first], s.has) {
			runs.Add(first, end-first, s.firstGroup)
		}
		first = end
	}
	return runs.spans
}

func (s share) has(group int32) bool {
	return int64(group) >= s.firstGroup && int64(group) < s.endGroup
}

// sort brings the entries of each group together, in their order, and drops those that the share does not have.
func (b *block) sort(groups []int32, s share, valueBytes int64) {
	low, n := int32(s.firstGroup), s.endGroup-s.firstGroup
	if n > int64(len(groups)) { // most are not in this block
		low = max(low, slices.Min(groups))
		n = max(0, min(s.endGroup, int64(slices.Max(groups))+1)-int64(low))
	}
	starts := buffer.Get(4 * n)
	defer starts.Release()
	next := array.View[int32](starts.Bytes)
	clear(next)
	spans := 0
	for _, group := range groups {
		if i := uint(group - low); i < uint(len(next)) {
			if next[i]++; next[i] == 1 {
				spans++
			}
		}
	}
	b.spans = make([]span, 0, spans)
	var sorted int32
	for i, count := range next {
		if count > 0 {
			b.spans = append(b.spans, span{b.region[0].Start + int64(sorted), int64(count), int64(low) + int64(i), 0})
		}
		next[i], sorted = sorted, sorted+count
	}
	if b.repeats || b.empty || spans == 0 || b.spans[0].count == int64(len(groups)) {
		return
	}
	entryLen := b.region[1:].Len()
	if b.gaps != nil {
		b.gaps = moved(b.gaps, entryLen, groups, low, slices.Clone(next))
	}
	b.data = moved(b.data, entryLen*valueBytes, groups, low, next)
}

// moved puts each row in the next place of its group, in another buffer. It releases the first.
func moved(from *buffer.Buffer, rowBytes int64, groups []int32, low int32, next []int32) *buffer.Buffer {
	defer from.Release()
	to := buffer.Get(int64(len(from.Bytes)))
	switch rowBytes {
	case 4:
		move(array.View[uint32](to.Bytes), array.View[uint32](from.Bytes), groups, low, next)
	case 8:
		move(array.View[uint64](to.Bytes), array.View[uint64](from.Bytes), groups, low, next)
	case pairBytes:
		move(pairsIn[uint64](to.Bytes), pairsIn[uint64](from.Bytes), groups, low, next)
	default:
		for row, group := range groups {
			if i := uint(group - low); i < uint(len(next)) {
				copy(to.Bytes[int64(next[i])*rowBytes:], from.Bytes[int64(row)*rowBytes:][:rowBytes])
				next[i]++
			}
		}
	}
	return to
}

func move[T any](to, from []T, groups []int32, low int32, next []int32) {
	from = from[:len(groups)]
	for row, group := range groups {
		if i := uint(group - low); i < uint(len(next)) {
			to[next[i]] = from[row]
			next[i]++
		}
	}
}
