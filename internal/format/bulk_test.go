package format

import (
	"testing"

	"runfs/internal/array"
)

type chunked struct {
	array.Array
	chunk []int64
}

func (c chunked) Chunks() array.Chunks { return array.Chunks{Shape: c.chunk} }

func TestSpanCutsNoChunk(t *testing.T) {
	const frame, header = 6 * 10 * 2, 128
	frames := func(chunk ...int64) array.Array { return chunked{countingArray(u2, 20, 6, 10), chunk} }
	for name, c := range map[string]struct {
		content         Content
		off, start, end int64
	}{
		"a frame":               {NPY(frames(1, 6, 10)), header + 3*frame + 7, header + 3*frame, header + 4*frame},
		"a row of deep chunks":  {Raw(frames(4, 2, 5)), 5 * frame, 4 * frame, 8 * frame},
		"rows of a frame":       {Raw(frames(1, 2, 10)), frame + 50, frame + 40, frame + 80},
		"the header":            {NPY(frames(1, 6, 10)), 5, 5, 5},
		"a range after padding": {Join(Zeros(9), Range(frames(1, 6, 10), 90, 600)), 9 + 70, 9 + 60, 9 + 60 + frame},
	} {
		if start, end := c.content.(Bulk).Span(c.off); start != c.start || end != c.end {
			t.Errorf("%s: from %d to %d, want %d to %d", name, start, end, c.start, c.end)
		}
	}
}
