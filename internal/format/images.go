package format

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/names"
)

// images is values seen as a series of images: the last two axes of an entry, not counting
// those of length 1. An entry with more axes has several planes, in C order.
type images struct {
	labelled.Entries
	entries, planes int64
	height, width   int64
	colour          bool
}

// imagesOf fails for values that are not numbers, and where an entry has no image.
func imagesOf(e labelled.Entries) (images, bool) {
	m, shape := images{Entries: e, entries: 1}, e.Values.Shape()
	if m.colour = e.Colour && len(shape) > 0 && shape[len(shape)-1] == 3; m.colour {
		shape = shape[:len(shape)-1]
	}
	// A plain dataset with two axes is itself an image.
	if isOneEntry := e.Squeezed || e.Rows == nil && len(shape) <= 2; !isOneEntry && len(shape) > 0 {
		m.entries, shape = shape[0], shape[1:]
	}
	shape = slices.Clone(shape)
	for len(shape) > 2 && slices.Contains(shape, 1) {
		i := slices.Index(shape, 1)
		shape = slices.Delete(shape, i, i+1)
	}
	if len(shape) < 2 || slices.Contains(shape, 0) || !e.Values.DType().IsNumber() {
		return m, false
	}
	m.planes, m.height, m.width = array.Count(shape[:len(shape)-2]), shape[len(shape)-2], shape[len(shape)-1]
	return m, max(m.height, m.width) <= math.MaxUint32
}

// imagesThat is a test for the table of formats.
func imagesThat(test func(images) bool) func(labelled.Entries) bool {
	return func(e labelled.Entries) bool {
		m, ok := imagesOf(e)
		return ok && test(m)
	}
}

func (m images) any() bool       { return true }
func (m images) areSome() bool   { return m.count() > 0 }
func (m images) areSingle() bool { return m.planes == 1 }

func (m images) count() int64 { return m.entries * m.planes }

// shape is that of one image. Where an entry is one, that keeps its axes of length 1.
func (m images) shape() []int64 {
	switch shape := m.Values.Shape(); {
	case m.planes == 1 && m.Rows != nil:
		return m.EntryShape()
	case m.planes == 1 && len(shape) > 2 && !m.colour:
		return shape[1:]
	case m.colour:
		return []int64{m.height, m.width, 3}
	}
	return []int64{m.height, m.width}
}

// pixels is the values of n images from first on.
func (m images) pixels(first, n int64) Content {
	each := array.Count(m.shape())
	return Range(m.Values, first*each, n*each)
}

// folder has a file for each image. Their names differ in one number, which starts at firstNumber.
func (m images) folder(prefix string, digits int, ending string, firstNumber int64, open func(context.Context, int64) (Content, error)) Output {
	name := func(image int64) string {
		number := strconv.FormatInt(firstNumber+image, 10)
		return prefix + strings.Repeat("0", max(0, digits-len(number))) + number + ending
	}
	return Output{
		Listing: names.Generate(m.count(), names.File, name),
		Lookup: func(ctx context.Context, wanted string) (out Output, err error) {
			number, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimPrefix(wanted, prefix), ending), 10, 64)
			image := number - firstNumber
			if err != nil || image < 0 || image >= m.count() || name(image) != wanted {
				return out, fault.ErrNotFound
			}
			out.Values = array.Reshape(m.Values, m.shape())
			if m.Rows != nil {
				out.Train = new(m.Rows.TrainOf(image / m.planes))
			}
			out.Content, err = open(ctx, image)
			return out, err
		},
	}
}
