package h5

import (
	"maps"
	"slices"

	"runfs/hdf"
	"runfs/internal/labelled"
)

// packingNames is netCDF's attributes that are about the stored numbers.
var packingNames = []string{"scale_factor", "add_offset", "_Unsigned", "_FillValue", "missing_value", "valid_range", "valid_min", "valid_max"}

// IsScaled reports whether the values may not be in the units that the attributes give.
func (a Attributes) IsScaled() bool { return a.MayHave("scale_factor") || a.MayHave("add_offset") }

// Unpacked is the label of values whose packing has been undone.
func (a Attributes) Unpacked() labelled.Label {
	rest := maps.Clone(a)
	maps.DeleteFunc(rest, func(name string, _ hdf.Attribute) bool { return slices.Contains(packingNames, name) })
	units, _ := a.Text("units")
	return labelled.Label{Units: units, Attributes: rest}
}
