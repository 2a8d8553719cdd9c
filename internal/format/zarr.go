package format

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"runfs/internal/array"
	"runfs/internal/names"
)

const (
	dataName       = "data"
	trainDimension = "trainId"
	// maxVariableRunes leaves room for a suffix in a file name of 255 bytes.
	maxVariableRunes = 60
)

// ZarrSpec describes a Zarr group.
type ZarrSpec struct {
	Data     array.Array
	TrainIDs array.Array    // one uint64 for each row, or nil for a plain dataset
	Attrs    map[string]any // such as units
	// Encoding is the attributes by which xarray is meant to mask and unpack Data.
	Encoding map[string]any
	// Unbounded is as in labelled.Entries.
	Unbounded bool
	// Axes has those of an entry or a dataset, and Coordinates a value for each row. Both may be nil.
	Axes, Coordinates []ZarrCoordinate
}

// Zarr is a group in version 2 of the format, laid out as xarray expects.
type Zarr struct {
	variables []*ZarrVariable
	taken     map[string]bool // names of variables and dimensions
}

// CanZarr reports whether Zarr can hold elements of that type.
func CanZarr(t array.DType) bool {
	return t.Size > 0 && !slices.ContainsFunc(t.Fields, func(f array.Field) bool { return !CanZarr(f.Type) })
}

// NewZarr lays out the group. It reads no data.
func NewZarr(spec ZarrSpec) *Zarr {
	// zarr.json would be taken for the metadata of version 3.
	z := &Zarr{taken: map[string]bool{"zarr.json": true}}
	shape := spec.Data.Shape()
	dimensions := make([]string, 0, len(shape))
	if spec.TrainIDs != nil {
		dimensions = append(dimensions, z.claim(trainDimension))
		z.variables = append(z.variables, &ZarrVariable{
			name: trainDimension, array: spec.TrainIDs, dimensions: []string{trainDimension},
			chunks: spec.chunksOf(spec.TrainIDs),
		})
	}
	// The values keep their name, even beside an axis that has it too.
	z.taken[dataName] = true
	dimensions, coordinates := z.addAxes(spec, dimensions)
	delete(z.taken, dataName)
	for _, c := range spec.Coordinates {
		name := z.claim(c.Name)
		z.addCoordinate(spec, name, c, dimensions[0])
		coordinates = append(coordinates, name)
	}
	attrs := inertAttrs(spec.Attrs)
	maps.Copy(attrs, spec.Encoding)
	if coordinates != nil {
		attrs["coordinates"] = strings.Join(coordinates, " ")
	}
	// Fields share their chunks, or xarray would find the dataset's chunks inconsistent.
	z.add(ZarrVariable{
		array: spec.Data, dimensions: dimensions, attrs: attrs,
		chunks: spec.chunksOf(spec.Data),
	}, nil)
	return z
}

// add adds v, or else a variable for each of its fields. path names the fields that led to v.
func (z *Zarr) add(v ZarrVariable, path []string) {
	t := v.array.DType()
	for _, field := range t.Fields {
		member, memberPath := v, slices.Concat(path, []string{field.Name})
		member.array = memberOf(v.array, field)
		member.dimensions, member.chunks = slices.Clone(v.dimensions), slices.Clone(v.chunks)
		for i, extent := range field.Shape {
			member.dimensions = append(member.dimensions, z.claim(fmt.Sprintf("%s_dim_%d", variableName(memberPath), i)))
			member.chunks = append(member.chunks, max(extent, 1))
		}
		z.add(member, memberPath)
	}
	if len(t.Fields) > 0 {
		return
	}
	v.array, v.name = withoutChars(v.array), z.claim(variableName(path))
	if original := strings.Join(path, "."); len(path) > 0 && original != v.name {
		v.attrs = maps.Clone(v.attrs)
		v.attrs["field"] = original
	}
	z.variables = append(z.variables, &v)
}

// variableName keeps only what is safe in a file name and in a Zarr key.
func variableName(path []string) string {
	if len(path) == 0 {
		return dataName
	}
	name := []rune(strings.Join(path, "."))
	name = name[:min(len(name), maxVariableRunes)]
	for i, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && (i == 0 || r != '.' && r != '-') {
			name[i] = '_'
		}
	}
	if len(name) == 0 {
		return "_"
	}
	return string(name)
}

// claim returns name, with a suffix if it is taken.
func (z *Zarr) claim(name string) string {
	free := name
	for n := 2; z.taken[free]; n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	z.taken[free] = true
	return free
}

// Root lists the group's folder.
func (z *Zarr) Root() names.Entries {
	entries := names.Entries{{Name: ".zattrs", Kind: names.File}, {Name: ".zgroup", Kind: names.File}, {Name: ".zmetadata", Kind: names.File}}
	for _, v := range z.variables {
		entries = append(entries, names.Entry{Name: v.name})
	}
	return entries
}

// RootFile is a file in the group's folder.
func (z *Zarr) RootFile(name string) (Content, bool) {
	documents := map[string]any{".zattrs": object{}, ".zgroup": object{{"zarr_format", 2}}}
	if document, ok := documents[name]; ok {
		return zarrDocument(document), true
	}
	if name != ".zmetadata" {
		return nil, false
	}
	for _, v := range z.variables {
		for _, file := range variableDocuments {
			documents[v.name+"/"+file] = v.document(file)
		}
	}
	return zarrDocument(object{{"metadata", documents}, {"zarr_consolidated_format", 1}}), true
}

// Variable is a folder in the group's folder.
func (z *Zarr) Variable(name string) (*ZarrVariable, bool) {
	i := slices.IndexFunc(z.variables, func(v *ZarrVariable) bool { return v.name == name })
	if i < 0 {
		return nil, false
	}
	return z.variables[i], true
}
