package selector

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/array"
	"runfs/internal/array/bins"
	"runfs/internal/array/reduce"
	"runfs/internal/fault"
	"runfs/internal/inputs"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/run/detector"
	"runfs/internal/work"
)

func parseRadial(s Selector) (Func, error) {
	fields := strings.Split(s.Argument, ",")
	name := names.Unescape(fields[0])
	var around func(*bins.Bins) Func
	switch {
	case len(fields) == 3:
		centre, err := parseList(fields[0]+","+fields[1], parseCoordinate)
		if err != nil {
			return nil, err
		}
		around = func(b *bins.Bins) Func { return aroundCentre(s, centre[0], centre[1], b) }
	case len(fields) == 2 && strings.HasSuffix(name, ".npy"):
		around = func(b *bins.Bins) Func { return overArray(s, strings.TrimSuffix(name, ".npy"), b) }
	case len(fields) == 2 && strings.HasSuffix(name, detector.GeometryEnding):
		around = func(b *bins.Bins) Func { return overQ(s, strings.TrimSuffix(name, detector.GeometryEnding), b) }
	default:
		return nil, errors.New("it takes a centre, an array or a geometry, and then bins")
	}
	return s.withBins(fields[len(fields)-1], bins.Parse, around)
}

func parseCoordinate(text string) (float64, error) {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, fmt.Errorf("%q is not a place in pixels", text)
	}
	return x, nil
}

// indexedShape is that of a key's entry, or of all of a dataset.
func indexedShape(e labelled.Entries) []int64 {
	if e.Rows == nil {
		return e.Values.Shape()
	}
	return e.EntryShape()
}

func aroundCentre(s Selector, y, x float64, b *bins.Bins) Func {
	return adding(binning(s, func(e labelled.Entries, fill string) (labelled.Entries, error) {
		shape := indexedShape(e)
		if len(shape) < 2 {
			return e, fault.New(fault.ErrInvalid, "it needs images, and the shape is %v", shape)
		}
		image := shape[len(shape)-2:]
		pixels := reduce.Pixels{ID: work.ID{}.With(s.Text, fmt.Sprint(image)), Places: distances(image, y, x)}
		return e.Profile(b, pixels, labelled.Axis{Name: "radius", Units: "pixel"}, fill)
	}))
}

func distances(image []int64, y, x float64) array.Array {
	return array.Reshape(array.Compute(array.Float64, array.Count(image), func(i int64) (uint64, error) {
		dy, dx := float64(i/image[1])-y, float64(i%image[1])-x
		// Unlike Hypot this is exact where it can be, and the conversions forbid fused multiply-adds.
		return math.Float64bits(math.Sqrt(float64(dy*dy) + float64(dx*dx))), nil
	}), image)
}

func overArray(s Selector, name string, b *bins.Bins) Func {
	return func(ctx context.Context, v *Narrowed) error {
		file, err := v.Inputs.Find(ctx, name, ".npy")
		if err != nil {
			return fmt.Errorf("%s: %w", s.Text, err)
		}
		places, err := file.NPY(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Text, err)
		}
		pixels, image := reduce.Pixels{ID: file.ID(), Places: places}, places.Shape()
		v.Add(binning(s, func(e labelled.Entries, fill string) (labelled.Entries, error) {
			if shape := indexedShape(e); len(image) == 0 || !slices.Equal(shape[max(0, len(shape)-len(image)):], image) {
				return e, fault.New(fault.ErrInvalid, "%s has the shape %v, which is not that of the last axes of %v", file.Location, image, shape)
			}
			return e.Profile(b, pixels, labelled.Axis{Name: "radius"}, fill)
		}))
		return nil
	}
}

func overQ(s Selector, name string, b *bins.Bins) Func {
	return inDetector(s, func(ctx context.Context, v *Narrowed, d *detector.Detector) error {
		scattering, err := d.Scattering(ctx, v.Inputs, name)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Text, err)
		}
		id := inputs.Used(ctx).Mix(v.ID.With(s.Text))
		v.Add(binning(s, func(e labelled.Entries, fill string) (labelled.Entries, error) {
			return scattering.Profile(e, b, id, fill)
		}))
		return nil
	})
}
