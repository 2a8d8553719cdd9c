package readahead

import (
	"io"

	"runfs/internal/array"
	"runfs/internal/buffer"
	"runfs/internal/store"
)

// Read is one request for a range. Its methods are called in turn: Wait and Bytes, or Splice; then Release.
type Read struct {
	stream   *Stream
	off, end int64
	blocks   []*block // what was read ahead
	offered  []byte
	exact    []byte         // or else the exact range
	buffer   *buffer.Buffer // holds that, unless the caller's does
	spliced  []array.Extent // or else where it lies in the sources
}

// Len is the number of bytes that the read gives.
func (r *Read) Len() int64 { return r.end - r.off }

// Ready reports whether the bytes are there, so that Wait need not be called.
func (r *Read) Ready() bool {
	return r.Len() == 0 || r.fetched() && !r.stream.splices.ever.Load() && !r.isLocated()
}

func (r *Read) fetched() bool {
	for _, b := range r.blocks {
		select {
		case <-b.done:
			if b.err != nil {
				return false
			}
		default:
			return false
		}
	}
	return r.blocks != nil
}

// Use offers a buffer of the caller's, which spares Wait taking one. It is in use until Release.
func (r *Read) Use(offered []byte) { r.offered = offered }

// Wait blocks until all the bytes are there, or fails. Where a block has failed
// it reads the exact range, which may well be clear of the damage.
func (r *Read) Wait() error {
	if r.Len() == 0 {
		return nil
	}
	for _, b := range r.blocks {
		<-b.done
	}
	if err := r.stream.Settle(); err != nil {
		return err
	}
	if r.fetched() && !r.isLocated() {
		return nil
	}
	r.Release()
	if r.exact = r.offered; int64(len(r.exact)) < r.Len() {
		r.buffer = buffer.Get(r.Len())
		r.exact = r.buffer.Bytes
	}
	r.exact = r.exact[:r.Len()]
	if r.stream.isInMemory() && r.stream.copyExtents(r.exact, r.off) {
		return nil
	}
	return r.stream.readFull(r.exact, r.off)
}

// Bytes returns the range in pieces, which are valid until Release.
func (r *Read) Bytes() [][]byte {
	if r.exact != nil {
		return [][]byte{r.exact}
	}
	var pieces [][]byte
	for _, b := range r.blocks {
		pieces = append(pieces, b.buffer.Bytes[max(r.off, b.off)-b.off:min(r.end, b.end)-b.off])
	}
	return pieces
}

// Release lets the read's memory be reused.
func (r *Read) Release() {
	if r.spliced != nil || r.fetched() && !r.isLocated() {
		r.stream.pool.served.Add(r.Len())
	}
	if r.spliced != nil {
		r.endSplice()
	}
	for _, b := range r.blocks {
		b.release()
	}
	r.buffer.Release()
	r.blocks, r.exact, r.buffer = nil, nil, nil
}

// WriteTo writes the whole file to w, or as much of it as comes before a failure.
func (s *Stream) WriteTo(w io.Writer) (int64, error) {
	defer s.Release()
	defer store.Hold()()
	s.mu.Lock()
	s.run = s.pool.window * BlockSize // no need to find out whether the reader goes on
	s.mu.Unlock()
	var written int64
	for written < s.size {
		n, err := s.Start(written, BlockSize).writeTo(w)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

func (r *Read) writeTo(w io.Writer) (written int64, err error) {
	defer r.Release()
	if err := r.Wait(); err != nil {
		return 0, err
	}
	for _, piece := range r.Bytes() {
		n, err := w.Write(piece)
		written += int64(n)
		if err != nil {
			return written, err
		}
	}
	return written, nil
}
