package reduce

import (
	"bytes"
	"slices"
)

// An adder adds values to the results from first up to end, and to no others, so that several can work at once.
type adder struct {
	totals     totals
	repeater   repeater
	size       int64 // of a value
	first, end int64
	*block
}

// add takes a block, whose groups from firstGroup on have so many results each.
func (a *adder) add(firstGroup, results int64) {
	entryLen := a.region[1:].Len()
	var space [8]axis
	for _, s := range touching(a.spans, firstGroup+a.first/results, firstGroup+(a.end-1)/results+1) {
		axes := outside(space[:], axis{s.count, entryLen, s.step * results}, a.axes)
		a.walk(axes, (s.entry-a.region[0].Start)*entryLen, a.at+(s.group-firstGroup)*results)
	}
}

// walk goes down the axes until what is left is a matrix.
func (a *adder) walk(axes []axis, value, at int64) {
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

func (a *adder) addColumns(value, at, rows, pitch int64) {
	first, end := max(at, a.first), min(at+pitch, a.end)
	value += first - at
	switch {
	case first >= end:
	case a.repeats:
		a.repeater.AddRepeated(int(first), int(end-first), rows, a.data.Bytes)
	case a.gaps == nil:
		a.totals.AddColumns(a.matrix(value, first, rows, end-first, pitch))
	default:
		// Gaps seldom change from one row to the next.
		gaps := func(row int64) []byte { return a.gaps.Bytes[value+row*pitch:][:end-first] }
		for row, alike := int64(0), int64(0); row < rows; row += alike {
			for alike = 1; row+alike < rows && slices.Equal(gaps(row), gaps(row+alike)); {
				alike++
			}
			betweenGaps(gaps(row), func(start, width int64) {
				a.totals.AddColumns(a.matrix(value+row*pitch+start, first+start, alike, width, pitch))
			})
		}
	}
}

func (a *adder) addRows(value, at, rows, width int64) {
	first, end := max(at, a.first), min(at+rows, a.end)
	value += (first - at) * width
	switch {
	case first >= end:
	case a.repeats:
		a.repeater.AddRepeated(int(first), int(end-first), width, a.data.Bytes)
	case a.gaps == nil:
		a.totals.AddRows(a.matrix(value, first, end-first, width, width))
	default:
		for at := first; at < end; at, value = at+1, value+width {
			betweenGaps(a.gaps.Bytes[value:][:width], func(start, width int64) {
				a.totals.AddRows(a.matrix(value+start, at, 1, width, width))
			})
		}
	}
}

// matrix is the one that starts at a value of the block, and the data from there on.
func (a *adder) matrix(value, at, rows, width, pitch int64) (matrix, []byte) {
	m := matrix{at: int(at), rows: int(rows), width: int(width), pitch: int(pitch)}
	if a.pixels > 0 {
		m.pixel = int(a.firstPixel + value%a.pixels)
	}
	return m, a.data.Bytes[value*a.size:]
}

// betweenGaps calls take with each run of values that are no gaps.
func betweenGaps(gaps []byte, take func(start, length int64)) {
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
		take(int64(at), int64(length))
		at += length
	}
}
