package readahead

import (
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"runfs/internal/array"
	"runfs/internal/parallel"
	"runfs/internal/store"
)

// largeRead is the least size of a read that can be spliced.
const largeRead = BlockSize / 8 * 7

// AllowSplices lets a verbatim stream answer large reads with pages of the source files, which spares
// a copy. It must be called before the first read.
func (s *Stream) AllowSplices() { s.splices.allowed = true }

// prefetch returns the extents of all of a range once they are in the page cache, or nil.
func (s *Stream) prefetch(off, end int64) []array.Extent {
	var ignored error
	defer parallel.Recover(&ignored) // the read that follows reports what is wrong
	extents := s.locate(off, end-off)
	for _, e := range extents {
		if !store.Prefetch(e.File, e.Offset, e.Length) {
			return nil
		}
	}
	return extents
}

// splices are the replies that the kernel is copying from source files. A source is checked before
// that, and after. If it changed in between, the reply has gone, so the reads that follow fail, and so does
// the close. A short request, and the last of the file, is never spliced, and waits for those checks.
type splices struct {
	allowed bool
	ever    atomic.Bool
	open    sync.RWMutex // each splice holds it for reading
	spoiled atomic.Pointer[error]
}

// Settle waits for the replies that are being copied from source files, and fails if a source changed under any.
func (s *Stream) Settle() error {
	l := &s.splices
	if !l.ever.Load() {
		return nil
	}
	l.open.Lock()
	defer l.open.Unlock()
	if err := l.spoiled.Load(); err != nil {
		return *err
	}
	return nil
}

func (r *Read) isLarge() bool { return r.Len() >= largeRead }

// isLocated is for blocks that have been fetched. It says that some have no bytes of their own.
func (r *Read) isLocated() bool {
	return slices.ContainsFunc(r.blocks, func(b *block) bool { return b.extents != nil })
}

// Splice offers take the ranges of source files that make up the read, if it has such. If it
// returns true, so did take, and the ranges are the answer until Release. Otherwise Wait follows.
func (r *Read) Splice(take func([]array.Extent) bool) bool {
	splices := &r.stream.splices
	if !r.isLarge() || r.end == r.stream.size {
		return false
	}
	var extents []array.Extent
	for _, b := range r.blocks {
		<-b.done
		if b.extents == nil {
			return false
		}
		extents = b.appendExtents(extents, r.off, r.end)
	}
	if extents == nil || !take(extents) || splices.spoiled.Load() != nil || unchanged(extents) != nil {
		return false
	}
	splices.ever.Store(true)
	splices.open.RLock()
	r.spliced = extents
	return true
}

// appendExtents adds the block's share of a range.
func (b *block) appendExtents(all []array.Extent, off, end int64) []array.Extent {
	at := b.off
	for _, e := range b.extents {
		from, to := max(off, at), min(end, at+e.Length)
		if from < to {
			all = appendJoined(all, array.Extent{File: e.File, Offset: e.Offset + from - at, Length: to - from})
		}
		at += e.Length
	}
	return all
}

func (r *Read) endSplice() {
	splices := &r.stream.splices
	if err := unchanged(r.spliced); err != nil {
		splices.spoiled.Store(&err)
	}
	splices.open.RUnlock()
	r.stream.pool.spliced.Add(r.Len())
	r.spliced = nil
}

func unchanged(extents []array.Extent) error {
	var checked []io.ReaderAt
	for _, e := range extents {
		if slices.Contains(checked, e.File) {
			continue
		}
		if err := store.Unchanged(e.File); err != nil {
			return err
		}
		checked = append(checked, e.File)
	}
	return nil
}
