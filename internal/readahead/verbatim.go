package readahead

import (
	"sync/atomic"
	"time"

	"runfs/internal/array"
	"runfs/internal/store"
)

const (
	// The page cache gives a block in less than this.
	memoryBlockTime = 500 * time.Microsecond
	// A lag below tolerableLag may be chance. One of mostLag is soon made up, once storage is quick again.
	tolerableLag, mostLag = 4 * time.Millisecond, 8 * time.Millisecond
)

// Locator lists the ranges of source files that make up a range of a stream's file, or none.
type Locator func(off, length int64) []array.Extent

// SetVerbatim says that the file is stored as it is, and where. It is then not read ahead while its
// storage is as fast as memory, unless splices are allowed. It must be called before the first read.
func (s *Stream) SetVerbatim(locator Locator) { s.locator = locator }

// isInMemory says that the file is only copied, and has lately come as fast as from the page cache. Then each
// request is served by its own thread alone, since handing a copy to another core costs more than it saves.
func (s *Stream) isInMemory() bool {
	return s.locator != nil && !s.splices.allowed && time.Duration(s.lag.behind.Load()) < tolerableLag
}

// lag is by how much a stream's recent reads of its file have been slower than reads of memory.
type lag struct{ behind atomic.Int64 }

// note counts a read that ends now. One of two that end at once may be lost, which does no harm.
func (l *lag) note(began time.Time, bytes int64) {
	behind := time.Duration(l.behind.Load()) + time.Since(began) - memoryBlockTime*time.Duration(bytes)/BlockSize
	l.behind.Store(int64(min(max(behind, 0), mostLag)))
}

// locate returns the ranges of source files that make up all of a range, or nil.
func (s *Stream) locate(off, length int64) (all []array.Extent) {
	for _, e := range s.locator(off, length) {
		all, length = appendJoined(all, e), length-e.Length
	}
	if length != 0 {
		return nil
	}
	return all
}

// appendJoined lengthens the last extent, if e follows it directly.
func appendJoined(all []array.Extent, e array.Extent) []array.Extent {
	if last := len(all) - 1; last >= 0 && all[last].File == e.File && all[last].Offset+all[last].Length == e.Offset {
		all[last].Length += e.Length
		return all
	}
	return append(all, e)
}

// copyExtents fills p from the sources in turn, where the file would ask several at once. If it fails, the file says why.
func (s *Stream) copyExtents(p []byte, off int64) bool {
	began, rest := time.Now(), p
	for _, e := range s.locate(off, int64(len(p))) {
		if !store.IsOnLocalDisk(e.File) { // this read could not be cancelled
			return false
		}
		if _, err := e.File.ReadAt(rest[:e.Length], e.Offset); err != nil {
			return false
		}
		rest = rest[e.Length:]
	}
	s.lag.note(began, int64(len(p)-len(rest)))
	return len(rest) == 0
}
