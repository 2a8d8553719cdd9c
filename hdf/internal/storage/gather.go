package storage

import (
	"runfs/hdf/internal/slab"
	"runfs/internal/buffer"
	"runfs/internal/stride"
)

const (
	// A gap up to this size costs less to read through than another call would.
	cheapGap = 32 << 10
	// A run of this size is read straight into its place.
	longRun = 32 << 10
	// largestSpan bounds what is read at once to be picked from.
	largestSpan = 1 << 20
)

// gatherer does moves from unfiltered storage in few reads.
type gatherer struct {
	read   func(dst []byte, offset int64) error
	dst    []byte
	maxGap int64

	pending []stride.Move // ascending, and close enough for one read
	end     int64         // of their span
}

func (g *gatherer) add(m stride.Move) error {
	if len(m.Loops) == 0 || g.compact(m) && m.Span() <= largestSpan {
		return g.enqueue(m)
	}
	outer := m.Loops[0]
	turns := largestSpan / outer.Src
	if turns < 2 || !g.compact(m) {
		turns = 1
	}
	for i := int64(0); i < outer.N; i += turns {
		part, add := m.Turn(i), g.add
		if turns > 1 {
			part.Loops = append([]stride.Loop{{N: min(turns, outer.N-i), Src: outer.Src, Dst: outer.Dst}}, part.Loops...)
			add = g.enqueue
		}
		if err := add(part); err != nil {
			return err
		}
	}
	return nil
}

// compact reports whether a move has short runs with only small gaps between them.
func (g *gatherer) compact(m stride.Move) bool {
	for ; len(m.Loops) > 0; m = m.Turn(0) {
		if m.Loops[0].Src-m.Turn(0).Span() > g.maxGap {
			return false
		}
	}
	return m.Run < longRun
}

func (g *gatherer) enqueue(m stride.Move) error {
	end := m.Src + m.Span()
	if n := len(g.pending); n > 0 {
		last := &g.pending[n-1]
		fits := end-g.pending[0].Src <= largestSpan
		if len(last.Loops)+len(m.Loops) == 0 && m.Src == g.end && m.Dst == last.Dst+last.Run && (fits || n == 1) {
			last.Run, g.end = last.Run+m.Run, end
			return nil
		}
		if gap := m.Src - g.end; !fits || gap < 0 || gap > g.maxGap || max(m.Run, last.Run) >= longRun {
			if err := g.flush(); err != nil {
				return err
			}
		}
	}
	g.pending, g.end = append(g.pending, m), end
	return nil
}

func (g *gatherer) flush() error {
	moves := g.pending
	g.pending = g.pending[:0]
	if len(moves) == 0 {
		return nil
	}
	start := moves[0].Src
	if m := moves[0]; len(moves) == 1 && len(m.Loops) == 0 {
		return g.read(g.dst[m.Dst:][:m.Run], start)
	}
	span := buffer.Get(g.end - start)
	defer span.Release()
	if err := g.read(span.Bytes, start); err != nil {
		return err
	}
	for _, m := range moves {
		m.Src -= start
		m.Copy(g.dst, span.Bytes)
	}
	return nil
}

// addTile adds the moves of a tile that is stored at an offset.
func (g *gatherer) addTile(tile *slab.Tile, offset int64) error {
	for _, m := range tile.Moves {
		m.Src += offset
		if err := g.add(m); err != nil {
			return err
		}
	}
	return nil
}
