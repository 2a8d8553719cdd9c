package h5

import (
	"slices"

	"runfs/hdf"
	"runfs/internal/array"
	"runfs/internal/labelled"
)

// Stored is what is known of values that lie in datasets, for the reports on chunks.
type Stored struct {
	Rank     int // of each dataset
	Datasets []*Dataset
}

// LabelOf is what a plain dataset's attributes say of it.
func LabelOf(object *hdf.Object) (labelled.Label, error) {
	attributes, err := AttributesOf(object)
	units, _ := attributes.Text("units")
	if attributes.IsScaled() {
		units = ""
	}
	return labelled.Label{Units: units, Attributes: attributes}, err
}

// Entries is the dataset as a plain file shows it.
func (d *Dataset) Entries() labelled.Entries {
	e := labelled.Entries{
		ID: d.File.ID().WithNumber(uint64(d.HDF.Object().Address())).With(d.Path()), Title: d.Path(), Element: d.Element,
		Unbounded: d.HDF.Extendible(),
		Label:     func() (labelled.Label, error) { return LabelOf(d.HDF.Object()) },
		Info:      []func(map[string]any) error{d.addInfo},
	}
	if !d.HDF.Null() {
		e.Values = d.Select(array.Whole(d.Shape))
	}
	return e
}

var layoutNames = map[hdf.Layout]string{
	hdf.Compact: "compact", hdf.Contiguous: "contiguous", hdf.Chunked: "chunked", hdf.Virtual: "virtual",
}

func (d *Dataset) addInfo(info map[string]any) error {
	storage := d.HDF.Storage()
	files := append([]string{}, d.Files(0, d.Rows())...)
	slices.Sort(files)
	info["hdf5_path"], info["files"], info["layout"] = d.Path(), slices.Compact(files), layoutNames[storage.Layout]
	info["chunk_shape"], info["filters"] = storage.ChunkShape, append([]string{}, storage.Filters...)
	if d.HDF.Null() {
		info["dtype"], info["nbytes"] = d.Element.DType.Name(), 0
	}
	return nil
}
