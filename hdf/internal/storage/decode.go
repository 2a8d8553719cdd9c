package storage

import (
	"context"
	"runtime"

	"golang.org/x/sync/semaphore"

	"runfs/cache"
	"runfs/hdf/internal/filter"
	"runfs/hdf/internal/format"
	"runfs/hdf/internal/pool"
	"runfs/hdf/internal/slab"
)

// decoding bounds the bytes that the process decodes at once. It is never held during
// a read, so a slow file delays no other.
var (
	decodeBudget = int64(max(64<<20, runtime.GOMAXPROCS(0)*(16<<20)))
	decoding     = semaphore.NewWeighted(decodeBudget)
)

// admit waits for room to decode a chunk. Even the largest leaves some for small ones.
func (d *Dataset) admit() (done func()) {
	weight := min(d.Layout.ChunkBytes, decodeBudget/4*3)
	_ = decoding.Acquire(context.Background(), weight) // fails only if the context ends
	return func() { decoding.Release(weight) }
}

type chunkKey struct {
	id      uint64
	dataset int64
	placedChunk
}

func (d *Dataset) cached(chunk placedChunk) ([]byte, bool) {
	return cache.Peek[chunkKey, []byte](d.Source.Cache, cache.Bulk, chunkKey{d.Source.ID, d.Addr, chunk})
}

// whole reports whether a task takes all of its chunk, in one piece.
func (d *Dataset) whole(t task) bool { return t.moves[0].Run == d.Layout.ChunkBytes }

// decodeShared goes through the cache, for a chunk that other requests will want too.
func (d *Dataset) decodeShared(t task, dst []byte) error {
	decoded, err := cache.Load(d.Source.Cache, cache.Bulk, chunkKey{d.Source.ID, d.Addr, t.placedChunk}, func() ([]byte, int64, error) {
		packed := pool.Get(t.Size)
		defer packed.Release()
		var decoded []byte
		err := d.Source.RetryChunk(func() error {
			if err := d.Source.ReadAt(packed.Bytes, t.Addr); err != nil {
				return d.Source.At("chunk", t.Addr, err)
			}
			defer d.admit()()
			decoded = make([]byte, d.Layout.ChunkBytes)
			return d.decode(t.placedChunk, packed.Bytes, decoded)
		})
		return decoded, d.Layout.ChunkBytes, err
	})
	if err == nil {
		copyAll(t.moves, dst, decoded)
	}
	return err
}

// decodeBatch reads neighbouring chunks at once, and keeps nothing of them.
func (d *Dataset) decodeBatch(batch []task, dst []byte) error {
	return d.Source.RetryChunk(func() error { return d.tryBatch(batch, dst) })
}

func (d *Dataset) tryBatch(batch []task, dst []byte) error {
	start, last := batch[0].Addr, batch[len(batch)-1]
	packed := pool.Get(last.Addr + last.Size - start)
	defer packed.Release()
	if err := d.Source.ReadAt(packed.Bytes, start); err != nil {
		return d.Source.At("chunk", start, err)
	}
	defer d.admit()()
	for _, t := range batch {
		if err := d.decodeInto(t, packed.Bytes[t.Addr-start:][:t.Size:t.Size], dst); err != nil {
			return err
		}
	}
	return nil
}

func (d *Dataset) decodeInto(t task, packed, dst []byte) error {
	size := d.Layout.ChunkBytes
	if d.whole(t) {
		// The capacity is cut so that no decoder uses a neighbour's bytes as slack.
		return d.decode(t.placedChunk, packed, dst[t.moves[0].Dst:][:size:size])
	}
	decoded := pool.Get(size)
	defer decoded.Release()
	err := d.decode(t.placedChunk, packed, decoded.Bytes)
	if err == nil {
		copyAll(t.moves, dst, decoded.Bytes)
	}
	return err
}

func (d *Dataset) decode(chunk placedChunk, packed, decoded []byte) error {
	ChunksDecoded.Add(1)
	if err := filter.DecodeCut(d.Pipeline, chunk.Mask, packed, decoded, int(chunk.cut)); err != nil {
		return d.Source.At("chunk", chunk.Addr, format.FilterError(err))
	}
	return nil
}

func copyAll(moves []slab.Move, dst, src []byte) {
	for _, m := range moves {
		m.Copy(dst, src)
	}
}
