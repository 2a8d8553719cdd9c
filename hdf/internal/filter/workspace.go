package filter

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"runfs/internal/codec"
)

const (
	// No stage may yield more than twice the chunk and this much. Filters that
	// fail to compress add a few percent and a header.
	stageAllowance = 1 << 20
	// Larger scratch buffers go to the garbage collector, not back to the pool.
	maxPooledBytes = 64 << 20
)

// A workspace gives each stage of one Decode the space for its output.
type workspace struct {
	dst      []byte
	expected int  // the likely size of this stage's output
	last     bool // no stage follows, so the output belongs in dst
	// Stages write to the two buffers in turn, each reading what the one before wrote.
	buffers [2][]byte
	turn    int
	taken   bool
	blocks  []byte // for a codec's use within its stage
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func newWorkspace(dst []byte) *workspace {
	w := workspaces.Get().(*workspace)
	w.dst, w.turn, w.taken = dst, 0, false
	return w
}

func (w *workspace) release() {
	w.dst = nil
	if cap(w.buffers[0])+cap(w.buffers[1])+cap(w.blocks) <= maxPooledBytes {
		workspaces.Put(w)
	}
}

// expect prepares for a stage that the stages in remaining will follow.
func (w *workspace) expect(remaining []Filter, mask uint32) {
	w.expected, w.last = len(w.dst), true
	for i, f := range remaining {
		if skipped(f, i, mask) {
			continue
		}
		w.last = false
		if f.ID == idFletcher32 {
			w.expected += fletcherSize
		}
	}
}

// advance keeps the next stage from writing over the output of this one.
func (w *workspace) advance() {
	if w.taken {
		w.turn, w.taken = 1-w.turn, false
	}
}

func (w *workspace) limit() uint64 { return 2*uint64(len(w.dst)) + stageAllowance }

// output returns size bytes, of any content, for the result of this stage.
func (w *workspace) output(size uint64) ([]byte, error) {
	if w.last && size == uint64(len(w.dst)) {
		return w.dst[:size:size], nil
	}
	if size > w.limit() {
		return nil, fmt.Errorf("claims %d bytes for a chunk of %d", size, len(w.dst))
	}
	w.taken = true
	return resize(&w.buffers[w.turn], int(size)), nil
}

// fill is for streams that do not state their size. It calls expand with more
// and more space, for as long as that returns io.ErrShortBuffer.
func (w *workspace) fill(src []byte, expand codec.Expander) ([]byte, error) {
	for size := uint64(w.expected); ; size = min(2*size+1024, w.limit()) {
		out, err := w.output(size)
		if err != nil {
			return nil, err
		}
		n, err := expand(out, src)
		switch {
		case err == nil:
			return out[:n], nil
		case !errors.Is(err, io.ErrShortBuffer):
			return nil, err
		case size == w.limit():
			return nil, fmt.Errorf("yields over %d bytes for a chunk of %d", size, len(w.dst))
		}
	}
}

func resize(buffer *[]byte, size int) []byte {
	if cap(*buffer) < size {
		*buffer = make([]byte, size)
	}
	return (*buffer)[:size:size]
}
