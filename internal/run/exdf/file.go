// Package exdf builds a run from files in European XFEL's layout.
package exdf

import (
	"context"
	"fmt"
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/h5"
	"runfs/internal/run"
)

// maxTrains is 19 days of trains. A file has a few hundred.
const maxTrains = 1 << 24

// File is a file of a run: what is known of it, and a handle that may not have been opened.
type File struct {
	*h5.File
	summary
	// leftOut is the files of its run that an overview lacks.
	leftOut []run.LostFile
}

func (f *File) note(format string, args ...any) {
	f.notes = append(f.notes, f.Location.String()+": "+fmt.Sprintf(format, args...))
}

func (f *File) required(path string) (*h5.Dataset, error) {
	d, err := f.uncached(path)
	if fault.IsAbsent(err) {
		return nil, fault.New(run.ErrOtherLayout, "%s: not an EXDF file: it has no %s", f.Location, path[1:])
	}
	return d, err
}

// uncached is for datasets that are read once.
func (f *File) uncached(path string) (*h5.Dataset, error) {
	object, err := f.Object(path)
	if err != nil {
		return nil, err
	}
	return f.DatasetOf(object)
}

func (f *File) readVersion() error {
	f.version = "0.5"
	d, err := f.uncached("/METADATA/dataFormatVersion")
	if fault.IsAbsent(err) {
		return nil
	}
	if err != nil {
		return err
	}
	versions, err := d.Strings()
	if err == nil && len(versions) == 0 {
		return f.Damaged("METADATA/dataFormatVersion is empty")
	}
	if err == nil {
		f.version = versions[0]
	}
	return err
}

func (f *File) readSourceList() error {
	if err := f.readVersion(); err != nil {
		return err
	}
	path := "/METADATA/dataSources/dataSourceId"
	if f.version == "0.5" {
		path = "/METADATA/dataSourceId"
	}
	d, err := f.required(path)
	if err != nil {
		return err
	}
	items, err := d.Strings()
	seen := map[string]bool{"": true}
	for _, item := range items {
		if seen[item] || strings.HasPrefix(item, "Karabo_TimerServer") {
			continue
		}
		seen[item] = true
		if found, ok := parseListed(item); ok {
			f.list = append(f.list, found)
		} else {
			f.note("the source list has %q, which is not the name of a source", item)
		}
	}
	return err
}

func (f *File) readTrains() error {
	const block = 1 << 16
	d, err := f.required("/INDEX/trainId")
	if err != nil {
		return err
	}
	if d.Rows() > maxTrains {
		return fault.New(fault.ErrUnsupported, "%s has %d rows, and the limit is %d", d, d.Rows(), maxTrains)
	}
	d.Anchor()
	var lastUsed int64
	for first := int64(0); first < d.Rows(); first += block {
		ids, err := d.Integers(first, min(block, d.Rows()-first))
		if err != nil {
			return err
		}
		for i, id := range ids {
			if id != 0 {
				f.trains, lastUsed = f.trains.with(id, 1), first+int64(i)+1
			}
		}
	}
	if lastUsed > int64(f.trains.len()) {
		f.note("INDEX/trainId has zeros between its IDs; as in EXtra-data, the IDs are paired with the first %d rows of the indexes", f.trains.len())
	}
	return nil
}

// perTrain reads a vector of real numbers with a row for each train, as far as it goes.
func (f *File) perTrain(d *h5.Dataset, as array.DType) ([]byte, error) {
	if d.Rows() == 0 {
		return nil, nil
	}
	if len(d.Shape) != 1 {
		return nil, f.Damaged("%s is not a vector", d.Path())
	}
	data := make([]byte, min(d.Rows(), int64(f.trains.len()))*int64(as.Size))
	return data, array.Convert(d.Select(array.Whole(d.Shape)), as).Read(context.Background(), 0, data)
}
