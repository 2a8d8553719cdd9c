package format

import (
	"context"
	"slices"
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/format/mat"
	"runfs/internal/labelled"
)

func fitsMAT(e labelled.Entries) bool { return mat.CanHold(matParts(e.Values)[0].DType()) }

// matParts is the real and the imaginary parts of complex numbers, also as MATLAB 7.3 stores them, or else just a.
func matParts(a array.Array) []array.Array {
	t := a.DType()
	fields := t.Fields
	if part := (array.DType{Kind: array.Float, Size: t.Size / 2}); t.Kind == array.Complex {
		fields = []array.Field{{Name: "real", Type: part}, {Name: "imag", Type: part, Offset: part.Size}}
	}
	if len(fields) != 2 || fields[0].Name != "real" || fields[1].Name != "imag" || !fields[0].Type.Equal(fields[1].Type) ||
		fields[0].Type.Kind == array.Bool || len(fields[0].Shape)+len(fields[1].Shape) > 0 {
		return []array.Array{a}
	}
	return []array.Array{memberOf(a, fields[0]), memberOf(a, fields[1])}
}

func matVariable(name string, a array.Array) Content {
	parts := matParts(a)
	around := mat.Numbers(name, parts[0].DType(), a.Shape(), len(parts) == 2)
	contents := []Content{Bytes(around[0])}
	for i, part := range parts {
		contents = append(contents, Raw(part), Bytes(around[i+1]))
	}
	return Join(contents...)
}

func matFile(_ context.Context, e labelled.Entries) (Content, error) {
	c, err := encodingOf(e)
	if err != nil {
		return nil, err
	}
	parts := []Content{Bytes(mat.Header()), matVariable("data", e.Values)}
	if e.Rows != nil {
		parts = append(parts, matVariable("train_id", e.TrainIDs()))
	}
	if e.IsPacked() && e.ShowsStored() {
		c.Units = "" // no reader of this format unpacks
	}
	parts = append(parts, Bytes(mat.Text("units", c.Units)))
	for _, a := range c.numbers { // a name starts with a letter
		parts = append(parts, matVariable(strings.Replace(a.name, "_FillValue", "fill_value", 1), array.FromBytes(a.dtype, a.shape(), a.data)))
	}
	if c.unsigned {
		parts = append(parts, Bytes(mat.Text("unsigned", "true")))
	}
	if c.marked != "" {
		parts = append(parts, Bytes(mat.Text("marked", c.marked)))
	}
	file := Join(parts...)
	if slices.Max(append([]int64{file.Size()}, e.Values.Shape()...)) >= mat.MaxBytes {
		return nil, fault.New(fault.ErrTooLarge,
			"%s: a MAT file must be under 2 GiB; take data.h5, which MATLAB reads with h5read, or select less", e.Title)
	}
	return file, nil
}
