package reduce

import (
	"bytes"
	"context"
	"slices"

	"runfs/internal/array"
	"runfs/internal/buffer"
)

// A block is a box of values that is read at once.
type block struct {
	region array.Region
	spans  []span // cover its entries
	// axes lead from a value of an entry to its result, which is at for the first one.
	axes       []axis
	at         int64
	first, end int64 // the results that it may reach
	written    bool  // it is known to hold no run of the fill value
	repeats    bool  // all its values are alike, and data is one of them
	data, gaps *buffer.Buffer
}

// An axis has count values, valueStep apart, whose results are resultStep apart: 0 if it is reduced.
type axis struct{ count, valueStep, resultStep int64 }

// outside puts an axis before others, and joins it with the first of them if it continues that.
// The result may share memory with space.
func outside(space []axis, a axis, inner []axis) []axis {
	switch {
	case a.count == 1:
		return inner
	case len(inner) > 0 && a.resultStep == inner[0].resultStep*inner[0].count:
		a, inner = axis{a.count * inner[0].count, inner[0].valueStep, inner[0].resultStep}, inner[1:]
	}
	return append(append(space[:0], a), inner...)
}

func (b *block) release() {
	b.data.Release()
	b.gaps.Release()
	b.data, b.gaps = nil, nil
}

func (b *block) read(ctx context.Context, r *reduction, sparse bool) error {
	if r.gaps != nil {
		b.gaps = buffer.Get(b.region.Len())
		if err := array.Slice(r.gaps, b.region).Read(ctx, 0, b.gaps.Bytes); err != nil {
			return err
		}
		if bytes.IndexByte(b.gaps.Bytes, 0) < 0 { // such as an absent module
			b.end = b.first
			return nil
		}
		if bytes.IndexByte(b.gaps.Bytes, 1) < 0 {
			b.gaps.Release()
			b.gaps = nil
		}
	}
	values, count := array.Slice(r.values, b.region), b.region.Len()
	if !b.repeats && b.gaps == nil {
		var written int64
		if b.written {
			written = count
		}
		until, err := repeatsUntil(ctx, values, 0, sparse, &written)
		if err != nil {
			return err
		}
		b.repeats = until >= count
	}
	if b.repeats {
		count = 1
	}
	b.data = buffer.Get(count * int64(values.DType().Size))
	if err := values.Read(ctx, 0, b.data.Bytes); err != nil {
		return err
	}
	if values.DType().Kind == array.Bool {
		for i, x := range b.data.Bytes {
			b.data.Bytes[i] = byte(min(uint32(x), 1))
		}
	}
	return nil
}

// An adder adds values to the results from first up to end, and to no others, so that several can work at once.
type adder struct {
	totals     totals
	size       int64 // of a value
	first, end int64
	*block
}

// add takes a block, whose groups from firstGroup on have so many results each.
func (a adder) add(firstGroup, results int64) {
	entryLen := a.region[1:].Len()
	var space [8]axis
	for _, s := range a.spans {
		axes := outside(space[:], axis{s.count, entryLen, s.step * results}, a.axes)
		a.walk(axes, (s.entry-a.region[0].Start)*entryLen, a.at+(s.group-firstGroup)*results)
	}
}

// walk goes down the axes until what is left is a matrix.
func (a adder) walk(axes []axis, value, at int64) {
	switch n := len(axes); {
	case n == 0:
		a.addColumns(value, at, 1, 1)
	case n == 1 && axes[0].resultStep == 0:
		a.addRows(value, at, 1, axes[0].count)
	case n == 1 && axes[0].resultStep == 1:
		a.addColumns(value, at, 1, axes[0].count)
	case n == 2 && axes[0].resultStep == 0 && axes[1].resultStep == 1:
		a.addColumns(value, at, axes[0].count, axes[1].count)
	case n == 2 && axes[0].resultStep == 1 && axes[1].resultStep == 0:
		a.addRows(value, at, axes[0].count, axes[1].count)
	default:
		outer, from, to := axes[0], int64(0), axes[0].count
		if step := outer.resultStep; step > 0 {
			from, to = max(0, (a.first-at)/step), min(to, (a.end-at+step-1)/step)
		}
		for i := from; i < to; i++ {
			a.walk(axes[1:], value+i*outer.valueStep, at+i*outer.resultStep)
		}
	}
}

func (a adder) addColumns(value, at, rows, pitch int64) {
	first, end := max(at, a.first), min(at+pitch, a.end)
	value += first - at
	switch {
	case first >= end:
	case a.repeats:
		a.totals.AddRepeated(int(first), int(end-first), rows, a.data.Bytes)
	case a.gaps == nil:
		a.totals.AddColumns(matrix{int(first), int(rows), int(end - first), int(pitch)}, a.from(value))
	default:
		// Gaps seldom change from one row to the next.
		gaps := func(row int64) []byte { return a.gaps.Bytes[value+row*pitch:][:end-first] }
		for row, alike := int64(0), int64(0); row < rows; row += alike {
			for alike = 1; row+alike < rows && slices.Equal(gaps(row), gaps(row+alike)); {
				alike++
			}
			betweenGaps(gaps(row), func(start, width int) {
				a.totals.AddColumns(matrix{int(first) + start, int(alike), width, int(pitch)}, a.from(value+row*pitch+int64(start)))
			})
		}
	}
}

func (a adder) addRows(value, at, rows, width int64) {
	first, end := max(at, a.first), min(at+rows, a.end)
	value += (first - at) * width
	switch {
	case first >= end:
	case a.repeats:
		a.totals.AddRepeated(int(first), int(end-first), width, a.data.Bytes)
	case a.gaps == nil:
		a.totals.AddRows(matrix{int(first), int(end - first), int(width), int(width)}, a.from(value))
	default:
		for at := first; at < end; at, value = at+1, value+width {
			betweenGaps(a.gaps.Bytes[value:][:width], func(start, width int) {
				a.totals.AddRows(matrix{int(at), 1, width, width}, a.from(value+int64(start)))
			})
		}
	}
}

func (a adder) from(value int64) []byte { return a.data.Bytes[value*a.size:] }

// betweenGaps calls take with each run of values that are no gaps.
func betweenGaps(gaps []byte, take func(start, length int)) {
	for at := 0; ; {
		skipped := bytes.IndexByte(gaps[at:], 0)
		if skipped < 0 {
			return
		}
		at += skipped
		length := bytes.IndexByte(gaps[at:], 1)
		if length < 0 {
			length = len(gaps) - at
		}
		take(at, length)
		at += length
	}
}
