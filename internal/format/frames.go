package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/format/tiff"
	"runfs/internal/labelled"
)

const (
	// descriptionBytes has room for every field at its longest, so a file's size needs no read of IDs.
	descriptionBytes = 191
	frameAlignment   = 64
	// The pixels of a stack start a page, so that a bad first image does not spoil the directories.
	stackAlignment = 4096
)

// framesFolder has a TIFF file for each image.
func framesFolder(e labelled.Entries) (Output, error) {
	m, _ := imagesOf(e)
	return m.folder("", 8, ".tif", 0, func(_ context.Context, image int64) (Content, error) {
		return m.tiff(image, 1, frameAlignment)
	}), nil
}

// tiffStack has a page for each image.
func tiffStack(_ context.Context, e labelled.Entries) (Content, error) {
	m, _ := imagesOf(e)
	return m.tiff(0, m.count(), stackAlignment)
}

func (m images) tiff(first, n, alignment int64) (Content, error) {
	pages := tiff.Pages{
		DType: m.Values.DType(), Count: n, Height: m.height, Width: m.width, Colour: m.colour,
		DescriptionBytes: descriptionBytes, Alignment: alignment,
	}
	if m.Rows == nil {
		pages.DescriptionBytes = len(m.describe(first + n - 1))
	}
	layout, err := tiff.Lay(pages)
	if err != nil {
		return nil, err
	}
	head := Join(Bytes(layout.Header), Raw(records(array.Void, int(layout.DirectoryBytes), n,
		func(ctx context.Context, page, count int64) ([][]byte, error) {
			directories, err := m.descriptions(ctx, first+page, count)
			for i, description := range directories {
				directories[i] = layout.Directory(page+int64(i), string(description))
			}
			return directories, err
		})))
	return Join(head, Zeros(layout.PixelsOffset-head.Size()), m.pixels(first, n)), nil
}

// describe is the part of an image's description that takes no reading.
func (m images) describe(image int64) string {
	text := fmt.Sprintf("entry=%d", image/m.planes)
	if m.Rows != nil {
		text = fmt.Sprintf("train_id=%d %s", m.Rows.TrainOf(image/m.planes), text)
	}
	if m.planes > 1 {
		text += fmt.Sprintf(" plane=%d", image%m.planes)
	}
	return text
}

func (m images) descriptions(ctx context.Context, first, n int64) ([][]byte, error) {
	texts := make([][]byte, n)
	for i := range texts {
		texts[i] = []byte(m.describe(first + int64(i)))
	}
	firstEntry, lastEntry := first/m.planes, (first+n-1)/m.planes
	for _, field := range []labelled.Vector{
		{Name: "entry_in_train", Values: m.Positions},
		{Name: "pulse_id", Values: cmp.Or(m.Vector(labelled.PulseIDs), m.Vector(labelled.OwnPulseIDs))},
		{Name: "cell_id", Values: cmp.Or(m.Vector(labelled.CellIDs), m.Vector(labelled.OwnCellIDs))},
	} {
		if field.Values == nil {
			continue
		}
		known, err := readKnown(ctx, array.Convert(field.Values, array.Uint64), firstEntry, lastEntry+1-firstEntry)
		if err != nil {
			return nil, err
		}
		for i := range texts {
			// An entry that @dense added has every bit set.
			if value := known[(first+int64(i))/m.planes-firstEntry]; value != nil && array.LoadUint(value) != math.MaxUint64 {
				texts[i] = fmt.Appendf(texts[i], " %s=%d", field.Name, array.LoadUint(value))
			}
		}
	}
	return texts, nil
}

// readKnown returns n IDs, with nil for those that cannot be read: an image is of use without them.
func readKnown(ctx context.Context, ids array.Array, first, n int64) ([][]byte, error) {
	known, data := make([][]byte, n), make([]byte, 8*n)
	whole := ids.Read(ctx, first, data) == nil
	for i := range n {
		var err error
		known[i] = data[8*i : 8*i+8]
		if !whole {
			err = ids.Read(ctx, first+i, known[i])
		}
		if err != nil {
			if ctx.Err() != nil || errors.Is(err, fault.ErrChanged) {
				return nil, err
			}
			known[i] = nil
		}
	}
	return known, nil
}
