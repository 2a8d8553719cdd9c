package h5

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"runfs/hdf"
	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/labelled"
)

// mostMissing bounds the markers that each value is compared with.
const mostMissing = 256

var packingNames = []string{"scale_factor", "add_offset", "_FillValue", "missing_value", "_Unsigned"}

// isPacked reports whether the values may not be in the units that the attributes give.
func (a Attributes) isPacked() bool { return a.MayHave("scale_factor") || a.MayHave("add_offset") }

// Unpacked is the label of values whose packing has been undone.
func (a Attributes) Unpacked() labelled.Label {
	rest := maps.Clone(a)
	maps.DeleteFunc(rest, func(name string, _ hdf.Attribute) bool { return slices.Contains(packingNames, name) })
	units, _ := a.Text("units")
	return labelled.Label{Units: units, Attributes: rest}
}

// Packing is what netCDF's attributes say of real numbers of that type.
func (a Attributes) Packing(stored array.DType) (array.Packing, array.Marking, error) {
	for _, name := range packingNames {
		if err := cmp.Or(a[name].Err, a[""].Err); err != nil {
			return array.Packing{}, array.Marking{}, err
		}
	}
	unsigned, _ := a.Text("_Unsigned")
	p, m := array.Packing{}, array.Marking{Type: stored}
	var scaleErr, offsetErr error
	p.Scale, scaleErr = a.oneNumber("scale_factor", 1)
	p.Offset, offsetErr = a.oneNumber("add_offset", 0)
	types := []array.DType{stored}
	if strings.EqualFold(unsigned, "true") && stored.Kind == array.Int {
		m.Type.Kind = array.Uint
		types = append(types, array.DType{Kind: array.Uint, Size: stored.Size})
	}
	fill, fillErr := a.markers("_FillValue", types)
	missing, missingErr := a.markers("missing_value", types)
	m.Values = append(fill, missing...)
	return p, m, cmp.Or(scaleErr, offsetErr, fillErr, missingErr)
}

func (a Attributes) oneNumber(name string, otherwise float64) (float64, error) {
	if !a.MayHave(name) {
		return otherwise, nil
	}
	if numbers, _ := a.Numbers(name); len(numbers) == 1 {
		return numbers[0], nil
	}
	return 0, fault.New(fault.ErrInvalid, "the attribute %s is not one number", name)
}

// markers is an attribute's numbers, as elements of whichever of those types can hold them.
func (a Attributes) markers(name string, types []array.DType) (found [][]byte, err error) {
	if !a.MayHave(name) || a[name].Null {
		return nil, nil
	}
	element, data, ok := a.Fixed(name)
	if !ok || !element.DType.IsReal() || len(data) > mostMissing*element.DType.Size {
		return nil, fault.New(fault.ErrInvalid, "the attribute %s is not a list of at most %d numbers", name, mostMissing)
	}
	for number := range slices.Chunk(data, element.DType.Size) {
		for _, t := range types {
			if marker, ok := array.AsElement(element.DType, number, t); ok {
				found = append(found, marker)
			}
		}
	}
	return found, nil
}
