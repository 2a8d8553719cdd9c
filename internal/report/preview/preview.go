// Package preview draws a picture of an array from a bounded sample of it.
package preview

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/labelled"
	"runfs/internal/work"
)

// Spec says what to draw.
type Spec struct {
	Data array.Array
	// TrainIDs has a uint64 for each row, ascending. It is nil for a plain dataset,
	// which is one image if it has two axes.
	TrainIDs     array.Array
	Title, Units string
	// These may be empty. Axes has one for each axis of Data.
	Axes           []labelled.Axis
	Quantity, Note string
	Upward         bool // images have row 0 at the bottom
	Single         bool // the first axis is not one of entries, so no mean is taken along it
}

// A Note finds what else the line under the title says, when the picture is drawn. It may be nil.
type Note func(context.Context) (string, error)

// Can reports whether an array of that type and shape, entry axis included, has a preview.
func Can(t array.DType, shape []int64) bool { return t.IsNumber() && len(shape) > 0 }

// drawingBytes covers the sample, the grid and the picture.
const drawingBytes = 16 << 20

// File is the preview of entries that Can have one. It is drawn when it is first read.
func File(e labelled.Entries, note Note) format.Content { return file(e, Spec{}, note) }

func file(e labelled.Entries, spec Spec, note Note) format.Content {
	return format.Deferred(e.ID, Size, work.Job[[]byte]{
		Name: "a picture of " + e.Title, Memory: drawingBytes,
		Run: func(ctx context.Context) ([]byte, int64, error) {
			spec := spec
			e, err := e.WithPlainAxes(ctx)
			if err != nil {
				return nil, 0, err
			}
			label, err := e.Describe()
			if err == nil && note != nil {
				spec.Note, err = note(ctx)
			}
			if err != nil {
				return nil, 0, err
			}
			spec.Data, spec.TrainIDs, spec.Axes = e.MarksAsNaN().Values, e.TrainIDs(), e.AllAxes()
			spec.Title, spec.Units = e.Title, label.Units
			png, err := PNG(ctx, spec)
			return png, Size, err
		},
	})
}

// PNG draws the preview, as a file of exactly Size bytes.
func PNG(ctx context.Context, spec Spec) ([]byte, error) {
	t, shape := spec.Data.DType(), spec.Data.Shape()
	if spec.Single && len(shape) == 0 {
		return spec.drawNumber(ctx)
	}
	if !Can(t, shape) {
		return nil, fault.New(fault.ErrUnsupported, "an array of type %s and shape %v has no preview", t, shape)
	}
	r := &reader{array: spec.Data}
	picture, err := spec.draw(ctx, r)
	if err == nil && !r.readable {
		err = r.cause
	}
	if err != nil {
		return nil, err
	}
	return encodePadded(picture)
}

func (s Spec) draw(ctx context.Context, r *reader) (*image.Paletted, error) {
	shape := s.Data.Shape()
	if array.Len(s.Data) == 0 {
		return s.drawMessage("No data"), nil
	}
	entries, axes := shape[0], squeezed(shape[1:])
	if s.TrainIDs == nil {
		if entries, axes = 1, squeezed(shape); len(axes) > 2 && !s.Single {
			entries, axes = axes[0], axes[1:]
		}
	}
	switch {
	case len(axes) == 0 && s.TrainIDs != nil:
		return s.drawScalars(ctx, r, entries)
	case s.hasFewCurves(axes):
		return s.drawCurves(ctx, r, axes[0], axes[1])
	case len(axes) < 2:
		return s.drawTraces(ctx, r, entries, array.Count(axes))
	}
	return s.drawImages(ctx, r, entries, axes)
}

func squeezed(shape []int64) []int64 {
	return slices.DeleteFunc(slices.Clone(shape), func(extent int64) bool { return extent == 1 })
}

func (s Spec) quantity() string {
	if s.Data.DType().Kind == array.Complex {
		return "magnitude"
	}
	return cmp.Or(s.Quantity, "value")
}

// spread is place i of count places that lie evenly from 0 to last.
func spread(i, count, last int64) int64 {
	if count < 2 {
		return last / 2
	}
	return last/(count-1)*i + last%(count-1)*i/(count-1)
}

// sampleEntries picks count entries at most, one from each of as many equal parts. The
// places within the parts vary, or a detector's sample could hold one memory cell only.
func sampleEntries(entries, count int64) []int64 {
	count = min(max(count, 1), entries)
	picked := make([]int64, count)
	for i := range count {
		start, end := spread(i, count+1, entries), spread(i+1, count+1, entries)
		const goldenRatio = 0.6180339887498949
		turns := 0.5 + float64(float64(i)*goldenRatio)
		picked[i] = start + int64((turns-float64(int64(turns)))*float64(end-start))
	}
	return picked
}

func describeSample(picked int, entries int64) string {
	if int64(picked) == entries {
		return grouped(entries) + " entries"
	}
	return fmt.Sprintf("%d of %s entries", picked, grouped(entries))
}

// grouped writes 1234567 as 1,234,567.
func grouped(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

func joinNotes(notes ...string) string {
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "  ·  ")
}

const readValues = 256 << 10

// reader reads numbers as float64, and complex ones as their magnitudes.
type reader struct {
	array  array.Array
	raw    []byte
	values []float64
	damage
}

// each passes count values to use, in batches, each with its distance from first.
func (r *reader) each(ctx context.Context, first, count int64, use func(offset int64, values []float64) error) error {
	for offset := int64(0); offset < count; offset += readValues {
		r.values = r.values[:0]
		if err := r.read(ctx, first+offset, min(readValues, count-offset)); err != nil {
			return err
		}
		if err := use(offset, r.values); err != nil {
			return err
		}
	}
	return nil
}

// mean is a running mean, which cannot overflow.
type mean struct{ value, count float64 }

func (m *mean) add(x float64) {
	m.count++
	m.value += x/m.count - m.value/m.count
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
