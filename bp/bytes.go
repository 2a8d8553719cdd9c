package bp

import (
	"bytes"
	"context"
	"encoding/binary"

	"runfs/internal/buffer"
	"runfs/internal/parallel"
)

// cursor reads fields in turn. After a field that the bytes are too short for, it gives zeros.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.rest)) {
		c.rest, c.failed = nil, true
		return nil
	}
	taken := c.rest[:n:n]
	c.rest = c.rest[n:]
	return taken
}

// takeEach takes count items of size bytes.
func (c *cursor) takeEach(count, size uint64) []byte {
	return c.take(min(count, uint64(len(c.rest))+1) * size)
}

func (c *cursor) number(size uint64) uint64 {
	var padded [8]byte
	copy(padded[:], c.take(size))
	return binary.LittleEndian.Uint64(padded[:])
}

func (c *cursor) u8() uint64  { return c.number(1) }
func (c *cursor) u16() uint64 { return c.number(2) }
func (c *cursor) u32() uint64 { return c.number(4) }
func (c *cursor) u64() uint64 { return c.number(8) }

// word is the u64 at an index of a list of them.
func word(words []byte, i int) uint64 { return binary.LittleEndian.Uint64(words[8*i:]) }

// region is bytes whose parts point at each other. Like a cursor, it gives zeros once it has failed.
type region struct {
	data   []byte
	unread uint64 // keeps parts that share their bytes from multiplying the work
	failed bool
}

func newRegion(data []byte) region { return region{data: data, unread: 2 * uint64(len(data))} }

// list is count items of size bytes at an offset.
func (r *region) list(offset, count, size uint64) []byte {
	length := uint64(len(r.data))
	if r.failed = r.failed || offset > length || count > length || count*size > min(length-offset, r.unread); r.failed {
		return nil
	}
	r.unread -= count * size
	return r.data[offset:][:count*size]
}

// follow is list for a pointer, which is 0 only if there is nothing to point to.
func (r *region) follow(pointer, count, size uint64) []byte {
	r.failed = r.failed || pointer == 0 && count > 0
	return r.list(pointer, count, size)
}

func (r *region) u64(offset uint64) uint64 {
	if field := r.list(offset, 1, 8); field != nil {
		return word(field, 0)
	}
	return 0
}

// text is the string at a pointer, without its NUL.
func (r *region) text(pointer uint64) []byte {
	if pointer == 0 || r.failed {
		return nil
	}
	return r.list(pointer, uint64(bytes.IndexByte(r.data[min(pointer, uint64(len(r.data))):], 0)), 1)
}

const windowBytes = 512 << 10

// window reads records that mostly follow each other, in few reads and little memory.
type window struct {
	file
	end     int64 // nothing from here on is read
	decodes *parallel.Semaphore

	start  int64
	buffer *buffer.Buffer
	share  *parallel.Share
}

func (d *Dataset) window(f file, end int64) *window {
	return &window{file: f, end: end, decodes: d.Decodes}
}

// at returns bytes that are valid until the next call.
func (w *window) at(ctx context.Context, offset int64, size uint64) ([]byte, error) {
	switch {
	case offset < 0 || offset > w.end || size > uint64(w.end-offset):
		return nil, w.damaged("a record of %d bytes at byte %d goes beyond byte %d", size, offset, w.end)
	case size > MaxRecordBytes:
		return nil, w.unsupported("the record at byte %d has %d bytes, and the limit is %d", offset, size, MaxRecordBytes)
	}
	if w.buffer == nil || offset < w.start || offset+int64(size) > w.start+int64(len(w.buffer.Bytes)) {
		if err := w.move(ctx, offset, max(int64(size), min(windowBytes, w.end-offset))); err != nil {
			w.release()
			return nil, err
		}
	}
	return w.buffer.Bytes[offset-w.start:][:size:size], nil
}

func (w *window) move(ctx context.Context, offset, size int64) error {
	w.release()
	if size > windowBytes {
		w.share = w.decodes.Share(size)
		if err := w.share.Acquire(ctx); err != nil {
			return err
		}
	}
	w.start, w.buffer = offset, buffer.Get(size)
	return w.read(ctx, w.buffer.Bytes, offset)
}

func (w *window) release() {
	if w.buffer != nil {
		w.buffer.Release()
	}
	if w.share != nil {
		w.share.Release()
	}
	w.buffer, w.share = nil, nil
}
