package h5

import (
	"errors"
	"io/fs"

	"runfs/hdf"
	"runfs/internal/fault"
)

// MissingSource is an error about the first source of a virtual dataset that cannot be opened, or lacks what is mapped.
func (d *Dataset) MissingSource() error {
	if d.HDF.Storage().Layout != hdf.Virtual {
		return nil
	}
	sources, err := d.HDF.Sources(0, d.Rows())
	if err != nil {
		return err
	}
	for _, source := range sources {
		if _, err := d.File.mapped(source); err != nil {
			return d.File.Damaged("%s maps a dataset that cannot be opened: %w", d.Path(), err)
		}
	}
	return d.HDF.CheckSources()
}

func (f *File) mapped(source hdf.Source) (*hdf.Object, error) {
	file, err := f.OpenLinked(source.File)
	if err != nil {
		return nil, err
	}
	return file.Object(source.Path)
}

// Source opens one of the datasets behind a virtual one.
func (d *Dataset) Source(source hdf.Source) (*Dataset, error) {
	object, err := d.File.mapped(source)
	if errors.Is(err, fs.ErrNotExist) {
		err = fault.Unreadable(err)
	}
	if err != nil {
		return nil, err
	}
	return d.File.DatasetOf(object)
}
