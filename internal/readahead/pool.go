// Package readahead reads ahead of sequential readers, on all cores, within one budget of memory.
package readahead

import (
	"runtime"
	"sync/atomic"

	"runfs/internal/array"
	"runfs/internal/buffer"
)

// BlockSize is the usual size of what is read ahead at a time, and the most that one Read may ask for.
const BlockSize = 1 << 20

// Pool is the budget that streams share. It is safe for concurrent use.
type Pool struct {
	limit  int64 // blocks of BlockSize in all
	usual  int64 // blocks in all, unless storage is slow
	window int64 // blocks ahead of one reader, likewise

	computing func() int64

	held    atomic.Int64 // bytes of the blocks' buffers
	active  atomic.Int64 // streams that read ahead, or wait for room to
	fetched atomic.Int64 // bytes
	served  atomic.Int64 // bytes
	spliced atomic.Int64 // bytes of those served
}

// NewPool returns a pool whose streams hold at most budget bytes ahead of their readers.
func NewPool(budget int64) *Pool {
	limit, window := budget/BlockSize, int64(max(8, runtime.GOMAXPROCS(0)))
	return &Pool{limit: limit, usual: min(limit, window+16), window: min(limit, window), computing: computingGoroutines}
}

// Stats are a pool's counters, in bytes.
type Stats struct{ Held, Fetched, Served, Spliced int64 }

// Stats returns what is held now, and what has been read ahead and used so far.
func (p *Pool) Stats() Stats {
	return Stats{Held: p.held.Load(), Fetched: p.fetched.Load(), Served: p.served.Load(), Spliced: p.spliced.Load()}
}

// share is how many bytes a stream may have ahead, of the blocks that it wants, so that others get their turn.
func (p *Pool) share(depth int64) int64 {
	all := p.usual
	if depth > p.window {
		all = p.limit
	}
	// A stream holds more than it has ahead: the block that is being read, and the rest of the last.
	active := max(1, p.active.Load())
	return max(1, min(depth, all/active, p.limit/active-2)) * BlockSize
}

// roomForSpan is the longest span that takes no more than a sixth of what each stream may hold.
func (p *Pool) roomForSpan() int64 { return p.limit * BlockSize / max(1, p.active.Load()) / 6 }

// A block is a range of a file that was asked for ahead of time. Its buffer is
// reused once the stream, the fetch and every reply have let go of it.
type block struct {
	pool     *Pool
	off, end int64
	buffer   *buffer.Buffer
	extents  []array.Extent // in place of the buffer
	refs     atomic.Int32
	done     chan struct{}
	err      error // set before done is closed
	unread   int64 // guarded by the stream
}

// fetch starts to read a range of a stream. It returns nil if the budget is spent.
func (p *Pool) fetch(s *Stream, off, end int64, forSplice bool) *block {
	if !p.reserve(buffer.Capacity(end - off)) {
		return nil
	}
	p.fetched.Add(end - off)
	b := &block{pool: p, off: off, end: end, unread: end - off, done: make(chan struct{})}
	b.refs.Store(2)
	go func() {
		defer b.release()
		if forSplice {
			b.extents = s.prefetch(off, end)
		}
		if b.extents == nil {
			b.buffer = buffer.Get(end - off)
			b.err = s.readFull(b.buffer.Bytes, off)
		}
		close(b.done)
	}()
	return b
}

func (p *Pool) reserve(bytes int64) bool {
	for held := p.held.Load(); held+bytes <= p.limit*BlockSize; held = p.held.Load() {
		if p.held.CompareAndSwap(held, held+bytes) {
			return true
		}
	}
	return false
}

func (b *block) release() {
	if b.refs.Add(-1) == 0 {
		b.buffer.Release()
		b.pool.held.Add(-buffer.Capacity(b.end - b.off))
	}
}
