package array

import (
	"context"

	"runfs/internal/parallel"
)

// mostPieces bounds the pieces of one read, where parts alternate.
const mostPieces = 1024

// Read asks its parts at once, since on slow storage each takes several round trips to open.
func (g *gathered) Read(ctx context.Context, first int64, dst []byte) error {
	if len(dst) == 0 {
		return nil
	}
	size := int64(g.dtype.Size)
	end := first + int64(len(dst))/size
	lo, hi := first/g.entryLen, (end-1)/g.entryLen
	var starts []int64
	if lo < hi {
		starts = g.partStarts(nil, lo, hi, g.parts.Stretch(lo).Part, g.parts.Stretch(hi).Part)
	}
	if starts == nil {
		return g.readAndBlame(ctx, first, dst)
	}
	bounds := append(append([]int64{first}, starts...), end)
	return parallel.Each(ctx, len(bounds)-1, func(i int) error {
		own := &gathered{header: g.header, parts: g.parts, entryLen: g.entryLen} // which remembers its own part
		return own.readAndBlame(ctx, bounds[i], dst[(bounds[i]-first)*size:(bounds[i+1]-first)*size])
	})
}

// partStarts adds the positions where the part changes, after entry lo and up to hi. It bisects,
// and so misses a part that lies between two stretches of another; those are read in turn.
func (g *gathered) partStarts(starts []int64, lo, hi int64, loPart, hiPart int) []int64 {
	switch {
	case loPart == hiPart || len(starts) == mostPieces:
		return starts
	case hi == lo+1:
		return append(starts, hi*g.entryLen)
	}
	middle := (lo + hi) / 2
	part := g.parts.Stretch(middle).Part
	return g.partStarts(g.partStarts(starts, lo, middle, loPart, part), middle, hi, part, hiPart)
}
