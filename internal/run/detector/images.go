package detector

import (
	"context"
	"io"
	"slices"

	"runfs/internal/array"
	"runfs/internal/diffraction"
	"runfs/internal/fault"
	"runfs/internal/inputs"
	"runfs/internal/labelled"
	"runfs/internal/run/detector/geometry"
)

const (
	// GeometryEnding is that of CrystFEL's files.
	GeometryEnding = ".geom"
	// Nominal stands for the built-in layout, in place of a file's name.
	Nominal = "nominal"
	// maxModulePixels bounds what one read of an image holds in memory.
	maxModulePixels = 4 << 20
)

// Masked makes gaps where the mask has any of the bits. selector is for errors.
func Masked(e labelled.Entries, bits uint64, selector string) (labelled.Entries, error) {
	if e.Mask == nil {
		return e, fault.New(fault.ErrInvalid, "it is for the keys of a detector that has a mask of their shape")
	}
	return e.WithGaps(labelled.Gaps{Where: &flagged{e.Mask, bits}, NeedsFill: selector}), nil
}

// HasImages reports whether entries have all pixels of all modules, as Slab and Assemble need.
func (d *Detector) HasImages(e labelled.Entries) bool {
	axes, shape, s := e.NamedAxes(), e.EntryShape(), d.Sensor()
	n := len(axes)
	return n >= 3 && axes[0].Name == moduleAxis && axes[n-2].Name == ssAxis && axes[n-1].Name == fsAxis &&
		shape[0] == s.Modules && shape[n-2] == s.SS && shape[n-1] == s.FS && s.SS*s.FS > 0 && e.Values.DType().IsNumber()
}

// Slab puts the modules one after another along ss.
func (d *Detector) Slab(e labelled.Entries) (labelled.Entries, error) {
	return d.arrange(e, geometry.Slab(d.Sensor()), labelled.Axis{Name: ssAxis}, labelled.Axis{Name: fsAxis})
}

// Assembly is a way to put each tile in its place.
type Assembly struct {
	detector *Detector
	layout   *geometry.Layout
	file     string
	geometry *geometry.Geometry // nil for the nominal layout
}

// Assembly reads NAME.geom, unless name is Nominal. Like inputs.Folders.Find, it needs the ctx of a lookup.
func (d *Detector) Assembly(ctx context.Context, folders *inputs.Folders, name string) (Assembly, error) {
	if name == Nominal {
		return Assembly{d, d.Kind.arrangement.Nominal(d.Sensor()), "", nil}, nil
	}
	g, err := d.Geometry(ctx, folders, name)
	if err != nil {
		return Assembly{}, err
	}
	layout, err := g.Snap()
	return Assembly{d, layout, name + GeometryEnding, g}, err
}

// Geometry reads NAME.geom, and fits it to the detector. It needs the ctx of a lookup.
func (d *Detector) Geometry(ctx context.Context, folders *inputs.Folders, name string) (*geometry.Geometry, error) {
	file, err := folders.Find(ctx, name, GeometryEnding)
	if err != nil {
		return nil, err
	}
	parsed, err := inputs.Parse(ctx, file, geometry.MaxFileSize, func(_ context.Context, r io.Reader) (*geometry.File, int64, error) {
		content, err := io.ReadAll(r)
		if err != nil {
			return nil, 0, err
		}
		parsed, err := geometry.Parse(file.Location.String(), content)
		if err != nil {
			return nil, 0, err
		}
		return parsed, parsed.Weight(), nil
	})
	if err != nil {
		return nil, err
	}
	return parsed.Fit(d.Sensor())
}

// Assemble makes one image of the modules, with gaps between the tiles.
func (a Assembly) Assemble(e labelled.Entries) (labelled.Entries, error) {
	pixel := a.detector.Kind.pixel
	e.Geometry = a.file
	e, err := a.detector.arrange(e, a.layout,
		labelled.Axis{Name: "y", Beam: float64(a.layout.CentreY), Pitch: pixel.Y},
		labelled.Axis{Name: "x", Beam: float64(a.layout.CentreX), Pitch: pixel.X})
	return e.OnGrid(labelled.Grid{Experiment: a.experiment}), err
}

func (a Assembly) experiment(context.Context) (diffraction.Experiment, error) {
	e, kind := diffraction.New(), a.detector.Kind
	e.Texts[diffraction.Detector], e.Numbers[diffraction.PixelSize] = kind.Name, []float64{kind.pixel.X, kind.pixel.Y}
	if a.geometry != nil {
		a.geometry.Describe(&e, a.layout)
	}
	return e, nil
}

func (d *Detector) arrange(e labelled.Entries, layout *geometry.Layout, y, x labelled.Axis) (labelled.Entries, error) {
	if !d.HasImages(e) {
		return e, fault.New(fault.ErrInvalid, "it needs images with all modules and all their pixels, and these entries are %v", e.EntryShape())
	}
	if err := d.checkModuleSize(); err != nil {
		return e, err
	}
	gaps := labelled.Gaps{Where: array.Constant(array.Boolean, e.Values.Shape(), []byte{0})}
	if e.Gaps != nil {
		gaps = *e.Gaps
	}
	gaps.Where = place(gaps.Where, layout, []byte{1})
	e.Gaps, e.Axes = nil, slices.Concat(e.Axes[1:len(e.Axes)-2], []labelled.Axis{y, x})
	e = e.Rearrange(func(a array.Array) array.Array { return place(a, layout, make([]byte, a.DType().Size)) })
	return e.WithGaps(gaps), nil
}

func (d *Detector) checkModuleSize() error {
	if s := d.Sensor(); s.SS*s.FS > maxModulePixels {
		return fault.New(fault.ErrTooLarge, "a module of %d by %d pixels is over the limit of %d", s.SS, s.FS, maxModulePixels)
	}
	return nil
}
