package cbf

import (
	"math"

	"runfs/internal/array"
	"runfs/internal/fault"
)

// Markers are what stands for a pixel that has no value, and for one that the detector calls bad.
type Markers struct{ Gap, Bad int32 }

// The markers that readers know.
const gap, bad = -1, -2

// ParseMarkers takes the argument of @fill, which may be empty.
func ParseMarkers(fill string) (Markers, error) {
	if fill == "" {
		return Markers{gap, bad}, nil
	}
	number, isNumber := array.ParseElement(array.Float64, fill)
	if isNumber {
		if pixel, fits := toPixel(array.Float64, number); fits {
			return Markers{pixel, pixel}, nil
		}
	}
	return Markers{}, fault.New(fault.ErrInvalid, "@fill=%s: the int32 of a CBF cannot hold that; without @fill, gaps are -1", fill)
}

// Pixels converts real numbers. isAbsent and isBad have a byte for each, and the bad ones are absent too.
func (m Markers) Pixels(dst []int32, t array.DType, values, isAbsent, isBad []byte) error {
	for i := range dst {
		fits := true
		switch {
		case isAbsent[i] == 0:
			dst[i], fits = toPixel(t, values[i*t.Size:][:t.Size])
		case isBad[i] == 0:
			dst[i] = m.Gap
		default:
			dst[i] = m.Bad
		}
		if !fits {
			return fault.New(fault.ErrRange, "the value %v does not fit the int32 of a CBF", array.Float64At(t, values, i))
		}
	}
	return nil
}

func toPixel(t array.DType, value []byte) (pixel int32, fits bool) {
	switch t.Kind {
	case array.Uint:
		n := array.LoadUint(value)
		if t.Size > 1 && n == math.MaxUint64>>(64-8*t.Size) {
			return gap, true
		}
		return int32(n), n <= math.MaxInt32
	case array.Int:
		n := array.LoadInt(value)
		pixel, fits = int32(n), n == int64(int32(n))
	default:
		x := math.RoundToEven(array.Float64At(t, value, 0))
		if math.IsNaN(x) {
			return gap, true
		}
		pixel, fits = int32(x), x >= math.MinInt32 && x <= math.MaxInt32
	}
	// Detectors of signed counts mark a bad pixel so, and the step to it from 0 could not be coded.
	// Nor could that from -1 to a saturated neighbour, which they mark with the largest int32.
	if pixel == math.MinInt32 {
		pixel = bad
	}
	return pixel, fits
}
