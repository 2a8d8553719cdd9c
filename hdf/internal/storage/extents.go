package storage

import (
	"cmp"
	"errors"
	"slices"

	"runfs/hdf/internal/format"
	"runfs/hdf/internal/saturate"
	"runfs/hdf/internal/slab"
	"runfs/internal/stride"
)

// Extents that are shorter than this on average cost more to list than to read.
const shortestExtent = 32 << 10

var errScattered = errors.New("the elements are not in a few long ranges")

// Verbatim reports whether the file has the elements as they are, and they stay where they are.
func (d *Dataset) Verbatim() bool {
	class := d.Layout.Class
	return (class == format.ChunkedLayout || class == format.ContiguousLayout && d.External == nil) &&
		d.Pipeline == nil && d.allocated() && !d.Source.SWMR &&
		saturate.Mul(d.Space.Len(), int64(d.Type.Size)) < saturate.Max
}

// Extents returns moves without loops that make up a request to a Verbatim dataset, in order,
// from addresses in the file. It is false if there would be many, or some are not stored.
func (d *Dataset) Extents(request slab.Request) ([]stride.Move, bool) {
	size := int64(d.Type.Size)
	list := extentList{limit: 2 + request.Count*size/shortestExtent}
	var err error
	if d.Layout.Class == format.ChunkedLayout {
		err = d.listChunks(request, &list)
	} else {
		err = request.Tiles(d.Extent, size).Visit(func(tile *slab.Tile) error { return list.addAll(tile.Moves, d.Layout.Addr) })
	}
	if err != nil || slices.ContainsFunc(list.moves, func(m stride.Move) bool { return d.Source.Check(m.Src, m.Run) != nil }) {
		return nil, false
	}
	ChunksDecoded.Add(list.chunks)
	slices.SortFunc(list.moves, func(a, b stride.Move) int { return cmp.Compare(a.Dst, b.Dst) })
	return list.moves, true
}

func (d *Dataset) listChunks(request slab.Request, list *extentList) error {
	index, err := d.Source.ChunkIndex(d.Dataset)
	if err != nil {
		return err
	}
	return request.Tiles(d.Layout.ChunkShape, int64(d.Type.Size)).Visit(func(tile *slab.Tile) error {
		chunk, err := index.Find(tile.Position)
		if err == nil {
			err = d.check(d.place(chunk, tile.Position), false) // which an unallocated chunk fails
		}
		if err != nil {
			return err
		}
		list.chunks++
		return list.addAll(tile.Moves, chunk.Addr)
	})
}

type extentList struct {
	moves         []stride.Move
	limit, chunks int64
}

func (l *extentList) addAll(moves []stride.Move, addr int64) error {
	for _, m := range moves {
		m.Src = saturate.Add(m.Src, addr)
		if err := l.add(m); err != nil {
			return err
		}
	}
	return nil
}

func (l *extentList) add(m stride.Move) error {
	if len(m.Loops) > 0 {
		for i := range m.Loops[0].N {
			if err := l.add(m.Turn(i)); err != nil {
				return err
			}
		}
		return nil
	}
	if n := len(l.moves); n > 0 {
		if last := &l.moves[n-1]; last.Src+last.Run == m.Src && last.Dst+last.Run == m.Dst {
			last.Run += m.Run
			return nil
		}
	}
	if l.moves = append(l.moves, m); int64(len(l.moves)) > l.limit {
		return errScattered
	}
	return nil
}
