package format

import (
	"context"
	"runtime"
	"slices"
	"sort"
	"sync"

	"runfs/internal/fault"
	"runfs/internal/parallel"
	"runfs/internal/work"
)

const (
	maxCheckpoints = 1 << 15
	// Several pieces are kept, for readahead that arrives out of order and for several readers.
	maxRecentPieces = 8
	recentBytes     = 4 << 20
	maxSizers       = 8
	sizingBatch     = 64
)

var errTextChanged = fault.New(fault.ErrChanged, "the values changed after their text was measured")

// A formatter appends piece i of a text. It is called concurrently, and in any order.
type formatter func(ctx context.Context, dst []byte, i int64) ([]byte, error)

// stream is a text that is never held whole: its pieces are formatted once to learn
// where they start, and again when read.
type stream struct {
	format      formatter
	pieces      int64
	size        int64
	largest     int64   // the bytes in the largest piece
	stride      int64   // pieces from one checkpoint to the next
	checkpoints []int64 // the offset of every stride-th piece

	mu     sync.Mutex
	recent []piece // the last used comes last
}

type piece struct {
	index, start int64
	text         []byte
}

func (p piece) end() int64 { return p.start + int64(len(p.text)) }

func newStream(ctx context.Context, pieces int64, format formatter) (Content, error) {
	if pieces <= 2 { // such as a header and a few lines
		var text []byte
		for i := range pieces {
			var err error
			if text, err = format(ctx, text, i); err != nil {
				return nil, err
			}
		}
		return Bytes(text), nil
	}
	s := &stream{format: format, pieces: pieces, stride: ceilDiv(pieces, maxCheckpoints)}
	s.checkpoints = make([]int64, 0, ceilDiv(pieces, s.stride))
	buffers := make([][]byte, min(runtime.GOMAXPROCS(0), maxSizers))
	for first := int64(0); first < pieces; first += sizingBatch {
		sizes, err := s.measure(ctx, first, min(sizingBatch, pieces-first), buffers)
		if err != nil {
			return nil, err
		}
		for i, size := range sizes {
			if (first+int64(i))%s.stride == 0 {
				s.checkpoints = append(s.checkpoints, s.size)
			}
			s.size, s.largest = s.size+size, max(s.largest, size)
		}
	}
	return s, nil
}

// measure returns the sizes of count pieces, using one buffer for each worker.
func (s *stream) measure(ctx context.Context, first, count int64, buffers [][]byte) ([]int64, error) {
	sizes := make([]int64, count)
	work.Progress(ctx, first, s.pieces)
	return sizes, parallel.Compute(ctx, len(buffers), func(worker int) (err error) {
		for i := worker; i < len(sizes) && err == nil; i += len(buffers) {
			buffers[worker], err = s.format(ctx, buffers[worker][:0], first+int64(i))
			sizes[i] = int64(len(buffers[worker]))
		}
		return err
	})
}

func (s *stream) Size() int64 { return s.size }

func (s *stream) recentLimit() int64 {
	return min(max(recentBytes/max(s.largest, 1), 2), maxRecentPieces, s.pieces)
}

func (s *stream) Weight() int64 { return 8*int64(len(s.checkpoints)) + s.recentLimit()*s.largest }

func (s *stream) Fill(ctx context.Context, p []byte, off int64) error {
	if err := checkRange(s, p, off); err != nil {
		return err
	}
	for len(p) > 0 {
		found, err := s.pieceAt(ctx, off)
		if err != nil {
			return err
		}
		n := copy(p, found.text[off-found.start:])
		p, off = p[n:], off+int64(n)
	}
	return nil
}

func (s *stream) pieceAt(ctx context.Context, off int64) (piece, error) {
	current := s.nearest(off)
	for current.end() <= off {
		next := piece{index: current.index + 1, start: current.end()}
		var err error
		if next.text, err = s.format(ctx, make([]byte, 0, s.largest), next.index); err != nil {
			return piece{}, err
		}
		if !s.endsWhereItDid(next) {
			return piece{}, errTextChanged
		}
		current = next
	}
	s.remember(current)
	return current, nil
}

// nearest returns the recent piece that holds off, or else the last known piece before
// it. A checkpoint stands for an empty piece that ends there.
func (s *stream) nearest(off int64) piece {
	i := sort.Search(len(s.checkpoints), func(i int) bool { return s.checkpoints[i] > off }) - 1
	best := piece{index: int64(i)*s.stride - 1, start: s.checkpoints[i]}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.recent {
		if p.start <= off && p.index > best.index {
			best = p
		}
	}
	return best
}

func (s *stream) endsWhereItDid(p piece) bool {
	switch next := p.index + 1; {
	case next == s.pieces:
		return p.end() == s.size
	case next%s.stride == 0:
		return p.end() == s.checkpoints[next/s.stride]
	}
	return true
}

func (s *stream) remember(p piece) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recent = append(slices.DeleteFunc(s.recent, func(old piece) bool { return old.index == p.index }), p)
	if int64(len(s.recent)) > s.recentLimit() {
		s.recent = slices.Delete(s.recent, 0, 1)
	}
}
