package format

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"runfs/internal/array"
	"runfs/internal/format/hdf5"
	"runfs/internal/labelled"
)

func fitsHDF5(e labelled.Entries) bool {
	dtype := e.Values.DType()
	if e.IsVariable() && e.HasArray() {
		dtype = e.Element.NarrowestType()
	}
	return hdf5.CanHold(dtype, e.Values.Shape())
}

func hdf5File(_ context.Context, e labelled.Entries) (Content, error) {
	root, err := nxData(e)
	if err != nil {
		return nil, err
	}
	return layHDF5(e.Title, root)
}

// SourceHDF5 has a group for each key, like the root of its data.h5. The root's attribute
// omitted_keys names those that are not one array that HDF5 can hold.
func SourceHDF5(ctx context.Context, title string, keys []string, entries []labelled.Entries) (Content, error) {
	root := hdf5.Group{Attributes: []hdf5.Attribute{{Name: "NX_class", Value: "NXentry"}}}
	var omitted []string
	for i, e := range entries {
		if e.Refusal != nil {
			return nil, e.Refusal
		}
		if e.Values == nil || !fitsHDF5(e) {
			omitted = append(omitted, keys[i])
			continue
		}
		e, err := e.Padded(ctx)
		if err == nil {
			e, err = e.WithPlainAxes(ctx)
		}
		if err != nil {
			return nil, err
		}
		group, err := nxData(e)
		if err != nil {
			return nil, err
		}
		root.Members = append(root.Members, hdf5.Member{Name: keys[i], Object: group})
	}
	if omitted != nil {
		root.Attributes = append(root.Attributes, hdf5.Attribute{Name: "omitted_keys", Value: omitted})
	}
	return layHDF5(title, root)
}

// nxData is a group that a NeXus viewer plots.
func nxData(e labelled.Entries) (hdf5.Group, error) {
	data, err := datasetOf(e)
	group := hdf5.Group{
		Attributes: []hdf5.Attribute{{Name: "NX_class", Value: "NXdata"}, {Name: "signal", Value: "data"}},
		Members:    []hdf5.Member{{Name: "data", Object: data}},
	}
	if e.Rows != nil {
		group.Members = append(group.Members, vectorMember("train_id", e.TrainIDs()))
	}
	all := e.AllAxes()
	names := slices.Repeat([]string{noAxis}, len(all))
	if e.Rows != nil && !e.Squeezed {
		names[0] = "train_id"
	}
	for i, axis := range all {
		if axis.InTrain != nil && !e.Squeezed {
			axis.Coordinates = e.CoordinatesOf(i - 1).Values
		}
		if axis.Coordinates != nil {
			names[i] = freeName(group, axis.Name)
			group.Members = append(group.Members, hdf5.Member{Name: names[i], Object: coordinatesOf(axis)})
		}
	}
	if slices.ContainsFunc(names, func(name string) bool { return name != noAxis }) {
		group.Attributes = append(group.Attributes, hdf5.Attribute{Name: "axes", Value: names})
	}
	for i, name := range names {
		var indices any = int64(i)
		if all[i].InTrain != nil {
			indices = hdf5.Numbers{DType: array.Int64, Shape: []int64{2}, Data: binary.LittleEndian.AppendUint64(make([]byte, 8), uint64(i))}
		}
		if name != noAxis {
			group.Attributes = append(group.Attributes, hdf5.Attribute{Name: name + "_indices", Value: indices})
		}
	}
	return group, err
}

// noAxis is NeXus's name for an axis without coordinates.
const noAxis = "."

// freeName is the nearest to an axis's name that a group can give a new member.
func freeName(group hdf5.Group, name string) string {
	name = strings.NewReplacer("/", "_", "\x00", "_").Replace(name)
	// A reader would take data_offset for a part of the values.
	for slices.Contains([]string{"", noAxis, "data_offset", "data_scaling_factor"}, name) || slices.ContainsFunc(group.Members, func(m hdf5.Member) bool { return m.Name == name }) {
		name += "_"
	}
	return name
}

func coordinatesOf(axis labelled.Axis) hdf5.Dataset {
	dataset := hdf5.Dataset{Values: axis.Coordinates}
	if axis.Units != "" {
		dataset.Attributes = []hdf5.Attribute{{Name: "units", Value: axis.Units}}
	}
	if axis.Calendar != "" {
		dataset.Attributes = append(dataset.Attributes, hdf5.Attribute{Name: "calendar", Value: axis.Calendar})
	}
	return dataset
}

func datasetOf(e labelled.Entries) (hdf5.Dataset, error) {
	c, err := encodingOf(e)
	dataset := hdf5.Dataset{Values: e.Values}
	add := func(name string, value any) {
		if value != "" {
			dataset.Attributes = append(dataset.Attributes, hdf5.Attribute{Name: name, Value: value})
		}
	}
	add("units", c.Units)
	add("marked", c.marked)
	if c.unsigned {
		add("_Unsigned", "true")
	}
	for _, a := range c.numbers {
		add(a.name, hdf5.Numbers{DType: a.dtype, Shape: a.shape(), Data: a.data})
	}
	return dataset, err
}

func vectorMember(name string, values array.Array) hdf5.Member {
	return hdf5.Member{Name: name, Object: hdf5.Dataset{Values: values}}
}

func layHDF5(title string, root hdf5.Group) (Content, error) {
	layout, err := hdf5.Lay(root)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", title, err)
	}
	parts, end := []Content{Bytes(layout.Header)}, int64(len(layout.Header))
	for _, placed := range layout.Arrays {
		values := Raw(placed.Values)
		parts, end = append(parts, Zeros(placed.Offset-end), values), placed.Offset+values.Size()
	}
	return Join(parts...), nil
}
