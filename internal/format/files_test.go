package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"runfs/hdf"
	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/labelled"
)

func withUnits(e labelled.Entries, units string) labelled.Entries {
	e.Label = func() (labelled.Label, error) { return labelled.Label{Units: units}, nil }
	return e
}

type contentReader struct{ Content }

func (r contentReader) ReadAt(p []byte, off int64) (int, error) {
	return len(p), r.Fill(context.Background(), p, off)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// The reader is package hdf, which shares no code with the writer and is checked against libhdf5.
func TestHDF5OfManyKeysAndTerabytes(t *testing.T) {
	types := []array.DType{
		u1, f4, {Kind: array.Float, Size: 2}, array.Boolean, array.Complex128, text(5), {Kind: array.Void, Size: 3},
		structOf(array.Field{Name: "größe", Type: f4}, array.Field{Name: "flags", Type: u2, Shape: []int64{2, 3}}),
	}
	keys, all := []string{"varying"}, []labelled.Entries{{}}
	for i := range 300 {
		keys = append(keys, fmt.Sprint("key.", i))
		all = append(all, withUnits(dataset(types[i%len(types)], 1<<30, 3), strings.Repeat("μ", 1+i*i/20)))
	}
	content := must(SourceHDF5(t.Context(), "source", keys, all))
	root := must(must(hdf.Open(contentReader{content}, content.Size(), hdf.Options{})).Root())
	if omitted := must(root.Attributes())[1]; omitted.Name != "omitted_keys" || string(omitted.Values.Parts[len(omitted.Values.Parts)-1]) != "varying" {
		t.Errorf("the root has %v", omitted)
	}
	for i, e := range all[1:] {
		object := must(root.Open(keys[1+i] + "/data"))
		d, size := must(object.Dataset()), int64(e.Values.DType().Size)
		last := make([]byte, size)
		if err := d.Read(nil, 3<<30-1, last); err != nil || !slices.Equal(d.Shape(), e.Values.Shape()) || int64(d.Type().Size) != size {
			t.Fatalf("%s: %v of shape %v, %v", keys[1+i], d.Type(), d.Shape(), err)
		}
		if e.Values.DType().Kind != array.Bytes && !bytes.Equal(last, countingBytes((3<<30-1)*size, size)) {
			t.Errorf("%s ends in % x", keys[1+i], last)
		}
		if units := must(object.Attributes())[0].Values.Parts; string(units[len(units)-1]) != must(e.Describe()).Units {
			t.Errorf("%s has other units", keys[1+i])
		}
	}
}

func TestWhatAFormatCannotHold(t *testing.T) {
	half, manyAxes := array.DType{Kind: array.Float, Size: 2}, slices.Repeat([]int64{1}, 33)
	for entry, refused := range map[string][]labelled.Entries{
		"data.h5":   {dataset(f4, manyAxes...), dataset(structOf(array.Field{Name: strings.Repeat("x", 1<<16), Type: f4}), 1)},
		"data.mat":  {dataset(half, 2), dataset(text(2), 2)},
		"data.nhdr": {dataset(half, 2), dataset(array.Boolean, 2), dataset(f4, 0, 2), dataset(f4, manyAxes[:17]...)},
		"data.hdr":  {dataset(array.DType{Kind: array.Int, Size: 1}, 2, 2), dataset(f4, 2), dataset(f4, 0, 2, 2)},
		"data.tif":  {dataset(f4, 0, 2, 2)},
		"cbf":       {dataset(array.Complex128, 2, 2)},
	} {
		for i, e := range refused {
			if f := formatOf(entry); f.Accepts(e) || !f.Accepts(dataset(f4, 2, 2)) {
				t.Errorf("%s accepts case %d, or no image of floats", entry, i)
			}
		}
	}
}

func TestSizesBeyondAFormat(t *testing.T) {
	for _, c := range []struct {
		entry, wayOut string
		e             labelled.Entries
	}{
		{"data.mat", "data.h5", dataset(u2, 1<<30)},
		{"data.mat", "data.h5", dataset(u2, 0, 1<<31)},
		{"cbf", "@roi", dataset(u1, 1<<15, 1<<15)},
		{"data.tif", "fewer", dataset(u1, 1<<60, 1, 1)},
	} {
		if _, err := formatOf(c.entry).Open(t.Context(), c.e); !errors.Is(err, fault.ErrTooLarge) || !strings.Contains(err.Error(), c.wayOut) {
			t.Errorf("%s of %v: %v", c.entry, c.e.Values.Shape(), err)
		}
	}
	opened(t, dataset(u2, 1<<30-200), "data.mat")
}

func TestUnitsAddNoLineToAHeader(t *testing.T) {
	e := withUnits(dataset(u2, 2, 3, 4), "μJ{\r\nbands = 9\u2028")
	for entry, want := range map[string]string{
		"data.nhdr": "NRRD0004\ntype: uint16\ndimension: 3\nsizes: 4 3 2\nendian: little\nencoding: raw\n" +
			"sample units: uJ(??bands ? 9?\ndata file: data.raw\n",
		"data.hdr": "ENVI\nsamples = 4\nlines = 3\nbands = 2\nheader offset = 0\nfile type = ENVI Standard\n" +
			"data type = 12\ninterleave = bsq\nbyte order = 0\ndata units = uJ(??bands ? 9?\n",
	} {
		if got := string(readAll(t, opened(t, e, entry))); got != want {
			t.Errorf("%s is\n%s", entry, got)
		}
	}
}
