package reduce

import "slices"

// extremes are the least and greatest values. Where there was none but NaN, low is above high.
type extremes[T number] struct{ low, high []T }

func newExtremes[T number](results int, least, greatest T) *extremes[T] {
	return &extremes[T]{slices.Repeat([]T{greatest}, results), slices.Repeat([]T{least}, results)}
}

func (e *extremes[T]) AddColumns(m matrix, values []T) {
	for r := range m.rows {
		row := values[r*m.pitch:][:m.width]
		low, high := e.low[m.at:][:len(row)], e.high[m.at:][:len(row)]
		for i, x := range row {
			if x < low[i] {
				low[i] = x
			}
			if x > high[i] {
				high[i] = x
			}
		}
	}
}

func (e *extremes[T]) AddRows(m matrix, values []T) {
	for r := range m.rows {
		low, high := e.low[m.at+r], e.high[m.at+r]
		for _, x := range values[r*m.pitch:][:m.width] {
			if x < low {
				low = x
			}
			if x > high {
				high = x
			}
		}
		e.low[m.at+r], e.high[m.at+r] = low, high
	}
}

func (e *extremes[T]) AddRepeated(at, n int, _ int64, x T) {
	e.AddRows(matrix{at: at, rows: n, width: 1}, []T{x})
}

// results copies the minima or maxima to dst, and calls empty with the place of each that has no value.
func (e *extremes[T]) results(s Statistic, at int, dst []byte, empty func(element []byte) error) error {
	from, size := e.low, sizeOf[T]()
	if s == Max {
		from = e.high
	}
	copy(dst, asBytes(from[at:]))
	for i := range len(dst) / size {
		if e.low[at+i] > e.high[at+i] {
			if err := empty(dst[i*size:][:size]); err != nil {
				return err
			}
		}
	}
	return nil
}
