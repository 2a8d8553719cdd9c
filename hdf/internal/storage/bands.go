package storage

import (
	"slices"
	"sync"

	"runfs/cache"
	"runfs/hdf/internal/saturate"
	"runfs/hdf/internal/slab"
)

const (
	smallBands = 64 // bands of which the cache holds so many are not followed
	mostBands  = 1024
)

// bands follows the rows of chunks that are being read. A reader in C order comes back to every
// chunk of a row for each frame. If the rows that are read at once do not fit in the cache, each
// chunk would be gone by then. So only a part of each is kept: the one that is needed next.
type bands struct {
	mu     sync.Mutex
	recent []band // the latest first
}

type band struct {
	bandKey
	unread int64 // decoded bytes beyond the last request
	parts  int64 // into which its chunks are cut
}

type bandKey struct {
	datasetKey
	slab.Band
}

// bandsKey is where the readers of a cache keep its bands.
type bandsKey struct{}

// partBytes says how much of each chunk to keep, for the band in which a request ends.
func (d *Dataset) partBytes(request slab.Request) int64 {
	last := request.First + request.Count - 1
	key := bandKey{d.key(), request.Selection.Band(d.Layout.ChunkShape, last)}
	size, room := saturate.Mul(key.Tiles, d.Layout.ChunkBytes), d.Source.Cache.Room()
	if size <= room/smallBands {
		return d.Layout.ChunkBytes
	}
	unread := float64(size) * float64(key.End-1-last) / float64(key.End-key.First)
	b, _ := cache.Load(d.Source.Cache, cache.Metadata, bandsKey{}, func() (*bands, int64, error) { return &bands{}, 0, nil })
	parts := b.touch(band{bandKey: key, unread: int64(min(unread, 1<<56))}, size, room)
	return saturate.CeilDiv(d.Layout.ChunkBytes, parts)
}

// touch makes a band the latest, and returns its number of parts. Its rivals for the cache
// are the bands that were read since it last was or, if it is new, since its dataset was.
func (b *bands) touch(now band, size, room int64) int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.IndexFunc(b.recent, func(old band) bool { return old.bandKey == now.bandKey })
	rivals := i
	if i < 0 {
		rivals = slices.IndexFunc(b.recent, func(old band) bool { return old.datasetKey == now.datasetKey })
	}
	for _, rival := range b.recent[:max(0, rivals)] {
		size = saturate.Add(size, rival.unread)
	}
	if i >= 0 {
		now.parts = b.recent[i].parts
		b.recent = slices.Delete(b.recent, i, i+1)
	}
	// A change makes the parts that are kept useless, so it waits until they no longer fit.
	if now.parts == 0 || size/now.parts > room-room/8 {
		now.parts = saturate.CeilDiv(size, comfortable(room))
	}
	b.recent = slices.Insert(b.recent[:min(len(b.recent), mostBands-1)], 0, now)
	return now.parts
}

// comfortable leaves some of the cache for the band that a reader is leaving, and for small things.
func comfortable(room int64) int64 { return max(1, room-room/4) }
