package h5

import (
	"time"

	"runfs/cache"
	"runfs/hdf"
	"runfs/internal/diskcache"
	"runfs/internal/store"
	"runfs/internal/work"
)

// superblock is what can be asked of a file without reading it.
type superblock struct {
	writer    hdf.Writer
	mayBeHeld bool
	pageSize  int64
}

// Code is diskcache.Record's.
func (s *superblock) Code(c *diskcache.Coder) {
	diskcache.Number(c, &s.writer)
	c.Bool(&s.mayBeHeld)
	diskcache.Number(c, &s.pageSize)
}

type recordKey struct {
	version work.ID
	kind    string
}

func versionOf(location store.Location, info store.Info) work.ID {
	return work.ID{}.With(location.String()).WithNumber(info.Version)
}

func diskKey(location store.Location, kind string) diskcache.Key {
	return diskcache.Key{Folder: location.Parent().String(), File: location.Base(), Kind: kind}
}

// recall fills r with a fact about a version of a file, from memory or from disk.
func (o *Opener) recall(location store.Location, info store.Info, kind string, r diskcache.Record) bool {
	if data, ok := cache.Peek[recordKey, []byte](o.Cache, cache.Metadata, recordKey{versionOf(location, info), kind}); ok {
		return diskcache.Decode(data, r)
	}
	return o.Index.Get(diskKey(location, kind), info.Version, r)
}

// keep is for facts that follow from the file's version alone.
func (f *File) keep(kind string, r diskcache.Record) {
	data := diskcache.Encode(r)
	cache.Put(f.Cache(), cache.Metadata, recordKey{f.version, kind}, data, int64(cap(data)))
	if time.Since(f.Info.ModTime).Abs() > diskcache.Settled {
		f.opener.Index.Put(diskKey(f.Location, kind), f.Info.Version, r)
	}
}

// Remember returns plain data about a file, and reads the file for it only if that version has not
// been seen, by this process or an earlier one. What is read of a growing file, or of one that
// names others, is not kept. Nor is a result that comes with an error.
func Remember[T any, R interface {
	*T
	diskcache.Record
}](f *File, kind string, read func() (T, error)) (T, error) {
	var known T
	if f.ID() == f.version && f.opener.recall(f.Location, f.Info, kind, R(&known)) {
		return known, nil
	}
	value, err := read()
	if err == nil && f.ID() == f.version {
		f.keep(kind, R(&value))
	}
	return value, err
}
