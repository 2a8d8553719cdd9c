package format

import (
	"context"
	"fmt"
	"slices"

	"runfs/internal/array"
	"runfs/internal/buffer"
	"runfs/internal/diffraction"
	"runfs/internal/fault"
	"runfs/internal/format/cbf"
	"runfs/internal/labelled"
)

func (m images) fitCBF() bool { return m.Values.DType().IsReal() && !m.colour }

// cbfFolder has a miniCBF file for each image, counted from 1.
func cbfFolder(e labelled.Entries, fill string) (Output, error) {
	m, _ := imagesOf(e)
	if m.height*m.width > cbf.MaxPixels {
		return Output{}, fault.New(fault.ErrTooLarge, "%s: a CBF holds at most %d pixels; cut the image with @roi", e.Title, cbf.MaxPixels)
	}
	// Readers would take the planes of a frame for successive images of the scan.
	if grid, n := e.Grid(), len(e.Grid().Kept); grid.IsFrames && n > 3 && array.Count(grid.Kept[1:n-2].Shape()) > 1 {
		return Output{}, fault.New(fault.ErrInvalid,
			"%s: each frame has several thresholds or modules, and a CBF is one image; choose one with @roi, as in @roi=:,0", e.Title)
	}
	markers, err := cbf.ParseMarkers(fill)
	return m.folder("frame_", 6, ".cbf", 1, func(ctx context.Context, image int64) (Content, error) { return m.cbf(ctx, image, markers) }), err
}

func (m images) cbf(ctx context.Context, image int64, markers cbf.Markers) (Content, error) {
	experiment, err := m.experiment(ctx)
	if err != nil {
		return nil, err
	}
	count := m.height * m.width
	header, err := cbf.Header(experiment, image/m.planes, m.Values.DType(), m.height, m.width)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.Title, err)
	}
	coded := &made{array.DType{Kind: array.Void, Size: cbf.PixelBytes}, count, func(ctx context.Context, first int64, dst []byte) error {
		previous := min(first, 1)
		scratch := buffer.Get(4 * (previous + int64(len(dst)/cbf.PixelBytes)))
		defer scratch.Release()
		pixels := array.View[int32](scratch.Bytes)
		if err := m.cbfPixels(ctx, image*count+first-previous, pixels, markers); err != nil {
			return err
		}
		return cbf.Code(dst, pixels)
	}}
	before, after := cbf.Frame(header, m.height, m.width)
	return Join(Bytes(before), Raw(coded), Bytes(after)), nil
}

// cbfPixels fills dst from a flat position on. Values that tell their own marks are read once.
func (m images) cbfPixels(ctx context.Context, first int64, dst []int32, markers cbf.Markers) error {
	in, n := m.ToReduce(), len(dst)
	valueBytes := n * in.Values.DType().Size
	scratch := buffer.Get(int64(valueBytes + 3*n))
	defer scratch.Release()
	values, flags := scratch.Bytes[:valueBytes], scratch.Bytes[valueBytes:]
	clear(flags)
	isAbsent, isMarked, isBad := flags[:n], flags[n:2*n], flags[2*n:]
	err := in.Values.Read(ctx, first, values)
	switch {
	case err != nil:
	case !in.Marked.IsEmpty():
		in.Marked.Find(isMarked, values)
		m.Marks.Bad.Find(isBad, values)
	case m.Marks != nil:
		in.Gaps = m.Absent()
		if !m.Marks.Bad.IsEmpty() {
			err = m.Marks.Bad.Where(m.Marks.Stored).Read(ctx, first, isBad)
		}
	}
	if err == nil && in.Gaps != nil {
		err = in.Gaps.Read(ctx, first, isAbsent)
	}
	if err != nil {
		return err
	}
	for i, marked := range isMarked {
		isAbsent[i] |= marked
	}
	return markers.Pixels(dst, in.Values.DType(), values, isAbsent, isBad)
}

// experiment is what the data's files say of the images in view, and then the user.
func (m images) experiment(ctx context.Context) (diffraction.Experiment, error) {
	experiment, grid := diffraction.New(), m.Grid()
	if n := len(grid.Kept); grid.Experiment != nil && n >= 2 {
		whole, err := grid.Experiment(ctx)
		if err != nil {
			return experiment, err
		}
		stride := func(a array.Axis) diffraction.Stride { return diffraction.Stride{Start: a.Start, Step: a.Step} }
		frames, rows, columns := diffraction.Stride{Step: 1}, grid.Kept[n-2], grid.Kept[n-1]
		if m.Rows == nil && n > 2 {
			frames = stride(grid.Kept[0])
			if grid.Kept[0].Dropped {
				frames.Step = 0
			}
		}
		if !rows.Dropped && !columns.Dropped && rows.Count == m.height && columns.Count == m.width {
			experiment = whole.Cut(frames, stride(rows), stride(columns))
		}
	}
	if m.Header != nil {
		experiment = experiment.With(*m.Header)
	}
	return experiment, nil
}

// describeCBF says why the frames have no header, or what in it is a placeholder. Nobody wants to know that of a field.
func describeCBF(ctx context.Context, e labelled.Entries) (any, error) {
	isField := slices.ContainsFunc(e.NamedAxes(), func(axis labelled.Axis) bool { return axis.OfField })
	if isField && e.Header == nil && !e.Grid().IsFrames {
		return nil, nil
	}
	m, _ := imagesOf(e)
	experiment, err := m.experiment(ctx)
	info := map[string]any{"missing": experiment.Missing(), "notes": append([]string{}, experiment.Notes...)}
	if len(experiment.Missing()) == 0 {
		info["assumed"] = experiment.Assumed()
	}
	return info, err
}
