// Package stride copies boxes of values between arrays of bytes.
package stride

// Move copies Run bytes from Src to Dst, once for each turn of its nested loops.
type Move struct {
	Src, Dst, Run int64
	Loops         []Loop // outermost first
}

// Loop repeats N times, with these steps in bytes.
type Loop struct{ N, Src, Dst int64 }

// Span is the distance from the first source byte to just past the last.
func (m Move) Span() int64 {
	span := m.Run
	for _, loop := range m.Loops {
		span += (loop.N - 1) * loop.Src
	}
	return span
}

// Turn returns one turn of the outermost loop.
func (m Move) Turn(i int64) Move {
	return Move{m.Src + i*m.Loops[0].Src, m.Dst + i*m.Loops[0].Dst, m.Run, m.Loops[1:]}
}

// Copy does the move.
func (m Move) Copy(dst, src []byte) {
	switch len(m.Loops) {
	case 0:
		copy(dst[m.Dst:][:m.Run], src[m.Src:][:m.Run])
	case 1:
		m.Loops[0].copyRuns(dst[m.Dst:], src[m.Src:], m.Run)
	default:
		for i := range m.Loops[0].N {
			m.Turn(i).Copy(dst, src)
		}
	}
}

// CopyPart does as much of the move as lies in a part of the source, which starts at from.
func (m Move) CopyPart(dst, part []byte, from int64) {
	lo, hi := max(m.Src, from), min(m.Src+m.Span(), from+int64(len(part)))
	switch {
	case lo >= hi:
	case hi-lo == m.Span():
		m.Src -= from
		m.Copy(dst, part)
	case len(m.Loops) == 0:
		copy(dst[m.Dst+lo-m.Src:], part[lo-from:hi-from])
	default:
		for i := (lo - m.Src) / m.Loops[0].Src; i <= (hi-1-m.Src)/m.Loops[0].Src; i++ {
			m.Turn(i).CopyPart(dst, part, from)
		}
	}
}

// copyRuns spares single numbers a call each.
func (l Loop) copyRuns(dst, src []byte, run int64) {
	switch run {
	case 1:
		for i := range l.N {
			dst[i*l.Dst] = src[i*l.Src]
		}
	case 2:
		for i := range l.N {
			*(*[2]byte)(dst[i*l.Dst:]) = [2]byte(src[i*l.Src:])
		}
	case 4:
		for i := range l.N {
			*(*[4]byte)(dst[i*l.Dst:]) = [4]byte(src[i*l.Src:])
		}
	case 8:
		for i := range l.N {
			*(*[8]byte)(dst[i*l.Dst:]) = [8]byte(src[i*l.Src:])
		}
	default:
		for i := range l.N {
			copy(dst[i*l.Dst:][:run], src[i*l.Src:][:run])
		}
	}
}

// Fill writes copies of one element where the move would write.
func (m Move) Fill(dst, element []byte) {
	if len(m.Loops) == 0 {
		Fill(dst[m.Dst:][:m.Run], element)
		return
	}
	for i := range m.Loops[0].N {
		m.Turn(i).Fill(dst, element)
	}
}

// Fill repeats one element over dst. A nil element is zeros.
func Fill(dst, element []byte) {
	if element == nil {
		clear(dst)
		return
	}
	for done := copy(dst, element); done < len(dst); {
		done += copy(dst[done:], dst[:done])
	}
}
