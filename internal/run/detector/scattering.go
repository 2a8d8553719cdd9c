package detector

import (
	"context"
	"encoding/binary"
	"math"

	"runfs/internal/array"
	"runfs/internal/array/bins"
	"runfs/internal/array/reduce"
	"runfs/internal/inputs"
	"runfs/internal/labelled"
	"runfs/internal/run/detector/geometry"
	"runfs/internal/work"
)

// Scattering is a way to find the q of each pixel.
type Scattering struct {
	detector *Detector
	geometry geometry.Scattering
}

// Scattering reads NAME.geom. It needs the ctx of a lookup.
func (d *Detector) Scattering(ctx context.Context, folders *inputs.Folders, name string) (Scattering, error) {
	g, err := d.Geometry(ctx, folders, name)
	if err != nil {
		return Scattering{}, err
	}
	placed, err := g.Scattering()
	return Scattering{d, placed}, err
}

// Profile is labelled.Entries.Profile over q, for the axes that Slab joins. id stands for the geometry.
func (s Scattering) Profile(e labelled.Entries, b *bins.Bins, id work.ID, fill string) (labelled.Entries, error) {
	slab, err := s.detector.Slab(e)
	if err != nil {
		return e, err
	}
	image := e.EntryShape()
	if len(image) > 3 { // another axis lies between the modules and their pixels
		e, image = slab, slab.EntryShape()[len(image)-3:]
	}
	pixels := reduce.Pixels{
		ID: id, Places: perPixel{s.geometry.Geometry, image, s.geometry.Q}, Weights: perPixel{s.geometry.Geometry, image, geometry.SolidAngle},
	}
	return e.Profile(b, pixels, labelled.Axis{Name: "q", Units: "1/nm"}, fill)
}

// perPixel is a function of each pixel's position.
type perPixel struct {
	geometry *geometry.Geometry
	shape    []int64
	of       func(x, y, z float64) float64
}

func (p perPixel) DType() array.DType { return array.Float64 }
func (p perPixel) Shape() []int64     { return p.shape }

func (p perPixel) Read(ctx context.Context, first int64, dst []byte) error {
	rows, columns := p.geometry.Shape()[1], p.geometry.Shape()[2]
	row := make([]float64, 3*columns)
	for len(dst) > 0 {
		p.geometry.Positions(first/columns/rows, first/columns%rows, row)
		for xyz := row[3*(first%columns):]; len(xyz) > 0 && len(dst) > 0; xyz = xyz[3:] {
			binary.LittleEndian.PutUint64(dst, math.Float64bits(p.of(xyz[0], xyz[1], xyz[2])))
			first, dst = first+1, dst[8:]
		}
	}
	return ctx.Err()
}
