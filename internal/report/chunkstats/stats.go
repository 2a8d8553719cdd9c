package chunkstats

import (
	"fmt"
	"math"

	"runfs/hdf"
)

// Stats describes one contiguous or chunked dataset.
type Stats struct {
	File       string // left out of reports if empty
	Dataset    string
	Step       *int // of an ADIOS2 variable, whose chunks are its blocks
	StoredSize int64
	PageSize   int64 // of its file; 0 if that is not paged
	// Pages has the number of chunks that start in each page, counted from 1. A contiguous
	// dataset is one chunk here, and what is larger than a page is in none.
	Pages map[int64]int64

	Chunked              bool
	ChunksStored         int64
	ChunkSize            int64
	MinStored, MaxStored int64
	ChunkShapeRatio      float64
}

// OfDataset walks a dataset's chunk index. Compact and virtual datasets have no statistics.
func OfDataset(d *hdf.Dataset) (s Stats, ok bool, err error) {
	s = Stats{Dataset: d.Object().Path(), PageSize: d.Object().File().PageSize()}
	switch storage := d.Storage(); storage.Layout {
	case hdf.Contiguous:
		s.StoredSize = storage.Size
		if storage.Offset >= 0 && !storage.External {
			s.place(storage.Offset, storage.Size)
		}
		return s, true, nil
	case hdf.Chunked:
		if err := s.countChunks(d, storage); err != nil {
			return Stats{}, false, err
		}
		return s, true, nil
	default:
		return Stats{}, false, nil
	}
}

func (s *Stats) countChunks(d *hdf.Dataset, storage hdf.Storage) error {
	s.Chunked, s.ChunkSize, s.ChunkShapeRatio = true, int64(storage.ElementSize), 1
	for axis, extent := range d.Shape() {
		length := storage.ChunkShape[axis]
		if s.ChunkSize > math.MaxInt64/length {
			return damaged(d, "chunks of shape %v are too large", storage.ChunkShape)
		}
		s.ChunkSize *= length
		if extent > length {
			s.ChunkShapeRatio *= float64(length) / float64(extent)
		}
	}
	err := d.Chunks(func(chunk hdf.Chunk) bool {
		if s.ChunksStored == 0 || chunk.Size < s.MinStored {
			s.MinStored = chunk.Size
		}
		s.MaxStored = max(s.MaxStored, chunk.Size)
		s.ChunksStored++
		s.StoredSize += chunk.Size
		s.place(chunk.ByteOffset, chunk.Size)
		return s.StoredSize >= 0
	})
	if err == nil && s.StoredSize < 0 {
		return damaged(d, "its chunks add up to more bytes than a file can hold")
	}
	return err
}

func (s *Stats) place(byteOffset, size int64) {
	if s.PageSize == 0 || size > s.PageSize {
		return
	}
	if s.Pages == nil {
		s.Pages = map[int64]int64{}
	}
	s.Pages[byteOffset/s.PageSize+1]++
}

// outOfPage reports whether a chunk, or the whole of a contiguous dataset, exceeds a page.
func (s Stats) outOfPage() bool {
	if s.Chunked {
		return s.PageSize > 0 && s.MaxStored > s.PageSize
	}
	return s.PageSize > 0 && s.StoredSize > s.PageSize
}

func (s Stats) hasPagedFields() bool { return len(s.Pages) > 0 || !s.Chunked && s.outOfPage() }

// pageSpread is how many more pages the chunks are in than they need.
func (s Stats) pageSpread() int64 {
	if len(s.Pages) == 0 || s.outOfPage() {
		return 0
	}
	needed := (s.StoredSize + s.PageSize - 1) / s.PageSize
	return max(0, int64(len(s.Pages))-needed)
}

func damaged(d *hdf.Dataset, format string, args ...any) error {
	object := d.Object()
	return fmt.Errorf("%s: %s: %w: %s", object.File().Name(), object.Path(), hdf.ErrDamaged, fmt.Sprintf(format, args...))
}
