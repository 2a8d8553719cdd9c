package h5

import (
	"cmp"
	"strings"

	"runfs/hdf"
	"runfs/internal/datafile"
	"runfs/internal/fault"
)

// Hierarchy is datafile.Hierarchical's.
func (f *File) Hierarchy() datafile.Hierarchy { return hierarchy{f} }

type hierarchy struct{ file *File }

// Children is an error for a group that is not there, if a link says that it should be.
func (h hierarchy) Children(path string) ([]string, error) {
	group, err := h.file.Object(path)
	switch {
	case fault.IsAbsent(err) && h.isLinked(path):
		return nil, h.file.Damaged("the link %s leads nowhere (%w)", path, err)
	case fault.IsAbsent(err):
		return nil, nil
	case err != nil:
		return nil, err
	case group.Kind() != hdf.KindGroup:
		return nil, h.file.Damaged("%s is not a group", path)
	}
	links, err := group.Links()
	names := make([]string, len(links))
	for i, link := range links {
		names[i] = link.Name
	}
	return names, err
}

func (h hierarchy) isLinked(path string) bool {
	cut := strings.LastIndexByte(path, '/')
	parent, err := h.file.Object(cmp.Or(path[:cut], "/"))
	if err == nil {
		_, err = parent.Link(path[cut+1:])
	}
	return err == nil
}

func (h hierarchy) IsDataset(path string) (bool, error) {
	object, err := h.file.Object(path)
	return err == nil && object.Kind() == hdf.KindDataset, err
}

func (h hierarchy) Dataset(path string) (datafile.Dataset, error) {
	d, err := h.file.Dataset(path)
	if err != nil {
		return nil, err
	}
	d.Remember()
	return d, nil
}

func (h hierarchy) Attributes(paths ...string) (datafile.Attributes, error) {
	return h.file.Attributes(paths...)
}

// Form is datafile.Dataset's.
func (d *Dataset) Form() datafile.Form {
	return datafile.Form{Element: d.Element.general(), Shape: d.Shape, Rank: len(d.HDF.Shape()), Null: d.HDF.Null()}
}

func (e Element) general() datafile.Element { return datafile.Element{DType: e.DType, Stored: e} }

// General is the same datasets, in the form that any format has.
func (s Stored) General() datafile.Stored {
	general := datafile.Stored{Rank: s.Rank}
	for _, d := range s.Datasets {
		general.Datasets = append(general.Datasets, d)
	}
	return general
}
