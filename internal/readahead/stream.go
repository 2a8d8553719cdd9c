package readahead

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"runfs/internal/parallel"
)

const (
	// A reader counts as sequential after this many bytes in a row. The kernel's own
	// read-ahead turns one random read of a detector frame into about half as many.
	sequentialAfter = 512 << 10

	// The kernel's requests overtake each other, by up to about this many.
	reordering = 4

	// A stream that has not had to wait for this many blocks goes one block less far ahead.
	calmBlocks = 4

	idleAfter = 2 * time.Second
)

// Stream watches the reads of one open file. It is safe for concurrent use.
type Stream struct {
	pool *Pool
	file io.ReaderAt
	size int64

	locator Locator // nil unless the file is verbatim
	lag     lag
	splices splices

	mu       sync.Mutex
	next     int64    // where a sequential reader would go on
	run      int64    // bytes read in a row, up to next
	blocks   []*block // ascending
	spans    spans
	frontier int64 // the end of the last block fetched in this run
	depth    int64 // how many blocks ahead are enough; 0 until that is known
	calm     int   // blocks in a row that were ready when first asked for
	large    bool  // the last request was as large as they come
	active   bool  // it is counted in the pool
	idle     *time.Timer
}

// NewStream returns a stream over the size bytes of file, which must never change.
func (p *Pool) NewStream(file io.ReaderAt, size int64) *Stream {
	return &Stream{pool: p, file: file, size: size}
}

// Start begins a read of up to BlockSize bytes, cut at the end of the file. It never blocks.
func (s *Stream) Start(off, length int64) *Read {
	r := &Read{stream: s, off: off, end: off + max(0, min(length, s.size-off))}
	if r.Len() == 0 {
		return r
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	r.blocks = s.claim(r.off, r.end)
	if r.blocks == nil && max(off-s.next, s.next-off) > reordering*r.Len() {
		s.restart(off)
	}
	s.next = max(s.next, r.end)
	s.drop(func(b *block) bool { return b.unread <= 0 || b.end+reordering*r.Len() < s.next })
	if s.run >= sequentialAfter && s.next < s.size && !s.isInMemory() {
		s.fetchAhead(s.splices.allowed && (s.large || r.isLarge()))
	} else if len(s.blocks) == 0 {
		s.setActive(false)
	}
	s.large = r.isLarge()
	s.run += r.Len()
	return r
}

// Release gives up what was read ahead. Reads that have started are not affected.
func (s *Stream) Release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.restart(s.next)
	if s.idle != nil {
		s.idle.Stop()
	}
}

// claim returns the blocks that hold a range, or nil unless they hold all of it.
func (s *Stream) claim(off, end int64) []*block {
	var found []*block
	covered := off
	for _, b := range s.blocks {
		if covered < end && b.off <= covered && covered < b.end {
			found = append(found, b)
			covered = b.end
		}
	}
	if covered < end {
		return nil
	}
	for _, b := range found {
		if b.unread == b.end-b.off {
			s.adapt(b)
		}
		b.refs.Add(1)
		b.unread -= min(end, b.end) - max(off, b.off)
	}
	return found
}

// adapt stays no further ahead than keeps the reader from waiting. Blocks that lie
// around drop out of the processor's cache, which doubles the cost of copying them.
// It goes beyond a block for each core only while the cores are idle: then storage is slow.
func (s *Stream) adapt(first *block) {
	depth := cmp.Or(s.depth, s.pool.window)
	select {
	case <-first.done:
		if s.calm++; s.calm == calmBlocks {
			s.depth, s.calm = max(1, depth-1), 0
		}
	default:
		most := max(s.pool.window, depth-depth/8) // one busy moment may be chance
		if 2*depth > most && s.pool.waitsForStorage(depth) {
			most = s.pool.limit
		}
		s.depth, s.calm = min(2*depth, most), 0
	}
}

func (s *Stream) restart(off int64) {
	s.next, s.run, s.frontier = off, 0, 0
	s.drop(func(*block) bool { return true })
	s.setActive(false)
}

func (s *Stream) setActive(active bool) {
	if active && !s.active {
		s.pool.active.Add(1)
	} else if s.active && !active {
		s.pool.active.Add(-1)
	}
	s.active = active
}

func (s *Stream) drop(unwanted func(*block) bool) {
	s.blocks = slices.DeleteFunc(s.blocks, func(b *block) bool {
		if !unwanted(b) {
			return false
		}
		b.release()
		return true
	})
}

// fetchAhead stays as far ahead as the reader has come, so that no more is wasted
// than was used if it stops.
func (s *Stream) fetchAhead(forSplice bool) {
	s.setActive(true) // even if there is no room, so that others make some
	s.frontier = max(s.frontier, s.next)
	for s.frontier < s.size && s.frontier-s.next < min(s.run, s.pool.share(cmp.Or(s.depth, s.pool.window))) {
		end := s.blockEnd()
		b := s.pool.fetch(s, s.frontier, end, forSplice)
		if b == nil {
			break
		}
		s.blocks, s.frontier = append(s.blocks, b), end
	}
	if s.idle == nil {
		s.idle = time.AfterFunc(idleAfter, s.Release)
	} else {
		s.idle.Reset(idleAfter)
	}
}

// readFull fills p or fails, whatever the file does.
func (s *Stream) readFull(p []byte, off int64) (err error) {
	defer parallel.Recover(&err)
	defer s.lag.note(time.Now(), int64(len(p)))
	n, err := s.file.ReadAt(p, off)
	if err != nil && err != io.EOF { // a wrapped EOF is a source file that was cut short
		return err
	}
	if n < len(p) {
		return fmt.Errorf("got %d of %d bytes at byte %d", n, len(p), off)
	}
	return nil
}
