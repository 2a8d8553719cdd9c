package format

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/array"
	"runfs/internal/labelled"
)

// ZarrCoordinate is a variable that labels the data.
type ZarrCoordinate struct {
	Name            string      // may be empty for an axis
	Values          array.Array // nil for an axis with only a name. That of an axis may have a row for each entry
	Units, Calendar string
}

// zarrCoordinates is the axes of an entry or a dataset, and what has a value for each entry. The axes are plain.
func zarrCoordinates(e labelled.Entries) (axes, ofEntries []ZarrCoordinate) {
	for i, axis := range e.NamedAxes() {
		axes = append(axes, ZarrCoordinate{axis.Name, e.CoordinatesOf(i).Values, axis.Units, axis.Calendar})
	}
	ofEntries = []ZarrCoordinate{
		{Name: "pulseId", Values: e.Vector(labelled.PulseIDs)},
		{Name: "cellId", Values: e.Vector(labelled.CellIDs)},
		{Name: "time", Values: e.Vector(labelled.Seconds), Units: "s"},
	}
	return axes, slices.DeleteFunc(ofEntries, func(c ZarrCoordinate) bool { return c.Values == nil })
}

// addAxes names the remaining dimensions. It also returns the coordinates that are no index of theirs.
func (z *Zarr) addAxes(spec ZarrSpec, dimensions []string) (_, coordinates []string) {
	for i := 0; len(dimensions) < len(spec.Data.Shape()); i++ {
		axis := ZarrCoordinate{Name: "dim_" + strconv.Itoa(i)}
		if spec.Axes != nil && spec.Axes[i].Name != "" {
			axis = spec.Axes[i]
		}
		name := z.claim(variableName([]string{axis.Name}))
		dimensions = append(dimensions, name)
		switch {
		case axis.Values == nil || !CanZarr(axis.Values.DType()):
		case len(axis.Values.Shape()) == 1:
			z.addCoordinate(ZarrSpec{}, name, axis, name)
		default:
			z.addCoordinate(spec, name, axis, dimensions[0], name)
			coordinates = append(coordinates, name)
		}
	}
	return dimensions, coordinates
}

// cfTime is the units of a time that xarray can decode. Others with "since" would keep it from opening the group.
var cfTime = regexp.MustCompile(`(?i)^\s*(day|hour|minute|(milli|micro|nano)?second)s? since \s*[-+]?[0-9]+-[0-9]`)

// addCoordinate has the chunks that the spec gives an array.
func (z *Zarr) addCoordinate(spec ZarrSpec, name string, c ZarrCoordinate, dimensions ...string) {
	attrs, units := map[string]any{}, "units"
	if strings.Contains(c.Units, "since") && !cfTime.MatchString(c.Units) && c.Calendar != "360_day" {
		units = inertPrefix + units
	}
	for name, text := range map[string]string{units: c.Units, "calendar": c.Calendar} {
		if text != "" {
			attrs[name] = text
		}
	}
	z.variables = append(z.variables, &ZarrVariable{
		name: name, array: withoutChars(c.Values), dimensions: dimensions, chunks: spec.chunksOf(c.Values), attrs: attrs,
	})
}

// withoutChars keeps xarray from joining |S1 along the last axis.
func withoutChars(a array.Array) array.Array {
	if t := a.DType(); t.Kind == array.Bytes && t.Size == 1 {
		return paddedChars{a}
	}
	return a
}
