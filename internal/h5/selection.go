package h5

import (
	"context"
	"slices"

	"runfs/cache"
	"runfs/hdf"
	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/work"
)

// selection is a region of a dataset. Package hdf selects along the dataspace's axes.
// Those of an array type, the inner ones, are picked here from whole cells.
type selection struct {
	dataset    *Dataset
	region     array.Region
	shape      []int64
	slabs      []hdf.Slab
	inner      array.Region
	innerShape []int64
	perCell    int64
}

const cellBatchBytes = 1 << 20

// Select is the array of a region of d.Shape.
func (d *Dataset) Select(region array.Region) array.Array {
	rank := len(d.HDF.Shape())
	s := &selection{dataset: d, region: region, shape: region.Shape(), slabs: slabs(region[:rank]), inner: region[rank:], innerShape: d.Shape[rank:]}
	s.perCell = s.inner.Len()
	return s
}

func slabs(region array.Region) []hdf.Slab {
	var list []hdf.Slab
	for _, axis := range region {
		list = append(list, hdf.Slab{Start: axis.Start, Step: axis.Step, Count: axis.Count})
	}
	return list
}

func (s *selection) DType() array.DType { return s.dataset.Element.DType }
func (s *selection) Shape() []int64     { return s.shape }

func (s *selection) Slice(region array.Region) array.Array {
	return s.dataset.Select(s.region.Narrow(region))
}

func (s *selection) UsedRows(ctx context.Context) (int64, error) {
	if err := s.dataset.CanTrim(s.region); err != nil {
		return 0, fault.New(fault.ErrInvalid, "%w", err)
	}
	return s.dataset.UsedRows(ctx, s.region)
}

func (s *selection) Read(ctx context.Context, first int64, dst []byte) error {
	size := int64(s.DType().Size)
	n := int64(len(dst)) / size
	if err := ctx.Err(); err != nil || n == 0 {
		return err
	}
	if s.perCell == array.Count(s.innerShape) && first%s.perCell == 0 && n%s.perCell == 0 {
		return s.confirmed(s.dataset.HDF.WithContext(ctx).Read(s.slabs, first/s.perCell, dst))
	}
	return s.each(ctx, first, n, func(i int64, item array.Item) { copy(dst[i*size:], item.Data) })
}

// confirmed prefers "the file has changed" to whatever else went wrong because of that.
func (s *selection) confirmed(err error) error {
	if changed := s.dataset.confirm(); changed != nil {
		return changed
	}
	return err
}

func (s *selection) Items(ctx context.Context, first int64, dst []array.Item) error {
	return s.each(ctx, first, int64(len(dst)), func(i int64, item array.Item) { dst[i] = item })
}

func (s *selection) each(ctx context.Context, first, n int64, take func(i int64, item array.Item)) error {
	size, cellSize := int64(s.DType().Size), int64(s.dataset.HDF.Type().Size)
	for i := int64(0); i < n; {
		if err := ctx.Err(); err != nil {
			return err
		}
		firstCell := (first + i) / s.perCell
		cells := min((first+n-1)/s.perCell-firstCell+1, max(1, cellBatchBytes/cellSize))
		values, err := s.dataset.HDF.WithContext(ctx).ReadValues(s.slabs, firstCell, cells)
		if err := s.confirmed(err); err != nil {
			return err
		}
		for ; i < n && (first+i)/s.perCell < firstCell+cells; i++ {
			cell, inCell := (first+i)/s.perCell-firstCell, (first+i)%s.perCell
			at := cell*cellSize + s.inner.Locate(inCell, s.innerShape)*size
			take(i, array.Item{Data: values.Data[at : at+size], Parts: values.Parts})
		}
	}
	return nil
}

func (d *Dataset) fillsWithZero() bool {
	return d.Element.DType.Kind != array.Object && array.IsZero(d.HDF.Fill())
}

func (s *selection) Next(ctx context.Context, first int64, hole bool) (int64, error) {
	if !s.dataset.fillsWithZero() || first >= array.Len(s) {
		return array.NextWithoutHoles(s, first, hole), nil
	}
	cell, err := s.dataset.HDF.WithContext(ctx).NextStored(s.slabs, first/s.perCell, !hole)
	return max(first, cell*s.perCell), s.confirmed(err)
}

type densityKey struct {
	file    work.ID
	address int64
}

func (s *selection) Density() float64 {
	d := s.dataset
	if !d.fillsWithZero() {
		return 1
	}
	key := densityKey{d.File.ID(), d.HDF.Object().Address()}
	density, _ := cache.Load(d.File.Cache(), cache.Metadata, key, func() (float64, int64, error) {
		return d.density(), 0, nil
	})
	return density
}

// density counts a bounded number of chunks. If there are more, it takes the
// file to be full of chunks like those.
func (d *Dataset) density() float64 {
	const mostCounted = 1024
	storage := d.HDF.Storage()
	if storage.Layout == hdf.Virtual {
		return d.virtualDensity()
	}
	if storage.Layout != hdf.Chunked {
		if stored, err := d.HDF.NextStored(nil, 0, true); err == nil && stored >= array.Count(d.HDF.Shape()) {
			return 0
		}
		return 1
	}
	var chunks, storedBytes float64
	err := d.HDF.Chunks(func(chunk hdf.Chunk) bool {
		chunks, storedBytes = chunks+1, storedBytes+float64(chunk.Size)
		return chunks < mostCounted
	})
	if err != nil || slices.Contains(d.Shape, 0) {
		return 1
	}
	if chunks == mostCounted {
		chunks *= max(1, float64(d.File.Info.Size)/storedBytes)
	}
	for axis, extent := range d.HDF.Shape() {
		chunks /= float64((extent-1)/storage.ChunkShape[axis] + 1)
	}
	return min(chunks, 1)
}
