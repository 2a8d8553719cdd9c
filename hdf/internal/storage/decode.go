package storage

import (
	"runtime"
	"slices"

	"runfs/hdf/internal/filter"
	"runfs/hdf/internal/format"
	"runfs/internal/buffer"
	"runfs/internal/parallel"
	"runfs/internal/stride"
)

// whole reports whether a task takes all of its chunk, in one piece.
func (d *Dataset) whole(t task) bool { return t.moves[0].Run == d.Layout.ChunkBytes }

// Stored bytes up to smallRead are read before there is room to decode them, so that
// slow storage is asked for many at once. They are bounded by the requests under way.
const smallRead = 1 << 20

// share is for a decode of so many stored bytes. It needs a buffer for each filter, and more bytes beside.
func (r *chunkReader) share(stored, more int64) *parallel.Share {
	bytes, budget := stored+int64(min(len(r.Pipeline), 3))*r.Layout.ChunkBytes+more, r.Decodes.Size()
	if stored <= smallRead {
		// No more run than the cores can use. Others would only hold buffers, and starve the collector.
		bytes = max(bytes, budget/int64(max(4, runtime.GOMAXPROCS(0))))
	}
	return r.Decodes.Share(min(bytes, budget/4*3)) // even the largest leaves some room for small ones
}

// withStored reads a range of the file, and uses it once the share is held.
func (r *chunkReader) withStored(share *parallel.Share, addr, size int64, use func(stored []byte) error) error {
	ctx := r.Source.Context()
	if size > smallRead {
		if err := share.Acquire(ctx); err != nil {
			return err
		}
	}
	stored := buffer.Get(size)
	defer stored.Release()
	return r.Source.RetryChunk(func() error {
		if err := r.Source.ReadAt(stored.Bytes, addr); err != nil {
			return r.Source.At("chunk", addr, err)
		}
		if share.Idle() { // or all whom storage has kept waiting would decode at once
			share.Release()
		}
		if err := share.Acquire(ctx); err != nil {
			return err
		}
		return use(stored.Bytes)
	})
}

// decodeBatch reads neighbouring chunks at once, and keeps nothing of them.
func (r *chunkReader) decodeBatch(batch []task) error {
	start, last := batch[0].Addr, batch[len(batch)-1]
	size := last.Addr + last.Size - start
	var spared int64
	if len(batch) == 1 && r.whole(last) { // it is decoded in place
		spared = r.Layout.ChunkBytes
	}
	share := r.share(size, -spared)
	defer share.Release()
	return r.withStored(share, start, size, func(stored []byte) error {
		of := func(t task) []byte { return stored[t.Addr-start:][:t.Size:t.Size] }
		for two := range slices.Chunk(batch, 2) {
			src := [2][]byte{of(two[0]), of(two[len(two)-1])}
			if err := r.decodeTwo(two, src); err != nil {
				return err
			}
		}
		return nil
	})
}

// decodeTwo does one task or two, and inflates them side by side where that is faster.
func (r *chunkReader) decodeTwo(tasks []task, src [2][]byte) error {
	size, undone := r.Layout.ChunkBytes, uint32(0)
	noisy := func(t task) bool { return filter.Noisy(r.Pipeline, t.Mask, t.Size, size) }
	if len(tasks) == 2 && noisy(tasks[0]) && noisy(tasks[1]) {
		scratch := buffer.Get(2 * size)
		defer scratch.Release()
		inflated := [2][]byte{scratch.Bytes[:size:size], scratch.Bytes[size:]}
		if undone = filter.InflatePair(r.Pipeline, inflated, src); undone != 0 {
			src = inflated
		}
	}
	for i, t := range tasks {
		t.Mask |= undone
		if err := r.decodeInto(t, src[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r *chunkReader) decodeInto(t task, stored []byte) error {
	size := r.Layout.ChunkBytes
	if r.whole(t) {
		// The capacity is cut so that no decoder uses a neighbour's bytes as slack.
		return r.decode(t.placedChunk, stored, r.dst[t.moves[0].Dst:][:size:size])
	}
	decoded := buffer.Get(size)
	defer decoded.Release()
	err := r.decode(t.placedChunk, stored, decoded.Bytes)
	if err == nil {
		copyAll(t.moves, r.dst, decoded.Bytes, 0)
	}
	return err
}

func (d *Dataset) decode(chunk placedChunk, stored, decoded []byte) error {
	ChunksDecoded.Add(1)
	if err := filter.DecodeCut(d.Pipeline, chunk.Mask, stored, decoded, int(chunk.cut)); err != nil {
		return d.Source.At("chunk", chunk.Addr, format.FilterError(err))
	}
	return nil
}

// copyAll takes what it can from a part of a chunk, which starts at from.
func copyAll(moves []stride.Move, dst, part []byte, from int64) {
	for _, m := range moves {
		m.CopyPart(dst, part, from)
	}
}
