package convention

import (
	"context"
	"path"
	"slices"

	"runfs/internal/h5"
	"runfs/internal/labelled"
)

// dimensionScales is how netCDF-4 names its dimensions, and h5py its dims.
func (r *reader) dimensionScales(ctx context.Context, p *Place, shape []int64) []labelled.Axis {
	scales := scalePaths(r.attributes(p))
	isScale := r.attribute(p, "CLASS") == "DIMENSION_SCALE" && len(shape) > 0
	if !isScale && len(slices.Concat(scales...)) == 0 {
		return nil
	}
	axes := make([]labelled.Axis, len(shape))
	for i, steps := range shape {
		switch {
		case i < len(scales) && len(scales[i]) > 0 && scales[i][0] != "":
			axes[i] = fitted(r.vector(ctx, r.open(p, scales[i][0]), path.Base(scales[i][0])), steps)
		case i == 0 && isScale:
			axes[i] = fitted(r.vector(ctx, p, p.Name), steps)
		}
		axes[i].OfField = true
	}
	return axes
}

// scalePaths is the dimension scales that are attached to each axis. A path is empty for a reference to nothing.
func scalePaths(attributes h5.Attributes) [][]string {
	axes, _ := attributes.Value("DIMENSION_LIST").([]any)
	paths := make([][]string, len(axes))
	for i, axis := range axes {
		scales, _ := axis.([]any)
		for _, scale := range scales {
			path, _ := scale.(string)
			paths[i] = append(paths[i], path)
		}
	}
	return paths
}
