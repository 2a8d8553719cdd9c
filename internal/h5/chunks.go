package h5

import (
	"slices"

	"runfs/hdf"
	"runfs/internal/array"
)

// Chunks is array.Chunked.Chunks.
func (s *selection) Chunks() array.Chunks {
	d := s.dataset
	storage, size := d.HDF.Storage(), int64(max(1, s.DType().Size))
	if storage.Layout == hdf.Virtual {
		return array.EntryChunks(s.DType(), d.Shape).In(s.region)
	}
	shape := slices.Clone(d.Shape)
	copy(shape, storage.ChunkShape)
	if len(storage.Filters) == 0 {
		array.Shrink(shape, array.PlainRunBytes/size)
	}
	chunks := array.Chunks{Shape: shape, Bytes: max(1, array.Count(shape)) * size}.In(s.region)
	chunks.Cuts = s.cuts()
	return chunks
}
