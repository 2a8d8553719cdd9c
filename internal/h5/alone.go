package h5

import (
	"runfs/hdf"
	"runfs/internal/store"
)

// OpenAlone is a handle on an open file, through which no other file is read.
func (o *Opener) OpenAlone(location store.Location, reader store.File) (*File, error) {
	f := o.newFile(location, reader, &linkedFiles{})
	opened, err := hdf.Open(reader, f.Info.Size, hdf.Options{Name: f.name, Cache: o.Cache, Decodes: o.Decodes})
	if err != nil {
		return nil, err
	}
	f.opened.Store(opened)
	f.linked.register(opened, f)
	return f.linked.adopt(f), nil
}
