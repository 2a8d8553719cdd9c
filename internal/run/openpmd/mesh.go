package openpmd

import (
	"math"
	"slices"

	"runfs/internal/datafile"
	"runfs/internal/labelled"
)

// Mesh is where a component's values lie. It is nil for particles, for a mesh that is not
// Cartesian, and where the attributes do not tell.
func (k *key) Mesh(part int) (*labelled.Mesh, error) {
	c := k.part(part)
	attributes, err := c.file.Attributes(c.record, c.path)
	if err != nil {
		return nil, err
	}
	if geometry, _ := attributes.Text("geometry"); geometry != "cartesian" {
		return nil, nil
	}
	rank := len(c.form.Shape)
	unit, spacing := alongAxes(attributes, "gridUnitSI", rank), alongAxes(attributes, "gridSpacing", rank)
	offset, position := alongAxes(attributes, "gridGlobalOffset", rank), alongAxes(attributes, "position", rank)
	// openPMD 2 allows axes that are not lengths.
	if unit == nil || spacing == nil || !areLengths(attributes) {
		return nil, nil
	}
	mesh := &labelled.Mesh{}
	for i := range rank {
		if mesh.Spacing = append(mesh.Spacing, spacing[i]*unit[i]); offset != nil && position != nil {
			mesh.Origin = append(mesh.Origin, (offset[i]+position[i]*spacing[i])*unit[i])
		}
	}
	return mesh, nil
}

// alongAxes is a finite number for each axis, in the order of the stored shape, or nil.
func alongAxes(attributes datafile.Attributes, name string, rank int) []float64 {
	values, _ := attributes.Numbers(name)
	if name == "gridUnitSI" && len(values) == 1 {
		values = slices.Repeat(values, rank)
	}
	if len(values) != rank || slices.ContainsFunc(values, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
		return nil
	}
	if order, _ := attributes.Text("dataOrder"); order == "F" {
		slices.Reverse(values)
	}
	return values
}

func areLengths(attributes datafile.Attributes) bool {
	powers, _ := attributes.Numbers("gridUnitDimension")
	for axis := range slices.Chunk(powers, 7) {
		if units(axis) != "m" {
			return false
		}
	}
	return true
}
