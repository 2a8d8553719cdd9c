// Package h5 joins package hdf to the store and to lazy arrays.
package h5

import (
	"sync"
	"sync/atomic"
	"time"

	"runfs/cache"
	"runfs/hdf"
	"runfs/internal/datafile"
	"runfs/internal/diskcache"
	"runfs/internal/fault"
	"runfs/internal/parallel"
	"runfs/internal/store"
	"runfs/internal/work"
)

// Opener opens files.
type Opener struct {
	Cache   *cache.Cache
	Decodes *parallel.Semaphore // bounds the bytes of the decodes under way; may be nil
	Index   *diskcache.Cache    // may be nil
	// Eager opens all the files behind a dataset along with it, so that Linked names
	// them before anyone is allowed to read it.
	Eager bool

	naming sync.Map // has the location of each file that has been seen to name another
}

// File is a handle on one version of an HDF5 file.
type File struct {
	datafile.Identity

	name       string  // Location, as text
	version    work.ID // of the file alone
	created    time.Time
	superblock superblock
	opener     *Opener
	linked     *linkedFiles
	growth     growth

	// reader is pinned to the version, and holds no descriptor.
	reader store.File

	opening sync.Mutex
	opened  atomic.Pointer[hdf.File]

	checkLinked func(linked *File) error // may be nil
}

// Open reads a file's superblock.
func (o *Opener) Open(location store.Location) (*File, error) {
	file, err := o.open(location, &linkedFiles{})
	if err != nil {
		return nil, err
	}
	return file.linked.adopt(file), nil
}

// OpenSeen is Open for a file that a stat or a listing has just described. If that version has
// been seen before, and had no writer, the file is not touched until it is read.
func (o *Opener) OpenSeen(location store.Location, info store.Info) (*File, error) {
	var known superblock
	if !o.recall(location, info, "superblock", &known) {
		return o.Open(location)
	}
	reader, err := store.OpenLazily(location)
	if err != nil || reader.Info().Version != info.Version {
		return o.Open(location)
	}
	f := o.newFile(location, reader, &linkedFiles{})
	f.superblock = known
	return f.linked.adopt(f), nil
}

func (o *Opener) newFile(location store.Location, reader store.File, linked *linkedFiles) *File {
	f := &File{Identity: datafile.Identity{Location: location, Info: reader.Info()}, name: location.String(), created: time.Now(), opener: o, linked: linked, reader: reader}
	f.version = versionOf(location, f.Info)
	return f
}

func (o *Opener) open(location store.Location, linked *linkedFiles) (*File, error) {
	reader, err := location.Open()
	if err != nil {
		return nil, err
	}
	f := o.newFile(location, reader, linked)
	// A SWMR writer may append before the superblock has told us that there is one.
	reader.AllowGrowth(f.verifyGrowth)
	opened, err := f.HDF()
	if err != nil {
		return nil, err
	}
	f.superblock = superblock{opened.Writer(), opened.MayHavePlainWriter(), opened.PageSize()}
	if err := f.settleGrowth(); err != nil {
		return nil, err
	}
	if f.superblock.writer == hdf.NoWriter && !o.recall(location, f.Info, "superblock", &superblock{}) {
		f.keep("superblock", &f.superblock)
	}
	return f, nil
}

// HDF reads the superblock, unless that has been done.
func (f *File) HDF() (*hdf.File, error) {
	if opened := f.opened.Load(); opened != nil {
		return opened, nil
	}
	f.opening.Lock()
	defer f.opening.Unlock()
	if opened := f.opened.Load(); opened != nil {
		return opened, nil
	}
	opened, err := hdf.Open(f.reader, f.Info.Size, hdf.Options{Name: f.name, Cache: f.opener.Cache, Decodes: f.opener.Decodes, Resolver: resolver{f}})
	if err != nil {
		return nil, err
	}
	if size := opened.PageSize(); size > 0 {
		f.reader.SetPageSize(size)
	}
	f.linked.register(opened, f)
	f.opened.Store(opened)
	return opened, nil
}

// ID stands for all that can be read through the file, as a key for plain data in the cache.
// That is the file's version, unless it grows or names other files, which may change without it.
// What holds on to the handle must be kept under the handle.
func (f *File) ID() work.ID {
	if _, naming := f.opener.naming.Load(f.name); naming || f.Live() {
		return f.version.WithNumber(uint64(f.created.UnixNano()))
	}
	return f.version
}

// Size is datafile.File's.
func (f *File) Size() int64 { return f.Info.Size }

// Cache is where what is read from the file is kept.
func (f *File) Cache() *cache.Cache { return f.opener.Cache }

// Eager is Opener.Eager.
func (f *File) Eager() bool { return f.opener.Eager }

// PageSize is 0 unless the file has the paged file space strategy.
func (f *File) PageSize() int64 { return f.superblock.pageSize }

// Root opens the root group.
func (f *File) Root() (*hdf.Object, error) {
	opened, err := f.HDF()
	if err != nil {
		return nil, err
	}
	return opened.Root()
}

// Object opens what is at an absolute path.
func (f *File) Object(path string) (*hdf.Object, error) {
	root, err := f.Root()
	if err != nil {
		return nil, err
	}
	return root.Open(path)
}

// Has reports whether there is an object at that path.
func (f *File) Has(path string) (bool, error) {
	_, err := f.Object(path)
	if fault.IsAbsent(err) {
		return false, nil
	}
	return err == nil, err
}
