package detector

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"

	"runfs/internal/array"
	"runfs/internal/inputs"
	"runfs/internal/run/detector/geometry"
)

// Geometries names the .geom files that fit the detector. It needs the ctx of a lookup.
func (d *Detector) Geometries(ctx context.Context, folders *inputs.Folders) ([]string, error) {
	all, err := folders.Names(ctx, GeometryEnding)
	return slices.DeleteFunc(all, func(name string) bool {
		_, err := d.Geometry(ctx, folders, name)
		return err != nil
	}), cmp.Or(err, ctx.Err())
}

// Positions is (modules, ss, fs, 3): the x, y and z of each pixel's centre in NAME.geom, in
// metres. It needs the ctx of a lookup.
func (d *Detector) Positions(ctx context.Context, folders *inputs.Folders, name string) (array.Array, error) {
	g, err := d.Geometry(ctx, folders, name)
	if err != nil {
		return nil, err
	}
	return positions{g}, cmp.Or(g.CheckShift(), d.checkModuleSize())
}

type positions struct{ *geometry.Geometry }

func (p positions) DType() array.DType { return array.Float64 }

func (p positions) Read(ctx context.Context, first int64, dst []byte) error {
	shape := p.Shape()
	row := make([]float64, 3*shape[2])
	for length := int64(len(row)); len(dst) > 0; {
		p.Positions(first/length/shape[1], first/length%shape[1], row)
		for _, value := range row[first%length : min(length, first%length+int64(len(dst)/8))] {
			binary.LittleEndian.PutUint64(dst, math.Float64bits(value))
			first, dst = first+1, dst[8:]
		}
	}
	return ctx.Err()
}
