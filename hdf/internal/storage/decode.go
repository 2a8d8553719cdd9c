package storage

import (
	"runtime"
	"slices"

	"runfs/hdf/internal/filter"
	"runfs/hdf/internal/format"
	"runfs/hdf/internal/pool"
	"runfs/hdf/internal/slab"
)

// whole reports whether a task takes all of its chunk, in one piece.
func (d *Dataset) whole(t task) bool { return t.moves[0].Run == d.Layout.ChunkBytes }

// admit starts a decode of so many stored bytes. It needs a buffer for each filter, and more bytes beside.
func (r *chunkReader) admit(stored, more int64) *admission {
	bytes := stored + int64(min(len(r.Pipeline), 3))*r.Layout.ChunkBytes + more
	if stored <= smallRead {
		// No more run than the cores can use. Others would only hold buffers, and starve the collector.
		return r.memory.admission(max(bytes, r.memory.budget/int64(max(4, runtime.GOMAXPROCS(0)))))
	}
	a := r.memory.admission(bytes)
	a.enter()
	return a
}

// withStored reads a range of the file, and uses it once there is room to decode.
func (r *chunkReader) withStored(a *admission, addr, size int64, use func(stored []byte) error) error {
	stored := pool.Get(size)
	defer stored.Release()
	return r.Source.RetryChunk(func() error {
		if err := a.awaiting(func() error { return r.Source.ReadAt(stored.Bytes, addr) }); err != nil {
			return r.Source.At("chunk", addr, err)
		}
		a.enter()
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
	a := r.admit(size, -spared)
	defer a.leave()
	return r.withStored(a, start, size, func(stored []byte) error {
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
		scratch := pool.Get(2 * size)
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
	decoded := pool.Get(size)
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
func copyAll(moves []slab.Move, dst, part []byte, from int64) {
	for _, m := range moves {
		m.CopyPart(dst, part, from)
	}
}
