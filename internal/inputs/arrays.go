package inputs

import (
	"context"
	"fmt"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/h5"
	"runfs/internal/work"
)

// maxKeptBytes is the most that is cached of one array, as float64.
const maxKeptBytes = 64 << 20

// ID stands for this version of the file.
func (file File) ID() work.ID {
	return work.ID{}.With(file.Location.String()).WithNumber(file.Info.Version)
}

type hdf5Key work.ID

// HDF5 opens the file as one that leads to no other.
func (file File) HDF5() (*h5.File, error) {
	return cache.Load(file.folders.Cache, cache.Metadata, hdf5Key(file.ID()), func() (*h5.File, int64, error) {
		reader, err := file.open()
		if err != nil {
			return nil, 0, err
		}
		opened, err := (&h5.Opener{Cache: file.folders.Cache, Decodes: file.folders.Decodes}).OpenAlone(file.Location, reader)
		return opened, 4096, err
	})
}

// Kept is the file's array of float64, for use with every entry of a key. What is read of it stays
// in the cache, if all of it would fit well.
func (file File) Kept(a array.Array) array.Array {
	if array.ByteLen(a) > min(maxKeptBytes, file.folders.Cache.Room()/3) {
		return a
	}
	return &kept{a, file.folders.Cache, keptKey(file.ID())}
}

type keptKey work.ID

type kept struct {
	array.Array
	cache *cache.Cache
	key   keptKey
}

func (k *kept) Slice(region array.Region) array.Array {
	return &kept{array.Slice(k.Array, region), k.cache, keptKey(work.ID(k.key).With(fmt.Sprint(region)))}
}

func (k *kept) Read(ctx context.Context, first int64, dst []byte) error {
	if len(dst) == 0 {
		return nil
	}
	data, err := cache.LoadContext(ctx, k.cache, cache.Bulk, k.key, func() ([]byte, int64, error) {
		data := make([]byte, array.ByteLen(k.Array))
		return data, int64(len(data)), k.Array.Read(ctx, 0, data)
	})
	if err != nil { // which may lie in a part that nobody asked for
		return k.Array.Read(ctx, first, dst)
	}
	copy(dst, data[8*first:])
	return nil
}
