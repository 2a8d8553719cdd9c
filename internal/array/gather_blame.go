package array

import (
	"context"

	"runfs/internal/fault"
)

// Blamer is Parts that can say what is lost with damaged rows.
type Blamer interface {
	// Blame adds to the error for the chunk that has the rows from lo up to hi.
	Blame(part int, lo, hi int64, err error) error
}

func blamerOf(parts Parts) Blamer {
	if sliced, ok := parts.(slicedParts); ok {
		return blamerOf(sliced.Parts)
	}
	blamer, _ := parts.(Blamer)
	return blamer
}

// chunkRows is the rows of a part that are stored together.
type chunkRows struct {
	part   int
	lo, hi int64
}

// chunkOf is false for an entry that is in no chunk.
func (g *gathered) chunkOf(entry int64) (chunkRows, bool) {
	part, _, s, err := g.locate(entry*g.entryLen, 1)
	if err != nil || s.Part == Blank {
		return chunkRows{}, false
	}
	rows := max(1, ChunksOf(part).Shape[0])
	return chunkRows{s.Part, s.Row / rows * rows, (s.Row/rows + 1) * rows}, true
}

// readAndBlame is readInTurn. After damage it reads halves again, until one chunk is left to blame.
func (g *gathered) readAndBlame(ctx context.Context, first int64, dst []byte) error {
	err := g.readInTurn(ctx, first, dst)
	if err == nil || !fault.IsDamaged(err) || blamerOf(g.parts) == nil {
		return err
	}
	size := int64(g.dtype.Size)
	lo, hi := first/g.entryLen, (first+int64(len(dst))/size-1)/g.entryLen
	for fault.IsDamaged(err) {
		chunk, found := g.chunkOf(lo)
		if !found {
			break
		}
		if last, _ := g.chunkOf(hi); last == chunk {
			return blamerOf(g.parts).Blame(chunk.part, chunk.lo, chunk.hi, err)
		}
		middle, from := (lo+hi+1)/2, max(first, lo*g.entryLen)
		if failure := g.readInTurn(ctx, from, dst[(from-first)*size:(middle*g.entryLen-first)*size]); failure != nil {
			hi, err = middle-1, failure
		} else {
			lo = middle
		}
	}
	return err
}
