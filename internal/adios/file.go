// Package adios joins package bp to the store and to lazy arrays.
package adios

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"runfs/bp"
	"runfs/cache"
	"runfs/internal/datafile"
	"runfs/internal/diskcache"
	"runfs/internal/fault"
	"runfs/internal/parallel"
	"runfs/internal/store"
	"runfs/internal/work"
)

// IsName reports whether a name ends as that of a dataset does.
func IsName(name string) bool {
	return slices.Contains([]string{".bp", ".bp4", ".bp5"}, strings.ToLower(path.Ext(name)))
}

// IsDataset reports whether a folder with those entries is one, or what is left of one.
func IsDataset(folder store.Location, entries []store.Entry) bool {
	return slices.ContainsFunc(entries, func(e store.Entry) bool {
		return !e.IsDir && (e.Name == bp.IndexFile || IsName(folder.Base()) && (e.Name == bp.MetadataFile || e.Name == bp.Subfile(0)))
	})
}

// Stat describes a dataset by its folder and its metadata, to which a writer adds with each step.
// It leaves out the subfiles, of which there may be thousands.
func Stat(folder store.Location) (store.Info, error) {
	info := store.Info{IsDir: true}
	if _, isLocal := folder.LocalPath(); isLocal {
		own, err := folder.Stat()
		if err != nil {
			return info, err
		}
		info.Version, info.ModTime = own.Version, own.ModTime
	}
	var written time.Time
	for _, name := range []string{bp.IndexFile, bp.MetadataFile, bp.FormatsFile} {
		part, err := folder.Child(name).Stat()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return info, err
		}
		// Each version is a hash already.
		info.Version, info.Size = 31*info.Version+part.Version, info.Size+part.Size
		if part.ModTime.After(written) {
			written = part.ModTime
		}
	}
	if !written.IsZero() {
		info.ModTime = written
	}
	return info, nil
}

// Size adds up the files of a dataset, as far as they can be seen.
func Size(folder store.Location) (size int64) {
	entries, _ := folder.List()
	for _, entry := range entries {
		if entry.Info != nil {
			size += entry.Info.Size
		} else if info, err := folder.Child(entry.Name).Stat(); err == nil && !info.IsDir {
			size += info.Size
		}
	}
	return size
}

// Opener opens datasets.
type Opener struct {
	Cache   *cache.Cache
	Decodes *parallel.Semaphore // may be nil
	Index   *diskcache.Cache    // may be nil
	// Eager opens every subfile with its dataset, so that Linked names them before anyone is allowed to read.
	Eager bool
}

// File is a handle on the steps that a dataset had when it was opened. They stay readable while it grows.
type File struct {
	datafile.Identity
	opener *Opener
	id     work.ID
	active bool
	parts  parts
	size   func() int64

	opening sync.Mutex
	opened  *bp.Dataset

	outlining sync.Mutex
	outline   *Outline
	earlier   *File // until the outline is made
}

// Open reads the index of a dataset that Stat has just described, unless the index cache has its outline.
// earlier, which may be nil, is the handle on a former version, whose steps need not be read again.
func (o *Opener) Open(location store.Location, info store.Info, earlier *File) (*File, error) {
	f := &File{Identity: datafile.Identity{Location: location, Info: info}, opener: o, earlier: earlier}
	// A subfile can change without the version, so nothing that was read through another handle counts.
	f.id = work.ID{}.With(location.String()).WithNumber(info.Version).WithNumber(uint64(time.Now().UnixNano()))
	f.parts.folder, f.size = location, sync.OnceValue(func() int64 { return Size(location) })
	if f.outline = f.recall(); f.outline != nil && !o.Eager {
		f.earlier = nil
		return f, nil
	}
	d, err := f.dataset(context.Background())
	if err != nil {
		return nil, err
	}
	f.active = d.Active
	if o.Eager {
		err = f.parts.openAll()
	}
	return f, err
}

func (f *File) dataset(ctx context.Context) (*bp.Dataset, error) {
	f.opening.Lock()
	defer f.opening.Unlock()
	if f.opened != nil {
		return f.opened, nil
	}
	options := bp.Options{Name: f.Location.String(), Cache: f.opener.Cache, Decodes: f.opener.Decodes}
	d, err := bp.Open(ctx, f.parts.open, options)
	if err == nil {
		err = f.parts.watch(d.Engine)
	}
	// An outline from the index cache is of one version only.
	if err == nil && f.outline != nil {
		var now store.Info
		if now, err = Stat(f.Location); err == nil && now.Version != f.Info.Version {
			err = fault.New(fault.ErrChanged, "%s was modified since it was opened", f.Location)
		}
	}
	if err == nil {
		f.opened = d
	}
	return f.opened, err
}

// ID is datafile.File's.
func (f *File) ID() work.ID { return f.id }

// Size is datafile.File's.
func (f *File) Size() int64 { return f.size() }

// Cache is datafile.File's.
func (f *File) Cache() *cache.Cache { return f.opener.Cache }

// Eager is false, since nothing lies behind a variable that is not opened with its dataset.
func (f *File) Eager() bool { return false }

// Live reports whether a writer had the dataset open, or had died with it open.
func (f *File) Live() bool { return f.active }

// Held is nil, because a dataset can always be read beside its writer.
func (f *File) Held() error { return nil }

// MayBeHeld is nil too.
func (f *File) MayBeHeld() error { return nil }

// Own is the use of the folder.
func (f *File) Own() datafile.Use { return datafile.Use{Location: f.Location} }

// Linked lists the files of the folder that have been opened.
func (f *File) Linked() []datafile.Use { return f.parts.uses() }

// ChangedLinks is datafile.Watched's, for the subfiles. Those of a live dataset may grow.
func (f *File) ChangedLinks() []uint64 { return f.parts.changed(f.active) }

// Weight is datafile.Watched's.
func (f *File) Weight() int64 {
	f.outlining.Lock()
	defer f.outlining.Unlock()
	if f.outline == nil {
		return 0
	}
	return f.outline.weight
}
