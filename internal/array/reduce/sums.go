package reduce

// The totals of integers. Those in one word are faster, and are used where they cannot overflow.

type counts[T integer] []int64

func (c counts[T]) AddColumns(m matrix, _ []T) { c.AddRepeated(m.at, m.width, int64(m.rows), 0) }
func (c counts[T]) AddRows(m matrix, _ []T)    { c.AddRepeated(m.at, m.rows, int64(m.width), 0) }

func (c counts[T]) AddRepeated(at, n int, times int64, _ T) {
	counts := c[at:][:n]
	for i := range counts {
		counts[i] += times
	}
}

// fourRows returns the rows from r on. Adding four at once saves most loads and stores of the totals.
func fourRows[T number](m matrix, values []T, r int) (a, b, c, d []T) {
	values = values[r*m.pitch:]
	return values[:m.width], values[m.pitch:], values[2*m.pitch:], values[3*m.pitch:]
}

type wordSums[T integer] []int64

func (s wordSums[T]) sum(i int) int128 { return widen(s[i]) }

func (s wordSums[T]) AddRepeated(at, n int, times int64, x T) {
	counts[T](s).AddRepeated(at, n, times*int64(x), 0)
}

func (s wordSums[T]) AddColumns(m matrix, values []T) {
	sums, r := s[m.at:][:m.width], 0
	for ; r+4 <= m.rows; r += 4 {
		a, b, c, d := fourRows(m, values, r)
		a, b, c, d = a[:len(sums)], b[:len(sums)], c[:len(sums)], d[:len(sums)]
		for i := range sums {
			sums[i] += int64(a[i]) + int64(b[i]) + int64(c[i]) + int64(d[i])
		}
	}
	for ; r < m.rows; r++ {
		for i, x := range values[r*m.pitch:][:len(sums)] {
			sums[i] += int64(x)
		}
	}
}

func (s wordSums[T]) AddRows(m matrix, values []T) {
	for r := range m.rows {
		row, sum := values[r*m.pitch:][:m.width], int64(0)
		for ; len(row) >= 4; row = row[4:] {
			sum += int64(row[0]) + int64(row[1]) + int64(row[2]) + int64(row[3])
		}
		for _, x := range row {
			sum += int64(x)
		}
		s[m.at+r] += sum
	}
}

type wordSquares[T integer] []int64

func (s wordSquares[T]) sum(i int) uint192 { return uint192{low: uint64(s[i])} }

func (s wordSquares[T]) AddRepeated(at, n int, times int64, x T) {
	counts[T](s).AddRepeated(at, n, times*int64(x)*int64(x), 0)
}

func (s wordSquares[T]) AddColumns(m matrix, values []T) {
	sums, r := s[m.at:][:m.width], 0
	for ; r+4 <= m.rows; r += 4 {
		a, b, c, d := fourRows(m, values, r)
		a, b, c, d = a[:len(sums)], b[:len(sums)], c[:len(sums)], d[:len(sums)]
		for i := range sums {
			w, x, y, z := int64(a[i]), int64(b[i]), int64(c[i]), int64(d[i])
			sums[i] += w*w + x*x + y*y + z*z
		}
	}
	for ; r < m.rows; r++ {
		for i, x := range values[r*m.pitch:][:len(sums)] {
			sums[i] += int64(x) * int64(x)
		}
	}
}

func (s wordSquares[T]) AddRows(m matrix, values []T) {
	for r := range m.rows {
		sum := int64(0)
		for _, x := range values[r*m.pitch:][:m.width] {
			sum += int64(x) * int64(x)
		}
		s[m.at+r] += sum
	}
}

type wideSums[T integer] []int128

func (s wideSums[T]) sum(i int) int128 { return s[i] }

func (s wideSums[T]) AddRepeated(at, n int, times int64, x T) {
	product := widen(x).times(uint64(times))
	for i := range n {
		s[at+i] = s[at+i].plus(product)
	}
}

func (s wideSums[T]) AddColumns(m matrix, values []T) {
	sums := s[m.at:][:m.width]
	for r := range m.rows {
		for i, x := range values[r*m.pitch:][:len(sums)] {
			sums[i] = sums[i].plus(widen(x))
		}
	}
}

func (s wideSums[T]) AddRows(m matrix, values []T) {
	for r := range m.rows {
		sum := s[m.at+r]
		for _, x := range values[r*m.pitch:][:m.width] {
			sum = sum.plus(widen(x))
		}
		s[m.at+r] = sum
	}
}

type wideSquares[T integer] []uint192

func (s wideSquares[T]) sum(i int) uint192 { return s[i] }

func (s wideSquares[T]) AddRepeated(at, n int, times int64, x T) {
	product := squareTimes(magnitude(x), uint64(times))
	for i := range n {
		s[at+i] = s[at+i].plus(product)
	}
}

func (s wideSquares[T]) AddColumns(m matrix, values []T) {
	sums := s[m.at:][:m.width]
	for r := range m.rows {
		for i, x := range values[r*m.pitch:][:len(sums)] {
			sums[i] = sums[i].plusSquare(magnitude(x))
		}
	}
}

func (s wideSquares[T]) AddRows(m matrix, values []T) {
	for r := range m.rows {
		sum := s[m.at+r]
		for _, x := range values[r*m.pitch:][:m.width] {
			sum = sum.plusSquare(magnitude(x))
		}
		s[m.at+r] = sum
	}
}
