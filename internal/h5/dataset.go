package h5

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"runfs/cache"
	"runfs/hdf"
	"runfs/internal/array"
	"runfs/internal/buffer"
	"runfs/internal/fault"
)

// Dataset is a dataset as NumPy sees it.
type Dataset struct {
	File    *File
	HDF     *hdf.Dataset
	Element Element
	Shape   []int64 // the dataspace's axes, then those of an array type

	fingerprint *fingerprint
}

type datasetKey struct {
	file *File
	path string
}

// Dataset opens the dataset at an absolute path.
func (f *File) Dataset(path string) (*Dataset, error) {
	return cache.Load(f.Cache(), cache.Metadata, datasetKey{f, path}, func() (*Dataset, int64, error) {
		object, err := f.Object(path)
		if err != nil {
			return nil, 0, err
		}
		d, err := f.DatasetOf(object)
		if err != nil {
			return nil, 0, err
		}
		return d, d.Weight(), nil
	})
}

// DatasetOf opens an object that was reached from f.
func (f *File) DatasetOf(object *hdf.Object) (*Dataset, error) {
	if object.Kind() != hdf.KindDataset {
		return nil, f.Damaged("%s is not a dataset", object.Path())
	}
	opened, err := object.Dataset()
	if err != nil {
		return nil, err
	}
	element, axes := elementOf(opened.Type())
	d := &Dataset{File: f.Holder(object), HDF: opened, Element: element, Shape: slices.Concat(opened.Shape(), axes)}
	if d.File.Live() && d.CheckSize() == nil {
		d.fingerprint = newFingerprint(opened)
	}
	if f.Eager() {
		d.Files(0, d.Rows())
	}
	return d, nil
}

// CheckSize refuses a dataset of which only regions can be read, because its bytes cannot be counted.
func (d *Dataset) CheckSize() error {
	if err := array.CheckSize(d.Element.DType, d.Shape); err != nil {
		return fmt.Errorf("%s: %w", d, err)
	}
	return nil
}

// Weight estimates the memory that the dataset holds.
func (d *Dataset) Weight() int64 {
	weight := int64(1024 + 128*len(d.Element.Type.Members) + len(d.HDF.Fill()))
	switch storage := d.HDF.Storage(); storage.Layout {
	case hdf.Compact:
		return weight + storage.Size
	case hdf.Virtual:
		return weight + 16<<10
	default:
		return weight
	}
}

// Path is the dataset's path in its file.
func (d *Dataset) Path() string { return d.HDF.Object().Path() }

func (d *Dataset) String() string { return d.File.Location.String() + ": " + d.Path() }

// Rows is the length of the dataspace's first axis, or 1 for a scalar.
func (d *Dataset) Rows() int64 {
	switch {
	case d.HDF.Null():
		return 0
	case len(d.HDF.Shape()) == 0:
		return 1
	}
	return d.HDF.Shape()[0]
}

// Integers reads count rows of a vector of integers. A negative one is an error. It is for
// indexes, which are small and shared by all readers, so it takes no context.
func (d *Dataset) Integers(first, count int64) ([]uint64, error) {
	kind := d.Element.DType.Kind
	if len(d.Shape) != 1 || kind != array.Int && kind != array.Uint && kind != array.Bool {
		return nil, d.File.Damaged("%s is not a vector of integers", d.Path())
	}
	if first+count > d.Rows() {
		return nil, d.File.Damaged("%s has %d rows, but %d are needed", d.Path(), d.Rows(), first+count)
	}
	scratch := buffer.Get(8 * count)
	defer scratch.Release()
	data := scratch.Bytes
	if err := array.Convert(d.Select(array.Whole(d.Shape)), array.Uint64).Read(context.Background(), first, data); err != nil {
		if errors.Is(err, fault.ErrRange) {
			err = d.File.Damaged("%s has a negative value", d.Path())
		}
		return nil, err
	}
	values := make([]uint64, count)
	for i := range values {
		values[i] = binary.LittleEndian.Uint64(data[8*i:])
	}
	return values, nil
}

// maxVirtualDepth ends a cycle of virtual datasets, which reading reports.
const maxVirtualDepth = 16

// Files names the files that hold rows lo up to hi, with virtual datasets resolved as far
// as they can be. A file that cannot be opened is named as it is stored.
func (d *Dataset) Files(lo, hi int64) []string {
	return d.files(lo, hi, map[*File]map[string]bool{}, 0)
}

func (d *Dataset) files(lo, hi int64, seen map[*File]map[string]bool, depth int) []string {
	var found []string
	for _, name := range d.HDF.RawFiles() {
		if t := d.File.followRaw(name); t.location != nil {
			name = t.location.String()
		}
		found = append(found, name)
	}
	if d.HDF.Storage().Layout != hdf.Virtual || depth > maxVirtualDepth {
		if found == nil {
			found = []string{d.File.Location.String()}
		}
		return found
	}
	sources, _ := d.HDF.Sources(lo, hi) // what is wrong here is reported by reads
	for _, source := range sources {
		file, err := d.File.OpenLinked(source.File)
		if err != nil {
			found = append(found, source.File)
			continue
		}
		if seen[file] == nil {
			seen[file] = map[string]bool{}
		}
		if !seen[file][source.Path] {
			seen[file][source.Path] = true
			found = append(found, file.filesBehind(source.Path, seen, depth+1)...)
		}
	}
	return found
}

// filesBehind does not go through Dataset, which in a cycle would wait for itself.
func (f *File) filesBehind(path string, seen map[*File]map[string]bool, depth int) []string {
	object, err := f.Object(path)
	if err == nil && object.Kind() == hdf.KindDataset {
		if opened, err := object.Dataset(); err == nil {
			d := &Dataset{File: f.Holder(object), HDF: opened}
			return d.files(0, d.Rows(), seen, depth)
		}
	}
	return []string{f.Location.String()}
}
