package openpmd

import (
	"math"
	"slices"
	"strings"

	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/run"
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
		mesh.Spacing = append(mesh.Spacing, spacing[i]*unit[i])
		if offset != nil && position != nil {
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
	// openPMD-api writes one zero unless it is told otherwise.
	if name == "position" && len(values) > 0 && !slices.ContainsFunc(values, func(x float64) bool { return x != 0 }) {
		values = make([]float64, rank)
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

// Axes is run.Meshes.Axes.
func (k *key) Axes(part int) []run.MeshAxis { return k.part(part).axes }

// readAxes leaves unknown what the attributes of a mesh do not tell.
func (c *component) readAxes() error {
	c.axes = make([]run.MeshAxis, len(c.form.Shape))
	attributes, err := c.file.Attributes(c.record, c.path)
	if fault.IsMalformed(err) {
		return nil
	}
	if err != nil {
		return err
	}
	labels, axes := axisLabels(attributes), c.axes
	geometry, _ := attributes.Text("geometry")
	if geometry == "thetaMode" && len(axes) == len(labels)+1 {
		axes[0].Name, axes = "mode", axes[1:]
	}
	if len(labels) != len(axes) {
		return nil
	}
	unit, spacing := alongAxes(attributes, "gridUnitSI", len(axes)), alongAxes(attributes, "gridSpacing", len(axes))
	offset, position := alongAxes(attributes, "gridGlobalOffset", len(axes)), alongAxes(attributes, "position", len(axes))
	hasGrid := (geometry == "cartesian" || geometry == "thetaMode") && areLengths(attributes) &&
		unit != nil && spacing != nil && offset != nil && position != nil
	for i, label := range labels {
		switch {
		case slices.ContainsFunc(c.axes, func(earlier run.MeshAxis) bool { return earlier.Name == label }):
		case hasGrid:
			axes[i] = run.MeshAxis{Name: label, HasGrid: true, Offset: offset[i], Position: position[i], Spacing: spacing[i], Metres: unit[i]}
		default:
			axes[i].Name = label
		}
	}
	return nil
}

// axisLabels is in the order of the stored shape.
func axisLabels(attributes datafile.Attributes) (labels []string) {
	value := attributes.Value("axisLabels")
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, item := range list {
		label, ok := item.(string)
		if !ok {
			return nil
		}
		labels = append(labels, strings.TrimSpace(label))
	}
	if order, _ := attributes.Text("dataOrder"); order == "F" {
		slices.Reverse(labels)
	}
	return labels
}
