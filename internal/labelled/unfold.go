package labelled

import (
	"bytes"
	"context"
	"slices"
	"sort"

	"runfs/internal/array"
	"runfs/internal/index"
	"runfs/internal/work"
)

const unfoldBlockValues = 1 << 20

// Unfold makes an entry of each step along the first axis of an entry, but for the last that hold only
// marked values, to find which it reads the marks. Unless piece is 0, it makes one of each
// piece of so many steps instead, and drops only a shorter rest.
func (e Entries) Unfold(ctx context.Context, piece int64) (Entries, error) {
	old, each := e, e.EntryShape()[0]
	if piece > 0 {
		region := array.Whole(e.Values.Shape())
		each /= piece
		region[1].Count = each * piece
		e = e.Slice(region)
	}
	e = e.Rearrange(func(a array.Array) array.Array { return array.Unfold(a, piece) })
	start := func(entry int64) int64 { return entry * each }
	if piece == 0 && old.hasMarks() && !e.Scope.Outline && array.Len(old.Values) > 0 {
		starts, err := old.unmarkedStarts(ctx)
		if err != nil {
			return e, err
		}
		start, e = func(entry int64) int64 { return starts[entry] }, e.Rearrange(starts.take(each))
	}
	e.Rows = index.Recounted(e.Trains, func(train uint64) int64 {
		first, count := old.Rows.Bounds(train)
		return start(first+count) - start(first)
	}, old.Rows.Lost)
	e.Positions, e.Vectors, e.grid = e.Rows.Positions(), nil, nil
	e.Axes, e.Colour = unfoldAxes(old.NamedAxes(), piece), e.Colour && len(e.EntryShape()) >= 3
	return e, nil
}

func unfoldAxes(axes []Axis, piece int64) []Axis {
	switch {
	case axes == nil:
		return nil
	case piece == 0:
		return axes[1:]
	}
	return slices.Concat([]Axis{{}}, axes[1:])
}

// starts is, for each entry and then for the end, how many steps are kept of those before it.
type starts []int64

func (s starts) take(each int64) func(array.Array) array.Array {
	return func(a array.Array) array.Array {
		return array.Take(a, s[len(s)-1], func(step int64) array.Stretch {
			entry := sort.Search(len(s), func(i int) bool { return s[i] > step }) - 1
			return array.Stretch{Row: int64(entry)*each + step - s[entry], Step: 1, Count: s[entry+1] - step}
		})
	}
}

type startsKey work.ID

func (e Entries) unmarkedStarts(ctx context.Context) (starts, error) {
	marked, weight := e.Marks.Where(), 8*(e.Rows.Count+1)
	total, entryLen, stepLen := array.Len(marked), array.Count(e.EntryShape()), array.Count(e.EntryShape()[1:])
	return work.Do(ctx, startsKey(e.ID), work.Job[starts]{
		Name: "@unfold of " + e.Title, Memory: weight + 16*unfoldBlockValues,
		Run: func(ctx context.Context) (starts, int64, error) {
			found, block := make(starts, e.Rows.Count+1), make([]byte, min(total, unfoldBlockValues))
			for at := int64(0); at < total; {
				flags := block[:min(total-at, unfoldBlockValues)]
				if err := marked.Read(ctx, at, flags); err != nil {
					return nil, 0, err
				}
				for len(flags) > 0 {
					entry, n := at/entryLen, min(int64(len(flags)), entryLen-at%entryLen)
					found[entry+1] = max(found[entry+1], found[entry])
					if last := bytes.LastIndexByte(flags[:n], 0); last >= 0 {
						found[entry+1] = found[entry] + (at%entryLen+int64(last))/stepLen + 1
					}
					at, flags = at+n, flags[n:]
				}
				work.Progress(ctx, at, total)
			}
			return found, weight, nil
		},
	})
}
