package storage

import (
	"bytes"
	"runtime"

	"runfs/cache"
	"runfs/internal/buffer"
)

type datasetKey struct {
	id   uint64
	addr int64
}

func (d *Dataset) key() datasetKey { return datasetKey{d.Source.ID, d.Addr} }

type chunkKey struct {
	datasetKey
	placedChunk
}

// partKey is a range of a decoded chunk's bytes, and mostly all of them.
type partKey struct {
	chunkKey
	from, to int64
}

func (r *chunkReader) partAt(t task, offset int64) partKey {
	from := offset - offset%r.partBytes
	return partKey{chunkKey{r.key(), t.placedChunk}, from, min(from+r.partBytes, r.Layout.ChunkBytes)}
}

// span is the range of its chunk that a task takes from.
func (t task) span() (from, to int64) {
	last := t.moves[len(t.moves)-1]
	return t.moves[0].Src, last.Src + last.Span()
}

// held returns all of a part's chunk, if it is the last that was too large for the cache.
// That had to be decoded whole, so holding it while it is in use raises no peak.
func (r *chunkReader) held(key partKey) ([]byte, bool) {
	if r.partBytes == r.Layout.ChunkBytes {
		return nil, false
	}
	return cache.Peek[chunkKey, []byte](r.Source.Cache, cache.Bulk, key.chunkKey)
}

// copyKept does a task if that needs no decoding and no waiting.
func (r *chunkReader) copyKept(t task) bool {
	from, to := t.span()
	key := r.partAt(t, from)
	if decoded, ok := r.held(key); ok {
		copyAll(t.moves, r.dst, decoded, 0)
		return true
	}
	if to > key.to {
		return false
	}
	part, ok := cache.Peek[partKey, []byte](r.Source.Cache, cache.Bulk, key)
	if ok {
		copyAll(t.moves, r.dst, part, key.from)
	}
	return ok
}

// decodeShared goes through the cache, for a chunk that other requests will want too.
// It asks for the last part first: that is the one to keep, and its decode serves the whole task.
func (r *chunkReader) decodeShared(t task) error {
	for from, to := t.span(); to > from; {
		key, served := r.partAt(t, to-1), false
		part, err := cache.LoadContext(r.Source.Context(), r.Source.Cache, cache.Bulk, key, func() ([]byte, int64, error) {
			served = true
			part, err := r.decodePart(t, key)
			return part, int64(len(part)), err
		})
		if served || err != nil {
			return err
		}
		copyAll(t.moves, r.dst, part, key.from)
		to = key.from
	}
	return nil
}

// decodePart does a task, and returns a part of its chunk.
func (r *chunkReader) decodePart(t task, key partKey) (part []byte, err error) {
	size := r.Layout.ChunkBytes
	serve := func(decoded []byte) {
		copyAll(t.moves, r.dst, decoded, 0)
		if part = decoded[key.from:key.to]; int64(len(part)) < size {
			part = bytes.Clone(part)
		}
	}
	share := r.share(t.Size, key.to-key.from) // the part turns as much of the cache into garbage
	defer share.Release()
	huge := size > comfortable(r.Source.Cache.Room()) && key.to-key.from < size
	if huge {
		if err := share.Acquire(r.Source.Context()); err != nil {
			return nil, err
		}
		if decoded, ok := r.held(key); ok { // by now
			serve(decoded)
			return part, nil
		}
		if r.Source.Cache.DropHeld() {
			runtime.GC() // frees the last such chunk before the next is allocated
		}
	}
	err = r.withStored(share, t.Addr, t.Size, func(stored []byte) error {
		var decoded []byte
		if huge || key.to-key.from == size {
			decoded = make([]byte, size)
		} else {
			scratch := buffer.Get(size)
			defer scratch.Release()
			decoded = scratch.Bytes
		}
		if err := r.decode(t.placedChunk, stored, decoded); err != nil {
			return err
		}
		serve(decoded)
		if huge {
			cache.Hold(r.Source.Cache, key.chunkKey, decoded)
		}
		return nil
	})
	return part, err
}
