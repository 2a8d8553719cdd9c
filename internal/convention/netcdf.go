package convention

import (
	"slices"
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/h5"
	"runfs/internal/work"
)

// maxMarkers bounds the numbers that each value is compared with.
const maxMarkers = 256

// defaultFills is what netCDF stores where nothing was written. Bytes have none, since all their values may be data.
var defaultFills = map[string]string{
	"<i2": "-32767", "<i4": "-2147483647", "<i8": "-9223372036854775806",
	"<u2": "65535", "<u4": "4294967295", "<u8": "18446744073709551614",
	"<f4": "9.9692099683868690e+36", "<f8": "9.9692099683868690e+36",
}

// isUnsigned reports whether signed integers hold the bits of unsigned ones, which the classic model lacks.
func (v *variable) isUnsigned() bool {
	text, _ := v.attributes.Text("_Unsigned")
	return strings.EqualFold(text, "true") && v.stored.Element.DType.Kind == array.Int
}

// readAs is the type in which the stored elements are meant.
func (v *variable) readAs() array.DType {
	t := v.stored.Element.DType
	if v.isUnsigned() {
		t.Kind = array.Uint
	}
	return t
}

// markers is an attribute's numbers as stored elements. It is nil unless the type can hold them all.
func (v *variable) markers(name string, f *found) (elements [][]byte) {
	element, data, ok := v.attributes.Fixed(name)
	switch {
	case v.attributes[name].Err != nil:
		f.unknown("the attribute "+name, v.attributes[name].Err)
		return nil
	case !ok || !element.DType.IsReal():
		return nil
	case len(data) > maxMarkers*element.DType.Size:
		f.unknown("the attribute "+name, fault.New(fault.ErrTooLarge, "%s: it has over %d numbers", v.stored, maxMarkers))
		return nil
	}
	for number := range slices.Chunk(data, element.DType.Size) {
		marker, ok := array.AsElement(element.DType, number, v.stored.Element.DType)
		if !ok {
			marker, ok = array.AsElement(element.DType, number, f.By.Type)
		}
		if !ok {
			return nil
		}
		elements = append(elements, marker)
	}
	return elements
}

func missingValues(v *variable, f *found) (covered bool) {
	if err := v.attributes[""].Err; err != nil {
		f.unknown("a damaged attribute", err)
	}
	for _, name := range []string{"_FillValue", "missing_value"} {
		f.mark(name, v.markers(name, f)...)
		covered = covered || v.attributes.MayHave(name)
	}
	return covered
}

func validRange(v *variable, f *found) bool {
	bounds := func(name string, count int) [][]byte {
		// Floats beside packed integers are bounds of the physical values, as some archives write them.
		element, _, _ := v.attributes.Fixed(name)
		isPhysical := element.DType.Kind == array.Float && f.By.Type.Kind != array.Float && v.attributes.IsScaled()
		if found := v.markers(name, f); len(found) == count && !isPhysical {
			return found
		}
		return make([][]byte, count)
	}
	both, from := bounds("valid_range", 2), []string{"valid_range", "valid_range"}
	if both[0] == nil {
		both, from = append(bounds("valid_min", 1), bounds("valid_max", 1)...), []string{"valid_min", "valid_max"}
	}
	f.By.Min, f.By.Max = both[0], both[1]
	for i, side := range []string{"below ", "above "} {
		if both[i] != nil {
			f.phrases = append(f.phrases, "a stored value "+side+f.number(both[i])+" ("+from[i]+")")
		}
	}
	return slices.ContainsFunc([]string{"valid_range", "valid_min", "valid_max"}, v.attributes.MayHave)
}

// defaultFill leaves unsigned values alone, where the fill of their signed type is in the middle of the range.
func defaultFill(v *variable, f *found) bool {
	text, ok := defaultFills[v.stored.Element.DType.String()]
	if !ok || v.isUnsigned() || v.markers("_FillValue", &found{Marks: f.Marks}) != nil || !v.isNetCDF() {
		return false
	}
	fill, _ := array.ParseElement(f.By.Type, text)
	f.mark("netCDF's default fill", fill)
	return true
}

// isNetCDF also knows the files from before netCDF 4.4.1, whose root does not say so.
func (v *variable) isNetCDF() bool {
	if v.attributes.Value("_Netcdf4Dimid") != nil || v.hasAttribute("/", "_NCProperties") {
		return true
	}
	return slices.ContainsFunc(slices.Concat(scalePaths(v.attributes)...), func(path string) bool { return v.hasAttribute(path, "_Netcdf4Dimid") })
}

type attributeKey struct {
	file       work.ID
	path, name string
}

// hasAttribute is for an object at an absolute path, of which every variable of its file asks the same.
func (v *variable) hasAttribute(path, name string) bool {
	has, err := work.Load(v.ctx, v.File.Cache(), attributeKey{v.stored.File.ID(), path, name}, func() (bool, int64, error) {
		r := new(reader)
		has := r.attributes(r.open(v.Place, path)).Value(name) != nil
		return has, int64(len(path)), r.err
	})
	v.failed(err)
	return has
}

// isBareDimension reports whether a dataset only stands for a netCDF dimension. Its zeros were never written.
func isBareDimension(attributes h5.Attributes) bool {
	name, _ := attributes.Text("NAME")
	return strings.HasPrefix(name, "This is a netCDF dimension but not a netCDF variable")
}

// IsVariable reports whether the dataset at the place has values of its own, unlike a bare netCDF dimension.
func (p *Place) IsVariable() (bool, error) {
	r := new(reader)
	return !isBareDimension(r.attributes(p)), r.err
}
