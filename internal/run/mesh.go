package run

import (
	"math"
	"slices"

	"runfs/internal/array"
	"runfs/internal/index"
	"runfs/internal/labelled"
)

// Meshes is Parts whose entries may lie on a grid in space.
type Meshes interface {
	// Mesh is nil if they do not, or if it is not known.
	Mesh(part int) (*labelled.Mesh, error)
	// Axes has one for each axis of an entry. It is nil for particles.
	Axes(part int) []MeshAxis
}

// sharedMesh is what the grids of all rows have in common: a moving window has no one origin.
func sharedMesh(meshes Meshes, rows *index.Rows) (shared *labelled.Mesh, err error) {
	for _, part := range rows.Parts() {
		mesh, err := meshes.Mesh(part.Part)
		switch {
		case mesh == nil || shared != nil && !slices.Equal(mesh.Spacing, shared.Spacing):
			return nil, err
		case shared == nil:
			shared = mesh
		case !slices.Equal(mesh.Origin, shared.Origin):
			shared.Origin = nil
		}
	}
	return shared, nil
}

// MeshAxis is one axis of a mesh in one part.
type MeshAxis struct {
	Name string
	// HasGrid says that step i is at (Offset + (i + Position) * Spacing) * Metres.
	HasGrid                           bool
	Offset, Position, Spacing, Metres float64
}

func (a MeshAxis) coordinates(steps int64) array.Array {
	return array.Compute(array.Float64, steps, func(i int64) (uint64, error) {
		// The conversion rules out a fused multiply-add.
		return math.Float64bits((a.Offset + float64((float64(i)+a.Position)*a.Spacing)) * a.Metres), nil
	})
}

// meshAxes is what the axes of rows of one shape have in common. formed is one of their parts, or stands for them.
func meshAxes(meshes Meshes, rows *index.Rows, formed int, shape []int64) []labelled.Axis {
	shared := slices.Clone(meshes.Axes(formed))
	if shared == nil {
		return nil
	}
	for _, part := range rows.Parts() {
		for i, axis := range meshes.Axes(part.Part) {
			if axis.Name != shared[i].Name {
				shared[i].Name = ""
			}
			shared[i].HasGrid = shared[i].HasGrid && axis.HasGrid
		}
	}
	axes := make([]labelled.Axis, len(shared))
	for i, axis := range shared {
		axes[i] = (labelled.Axis{Name: axis.Name, OfField: true})
		if axis.Name == "" || !axis.HasGrid {
			continue
		}
		axes[i].Units, axes[i].InTrain = "m", func(train uint64) array.Array {
			if first, count := rows.Bounds(train); count > 0 {
				return meshes.Axes(rows.Stretch(first).Part)[i].coordinates(shape[i])
			}
			return nil
		}
	}
	return axes
}
