package readahead

import (
	"sync/atomic"

	"runfs/internal/parallel"
)

// longestSpan is the most that is read ahead as one block.
const longestSpan = 8 * BlockSize

// spans divide a file into runs of whole chunks, or whole images. A block that cuts one must share its
// decoding with the next block, through the cache.
type spans struct {
	find  func(off int64) (start, end int64) // nil once it has been called
	known atomic.Pointer[span]
}

// span is one of a file's spans. The others are taken to be as long.
type span struct{ start, length int64 }

// SetSpans lets the stream read ahead in whole spans. find returns the one around an offset,
// and may wait for storage. It must be called before the first read.
func (s *Stream) SetSpans(find func(off int64) (start, end int64)) { s.spans.find = find }

// learn starts to look for the spans, the first time.
func (s *spans) learn(off int64) {
	find := s.find
	if find == nil {
		return
	}
	s.find = nil
	go func() {
		var ignored error
		defer parallel.Recover(&ignored)
		if start, end := find(off); end-start > BlockSize && end-start <= longestSpan {
			s.known.Store(&span{start, end - start})
		}
	}()
}

// blockEnd is where the block that starts at the frontier ends.
func (s *Stream) blockEnd() int64 {
	s.spans.learn(s.size / 2) // past any header
	if one := s.spans.known.Load(); one != nil && one.length <= min(s.run, s.pool.roomForSpan()) {
		passed := ((s.frontier-one.start)%one.length + one.length) % one.length
		return min(s.frontier+one.length-passed, s.size)
	}
	// Blocks are counted from the end, since a header shifts the values. So they cut fewer chunks.
	return s.frontier + (s.size-s.frontier-1)%BlockSize + 1
}
