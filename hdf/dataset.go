package hdf

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"runfs/cache"
	"runfs/hdf/internal/format"
	"runfs/hdf/internal/saturate"
	"runfs/hdf/internal/storage"
	"runfs/internal/stride"
)

// Dataset has the extent that it had when it was made, however the file grows.
type Dataset struct {
	object *Object
	*description
	extent  []int64  // Shape, but with one axis if that has none
	virtual *virtual // nil in other layouts
	*opened
}

// opened keeps the other files that a dataset has led to, so that two reads never see two versions of one.
type opened struct {
	sources  sync.Map // Source to *Dataset
	rawFiles sync.Map // name to rawFile
}

// WithContext returns the dataset with methods that give up when ctx ends. If the file's reader
// has a method ReadAtContext(ctx, p, offset), they call that in place of ReadAt.
func (d *Dataset) WithContext(ctx context.Context) *Dataset {
	bound, described := *d, *d.description
	bound.description, described.stored.Source = &described, d.stored.Source.WithContext(ctx)
	return &bound
}

// description is what a dataset's header says. It is shared through the cache.
type description struct {
	stored   storage.Dataset
	codec    *codec
	fill     []byte // decoded; nil for zeros, or a variable type
	variable bool
}

type descriptionKey struct {
	id   uint64
	addr int64
}

// Dataset succeeds whatever the filters are, and when other files are missing.
func (o *Object) Dataset() (*Dataset, error) { return o.dataset(newNesting(0)) }

func (o *Object) dataset(n nesting) (*Dataset, error) {
	if o.kind != KindDataset {
		return nil, o.failure(fmt.Errorf("%w: it is not a dataset", ErrNotFound))
	}
	s := o.file.source
	described, err := cache.Load(s.Cache, cache.Metadata, descriptionKey{s.ID, o.addr}, o.describe)
	if err != nil {
		return nil, o.failure(err)
	}
	d := &Dataset{object: o, description: described, extent: described.stored.Extent, opened: &opened{}}
	if d.stored.Layout.Class == format.VirtualLayout {
		if d.virtual, err = d.planVirtual(n); err != nil {
			return nil, o.failure(err)
		}
		d.extent = d.virtual.extent
	}
	return d, nil
}

func (o *Object) describe() (*description, int64, error) {
	header, err := o.header()
	if err != nil {
		return nil, 0, err
	}
	s := o.file.source
	stored, err := s.Dataset(header)
	if err != nil {
		return nil, 0, s.At("object header", o.addr, err)
	}
	d := &description{stored: storage.Dataset{Dataset: stored, Source: s.Snapshot(), Decodes: o.file.decodes, Addr: o.addr}}
	if d.codec, err = newCodec(stored.Type); err != nil {
		return nil, 0, err
	}
	if d.stored.Extent, err = extentOf(stored.Space); err != nil {
		return nil, 0, err
	}
	if d.variable = d.codec.Variable(); stored.Fill != nil && !d.variable {
		d.fill = make([]byte, d.codec.Size)
		err = d.codec.decodeAll(nil, d.fill, stored.Fill)
	}
	return d, stored.Cost + int64(len(d.fill)), err
}

// extentOf gives a dataspace at least one axis, and checks that no count of its elements can overflow.
func extentOf(space format.Dataspace) ([]int64, error) {
	if len(space.Shape) == 0 {
		return []int64{space.Len()}, nil
	}
	size := int64(1)
	for _, n := range space.Shape {
		size = saturate.Mul(size, max(n, 1))
	}
	if size == saturate.Max {
		return nil, format.Unsupported("an extent of %v, whose elements cannot be counted in 63 bits", space.Shape)
	}
	return space.Shape, nil
}

// Object is the dataset's handle.
func (d *Dataset) Object() *Object { return d.object }

// Type describes the elements that reads return.
func (d *Dataset) Type() *Type { return d.codec.Type }

// Shape is empty for a scalar. The count of elements fits an int64. That of their bytes
// may not, since a sparse dataset can declare any extent.
func (d *Dataset) Shape() []int64 {
	rank := len(d.stored.Space.Shape)
	return append([]int64{}, d.extent[:rank]...)
}

// Null reports whether the dataset has a null dataspace: no axes, and no element.
func (d *Dataset) Null() bool { return d.stored.Space.Null }

// Fill is one element as unallocated storage reads; nil for a Variable type.
func (d *Dataset) Fill() []byte {
	if d.variable {
		return nil
	}
	element := make([]byte, d.codec.Size)
	stride.Fill(element, d.fill)
	return element
}

type rawFile struct {
	io.ReaderAt
	size int64
}

func (d *Dataset) openRaw(name string) (io.ReaderAt, int64, error) {
	kept, ok := d.rawFiles.Load(name)
	if !ok {
		r, size, err := d.object.file.resolver.OpenRaw(name)
		if err != nil {
			return nil, 0, missingAsDamage(err)
		}
		kept, _ = d.rawFiles.LoadOrStore(name, rawFile{r, size})
	}
	file, _ := kept.(rawFile)
	return file.ReaderAt, file.size, nil
}

// errMissing is damage that consists in the absence of a file or dataset.
var errMissing = fmt.Errorf("%w: it is missing", ErrDamaged)

// missingAsDamage keeps the absence of what holds a dataset's data from passing for that of the dataset.
func missingAsDamage(err error) error {
	if errors.Is(err, ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w (%s)", errMissing, err.Error())
	}
	return err
}

// isFaultOfFile tells an error in a file's bytes from a failure to get them.
func isFaultOfFile(err error) bool {
	return errors.Is(err, ErrDamaged) || errors.Is(err, ErrUnsupported)
}
