package storage

import (
	"runfs/cache"
	"runfs/hdf/internal/format"
	"runfs/hdf/internal/slab"
)

type storedKey datasetKey

// NextStored returns the first index from first on whose element is allocated, or is not.
// It is the selection's length if there is none; first must be less.
func (d *Dataset) NextStored(selection slab.Product, first int64, stored bool) (int64, error) {
	if d.Layout.Class != format.ChunkedLayout || d.Layout.Implicit() || !d.allocated() {
		if d.allocated() == stored {
			return first, nil
		}
		return selection.Len(), nil
	}
	index, err := d.Source.ChunkIndex(d.Dataset)
	if err != nil {
		return 0, err
	}
	// The answer is often first itself, which needs no walk.
	var here format.Chunk
	err = slab.Request{Selection: selection, First: first, Count: 1}.Tiles(d.Layout.ChunkShape, 1).Visit(func(tile *slab.Tile) error {
		here, err = index.Find(tile.Position)
		return err
	})
	if err != nil || (here.Addr != format.Undefined) == stored {
		return first, err
	}
	set, err := cache.LoadContext(d.Source.Context(), d.Source.Cache, cache.Metadata, storedKey(d.key()), func() (*slab.Set, int64, error) {
		return storedChunks(index)
	})
	if err != nil {
		return 0, err
	}
	return set.NextTile(selection, d.Layout.ChunkShape, index.Grid, first, stored), nil
}

func storedChunks(index *format.ChunkIndex) (*slab.Set, int64, error) {
	set := &slab.Set{}
	err := index.Walk(func(position []int64, _ format.Chunk) bool {
		var n int64
		for axis, at := range position {
			n = n*index.Grid[axis] + at
		}
		set.Add(n, n+1)
		return true
	})
	return set, set.Sort(), err
}
