package h5

import (
	"context"

	"runfs/hdf"
	"runfs/internal/array"
)

// Extents leaves out a file that a writer holds: its reads are confirmed one by one.
func (s *selection) Extents(ctx context.Context, first, count int64) ([]array.Extent, bool) {
	d := s.dataset
	if len(s.innerShape) > 0 || d.File.Live() {
		return nil, false
	}
	found, ok := d.HDF.WithContext(ctx).Extents(s.slabs, first, count)
	extents := make([]array.Extent, len(found))
	for i, extent := range found {
		extents[i] = array.Extent{File: d.File.reader, Offset: extent.Offset, Length: extent.Length}
	}
	return extents, ok
}

// Alike finds storage that was never written.
func (s *selection) Alike(ctx context.Context, first int64) (end int64, alike bool, err error) {
	d := s.dataset
	if len(s.innerShape) > 0 || d.Element.DType.Kind == array.Object || d.fillsWithZero() { // the last has holes instead
		return array.Len(s), false, nil
	}
	end, err = d.HDF.WithContext(ctx).NextStored(s.slabs, first, true)
	if alike = end > first; !alike && err == nil {
		end, err = d.HDF.WithContext(ctx).NextStored(s.slabs, first, false)
	}
	return max(end, first+1), alike, s.confirmed(err)
}

// cuts divides the first axis on which a row has several chunks.
func (s *selection) cuts() array.Cuts {
	storage := s.dataset.HDF.Storage()
	if storage.Layout != hdf.Chunked || storage.Filters == nil || array.Len(s) == 0 {
		return array.Cuts{}
	}
	cut, inRow := -1, false
	rowBytes := float64(storage.ElementSize) * float64(array.Count(storage.ChunkShape))
	for k, size := range storage.ChunkShape {
		axis := s.region[k]
		if !inRow {
			inRow = axis.Count > 1 && axis.Step < size
		} else if n := chunksAlong(axis, size); n > 1 {
			rowBytes *= float64(n)
			if cut < 0 {
				cut = k
			}
		}
	}
	room := float64(s.dataset.File.Cache().Room())
	if cut < 0 || rowBytes <= room/2 {
		return array.Cuts{}
	}
	const mostStrips = 4096
	axis, size := s.region[cut], storage.ChunkShape[cut]
	chunks := chunksAlong(axis, size)
	width := size * max(int64(float64(chunks)*room/4/rowBytes), chunks/mostStrips+1)
	cuts := array.Cuts{Axis: len(s.region[:cut].Shape())}
	for i := int64(0); i < axis.Count; {
		cuts.At = append(cuts.At, i)
		position := axis.Start + i*axis.Step
		i += (width-position%size-1)/axis.Step + 1
	}
	cuts.At = append(cuts.At, axis.Count)
	return cuts
}

func chunksAlong(axis array.Axis, size int64) int64 {
	return min(axis.Count, (axis.Start+(axis.Count-1)*axis.Step)/size-axis.Start/size+1)
}

// virtualDensity looks at a few places, as each may open a source.
func (d *Dataset) virtualDensity() float64 {
	const samples, goldenRatio = 8, 0.6180339887
	shape, stored := d.HDF.Shape(), 0.0
	length := array.Count(shape)
	for i := 0; i < samples && length > 0; i++ {
		turns := 0.5 + float64(i)*goldenRatio
		position := min(length-1, int64((turns-float64(int(turns)))*float64(length)))
		point := make([]hdf.Slab, len(shape))
		for k := len(shape) - 1; k >= 0; k-- {
			point[k], position = hdf.Slab{Start: position % shape[k], Step: 1, Count: 1}, position/shape[k]
		}
		if next, err := d.HDF.NextStored(point, 0, true); err != nil || next == 0 {
			stored++
		}
	}
	return stored / samples
}
