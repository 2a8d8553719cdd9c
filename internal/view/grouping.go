package view

import (
	"context"

	"runfs/internal/array"
	"runfs/internal/array/bins"
	"runfs/internal/array/reduce"
	"runfs/internal/labelled"
)

// Grouping is one @by: it says how statistics divide the entries. With no Ref, Vector or Scan, it is by their positions.
type Grouping struct {
	Column string // what tells the groups apart
	Ref    *Ref
	Vector string // the name of one that has IDs
	Scan   *Scan
	// Bins is nil for a scan, and for a group of each value.
	Bins *bins.Bins
}

// Scan is the steps of a motor, by train.
type Scan struct {
	reduce.Scan
	Trains []uint64 // of the readings
	Units  string
}

// WeightsFor is the weight of each of some entries, as float64, and NaN for one that has none. It is nil if the REF is.
func WeightsFor(ctx context.Context, weights *Ref, e labelled.Entries) (array.Array, error) {
	if weights == nil {
		return nil, nil
	}
	paired, err := weights.For(ctx, e)
	if err != nil {
		return nil, err
	}
	return paired.AsFloats(), nil
}
