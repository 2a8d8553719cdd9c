package diffraction

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"runfs/internal/quantity"
)

type measure struct {
	unit     quantity.Unit
	count    int
	positive bool
}

var measures = map[Line]measure{
	PixelSize:       {quantity.Metre, 2, true},
	SensorThickness: {quantity.Metre, 1, true},
	ExposureTime:    {quantity.Second, 1, true},
	ExposurePeriod:  {quantity.Second, 1, true},
	CountCutoff:     {quantity.Count, 1, true},
	Wavelength:      {quantity.Angstrom, 1, true},
	Distance:        {quantity.Metre, 1, true},
	BeamXY:          {quantity.Pixel, 2, false},
	StartAngle:      {quantity.Degree, 1, false},
	AngleIncrement:  {quantity.Degree, 1, false},
}

// Measured is the lines that have numbers, by name.
func Measured() []Line { return slices.Sorted(maps.Keys(measures)) }

// Unit is false for a line that is not Measured.
func (l Line) Unit() (quantity.Unit, bool) {
	m, measured := measures[l]
	return m.unit, measured
}

// Set gives a line its numbers, in the line's own unit, unless they cannot be right.
func (e Experiment) Set(line Line, values ...float64) error {
	m := measures[line]
	if line == PixelSize && len(values) == 1 {
		values = []float64{values[0], values[0]}
	}
	if len(values) != m.count {
		return fmt.Errorf("it takes %s, with a point for decimals", map[int]string{1: "one number", 2: "two numbers, x and y"}[m.count])
	}
	for _, x := range values {
		if !(math.Abs(x) < 1e20) || m.positive && x <= 0 {
			return fmt.Errorf("%v %s is out of range", x, m.unit.Symbol)
		}
	}
	e.Numbers[line] = values
	return nil
}
