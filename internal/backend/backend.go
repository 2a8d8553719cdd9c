// Package backend opens a location with the back end that it calls for: HDF5 for a file, and ADIOS2 for a folder.
package backend

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"runfs/cache"
	"runfs/hdf"
	"runfs/internal/adios"
	"runfs/internal/datafile"
	"runfs/internal/diskcache"
	"runfs/internal/fault"
	"runfs/internal/h5"
	"runfs/internal/parallel"
	"runfs/internal/store"
)

// ErrUnknown is for a file that no back end takes.
var ErrUnknown = hdf.ErrNotHDF5

var hdf5Endings = []string{".h5", ".hdf5", ".hdf", ".he5", ".nxs", ".nx5", ".cxi", ".nc", ".nc4", ".mat", ".nx", ".nxspe", ".h5oina", ".emd", ".nwb"}

// IsFileName reports whether listings take a file of that name for data.
func IsFileName(name string) bool {
	return slices.Contains(hdf5Endings, strings.ToLower(path.Ext(name)))
}

// CountsAsFile reports whether an entry is a file, or a folder that listings take for a dataset.
func CountsAsFile(entry store.Entry) bool { return !entry.IsDir || adios.IsName(entry.Name) }

// IsDataset reports whether a folder with those entries is opened as one file.
func IsDataset(folder store.Location, entries []store.Entry) bool {
	return adios.IsDataset(folder, entries)
}

// Stat describes a file, or a folder that is a dataset, so that its Version changes with its data.
func Stat(location store.Location) (store.Info, error) {
	info, err := location.Stat()
	if err == nil && info.IsDir {
		return adios.Stat(location)
	}
	return info, err
}

// Size is the bytes on disk of what Stat has described.
func Size(location store.Location, info store.Info) int64 {
	if info.IsDir {
		return adios.Size(location)
	}
	return info.Size
}

// Opener has the settings of every back end.
type Opener struct {
	hdf5  *h5.Opener
	adios *adios.Opener
}

// NewOpener takes the fields of h5.Opener.
func NewOpener(c *cache.Cache, decodes *parallel.Semaphore, index *diskcache.Cache, eager bool) *Opener {
	return &Opener{
		&h5.Opener{Cache: c, Decodes: decodes, Index: index, Eager: eager},
		&adios.Opener{Cache: c, Decodes: decodes, Index: index, Eager: eager},
	}
}

// Open reads no more than it takes to know that a file can be read.
func (o *Opener) Open(location store.Location) (datafile.Watched, error) {
	file, err := o.hdf5.Open(location)
	if err == nil {
		return file, nil
	}
	if info, statErr := Stat(location); statErr == nil && info.IsDir {
		return o.OpenSeen(location, info, nil)
	}
	return nil, nameOlder(location, err)
}

// OpenSeen is Open for what Stat or a listing has just described, and may not touch it until it is read.
// earlier, which may be nil, is the handle on a former version.
func (o *Opener) OpenSeen(location store.Location, info store.Info, earlier datafile.Watched) (file datafile.Watched, err error) {
	if info.IsDir {
		former, _ := earlier.(*adios.File)
		file, err = o.adios.Open(location, info, former)
	} else {
		file, err = o.hdf5.OpenSeen(location, info)
	}
	if err != nil {
		return nil, nameOlder(location, err)
	}
	return file, nil
}

func nameOlder(location store.Location, err error) error {
	if errors.Is(err, ErrUnknown) {
		return cmp.Or(RefuseOlder(location.Parent(), store.Entry{Name: location.Base()}), err)
	}
	return err
}

// RefuseOlder is an error for an entry of the formats in which a .bp is a file, with its subfiles in a .bp.dir.
func RefuseOlder(folder store.Location, entry store.Entry) error {
	name, hasSubfiles := strings.CutSuffix(entry.Name, ".dir")
	if entry.IsDir != hasSubfiles || !adios.IsName(name) {
		return nil
	}
	return fault.New(fault.ErrUnsupported, "%s is a file, so it is BP3 or ADIOS1; of ADIOS2's formats, only BP4 and BP5 are read", folder.Child(name))
}
