// Package hdf reads HDF5 files. Everything in it is safe for concurrent use.
// Slices and types that it returns may be shared, and must not be changed.
package hdf

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"runfs/cache"
	"runfs/hdf/internal/format"
	"runfs/hdf/internal/storage"
	"runfs/internal/parallel"
)

// Every error names the file and, where known, the object and byte offset. It wraps
// one of these, or else the error of the io.ReaderAt or Resolver that failed.
var (
	// ErrNotHDF5 is for a file with no superblock.
	ErrNotHDF5 = format.ErrNotHDF5
	// ErrDamaged also covers a truncated file, and a virtual source or raw file that is
	// missing. Those do not also match ErrNotFound or fs.ErrNotExist.
	ErrDamaged = format.ErrDamaged
	// ErrUnsupported is for what is valid but not read, or beyond a limit.
	ErrUnsupported = format.ErrUnsupported
	// ErrNotFound is for a name that a group lacks, or a link that leads nowhere.
	ErrNotFound = errors.New("no such object")
)

const privateCacheBytes, privateDecodeBytes = 32 << 20, 24 << 20

// Options may be left zero.
type Options struct {
	Name     string              // for errors
	Cache    *cache.Cache        // holds all that is kept of the file; a small private one if nil
	Decodes  *parallel.Semaphore // bounds the bytes of the decodes under way; a private one if nil
	Resolver Resolver            // without one, no other file is opened
}

// Resolver opens the files that a file names. It gets names as stored, decides where to
// look and what is allowed, and returns the same *File for the same file. An absent file
// is an error that matches fs.ErrNotExist.
type Resolver interface {
	OpenFile(name string) (*File, error)
	OpenRaw(name string) (r io.ReaderAt, size int64, err error)
}

// SourceResolver is a Resolver that has its own search for the sources of virtual datasets.
// Its OpenFile is left with external links and references.
type SourceResolver interface {
	Resolver
	OpenSource(name string) (*File, error)
}

func (f *File) openSource(name string) (*File, error) {
	if sources, ok := f.resolver.(SourceResolver); ok {
		return sources.OpenSource(name)
	}
	return f.resolver.OpenFile(name)
}

type noResolver struct{}

var errNoResolver = format.Unsupported("other files are not opened")

func (noResolver) OpenFile(string) (*File, error)             { return nil, errNoResolver }
func (noResolver) OpenRaw(string) (io.ReaderAt, int64, error) { return nil, 0, errNoResolver }

// File is an open file. It has no Close: it owns nothing but entries in the cache.
type File struct {
	name     string
	source   *format.Source
	decodes  *parallel.Semaphore
	resolver Resolver
}

// Open reads the superblock. A file that a SWMR writer holds may grow beyond size.
func Open(r io.ReaderAt, size int64, opts Options) (*File, error) {
	f := &File{name: cmp.Or(opts.Name, "HDF5 file"), decodes: opts.Decodes, resolver: opts.Resolver}
	if f.decodes == nil {
		f.decodes = parallel.NewSemaphore(privateDecodeBytes)
	}
	if f.resolver == nil {
		f.resolver = noResolver{}
	}
	if opts.Cache == nil {
		opts.Cache = cache.New(privateCacheBytes)
	}
	var err error
	if f.source, err = format.Open(r, size, opts.Cache); err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return f, nil
}

// Name is the name that the file was opened with.
func (f *File) Name() string { return f.name }

// PageSize is 0 unless the file has the paged file space strategy.
func (f *File) PageSize() int64 { return f.source.PageSize }

// Writer is what a version 3 superblock says of a writer that has the file open.
type Writer int

// The kinds of writer.
const (
	NoWriter Writer = iota
	PlainWriter
	SWMRWriter
)

// Writer tells whether a writer had the file open when it was opened.
func (f *File) Writer() Writer {
	switch {
	case f.source.SWMR:
		return SWMRWriter
	case f.source.Writing:
		return PlainWriter
	}
	return NoWriter
}

// MayHavePlainWriter is Writer() == PlainWriter, but also believes the flags of older superblocks.
// Writers set those too, but libhdf5 ignores them, because some versions left them set.
func (f *File) MayHavePlainWriter() bool { return f.source.MayWrite }

// Root returns the root group.
func (f *File) Root() (*Object, error) {
	root, err := f.object(f.source.Root, "/")
	if err == nil && root.kind != KindGroup {
		return nil, root.failure(format.Damaged("the root is not a group"))
	}
	return root, err
}

// ChunksDecoded counts the chunks that this process has run through filters, or read from
// storage if unfiltered (once for each read that touches one).
func ChunksDecoded() int64 { return storage.ChunksDecoded.Load() }
