package readahead

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
)

const firstSpan = 77

// spanned counts the reads that are one whole span.
type spanned struct {
	source
	length int64
	whole  atomic.Int64
}

func (s *spanned) ReadAt(p []byte, off int64) (int, error) {
	if (off-firstSpan)%s.length == 0 && int64(len(p)) == s.length {
		s.whole.Add(1)
	}
	return s.source.ReadAt(p, off)
}

func (s *spanned) span(off int64) (start, end int64) {
	start = off - (off-firstSpan)%s.length
	return start, start + s.length
}

func TestSpansAreReadWholeIfTheBudgetAllows(t *testing.T) {
	for name, c := range map[string]struct{ length, budget, least, most int64 }{
		"a little over a block":   {BlockSize + 1000, 48, 16, 19},
		"a few blocks":            {3*BlockSize + 8, 48, 3, 6},
		"too long for the budget": {3*BlockSize + 8, 12, 0, 0},
		"too long for any budget": {longestSpan + 1, 1000, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			pool, file := NewPool(c.budget*BlockSize), &spanned{length: c.length}
			stream := pool.NewStream(file, int64(len(content)))
			stream.SetSpans(file.span)
			for off := int64(0); off < stream.size; off += 100_000 {
				read(t, stream, off, 100_000)
				synctest.Wait()
			}
			stream.Release()
			awaitEmpty(t, pool)
			if whole, asked := file.whole.Load(), file.asked.Load(); whole < c.least || whole > c.most || asked != stream.size {
				t.Errorf("%s: %d were read whole, and %d of %d bytes", name, whole, asked, stream.size)
			}
		})
	}
}

func TestStalledSearchForSpansStallsNoRead(t *testing.T) {
	stalled := make(chan struct{})
	defer close(stalled)
	stream := new(source).stream(NewPool(48 * BlockSize))
	stream.SetSpans(func(off int64) (start, end int64) {
		<-stalled
		return off, off
	})
	defer stream.Release()
	for off := int64(0); off < stream.size; off += BlockSize {
		read(t, stream, off, BlockSize)
	}
}
