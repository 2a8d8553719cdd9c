package preview

import (
	"bytes"
	"context"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"

	"runfs/internal/array"
	"runfs/internal/labelled"
)

const (
	// Whether coordinates are evenly spaced is judged from so many.
	spacingSamples = 64
	mostTickRunes  = 14
	mostNameRunes  = 48
)

// A ruler puts the coordinates of an axis on one side of a chart.
type ruler struct {
	axis  labelled.Axis
	steps int64
}

// drawn is one of the last axes that are drawn, counted from 0 for the very last, and its length.
func (s Spec) drawn(fromLast int) (labelled.Axis, int64) {
	shape := s.Data.Shape()
	for i, axis := range slices.Backward(s.Axes) {
		if shape[i] == 1 && array.Count(shape) > 1 {
			continue
		}
		if fromLast--; fromLast < 0 {
			return axis, shape[i]
		}
	}
	return labelled.Axis{}, 0
}

// ruler is that of a drawn axis. It is nil without coordinates.
func (s Spec) ruler(fromLast int) *ruler {
	if axis, steps := s.drawn(fromLast); axis.Coordinates != nil {
		return &ruler{axis, steps}
	}
	return nil
}

// stepLabel is for a drawn axis that has no ruler, and so counts its steps.
func (s Spec) stepLabel(fromLast int, step string) string {
	if axis, _ := s.drawn(fromLast); axis.Name != "" {
		return shortened(printable(axis.Name), mostNameRunes) + " (" + step + ")"
	}
	return step
}

func (r *ruler) element(ctx context.Context, step int64) ([]byte, error) {
	element := make([]byte, r.axis.Coordinates.DType().Size)
	return element, r.axis.Coordinates.Read(ctx, step, element)
}

// numbers is the coordinates of some steps, or nil unless all are finite numbers.
func (r *ruler) numbers(ctx context.Context, steps []int64) ([]float64, error) {
	t, numbers := r.axis.Coordinates.DType(), make([]float64, len(steps))
	for i, step := range steps {
		element, err := r.element(ctx, step)
		if err != nil || !t.IsReal() {
			return nil, err
		}
		if numbers[i] = array.Float64At(t, element, 0); !isFinite(numbers[i]) {
			return nil, nil
		}
	}
	return numbers, nil
}

// measure lets a chart's axis run over the coordinates, as a scale shows them.
func (r *ruler) measure(axis *plot.Axis, s scale) {
	whole := r.axis.Coordinates.DType().Kind != array.Float && s.exponent == 0
	setAxis(axis, s.label(r.name(), r.axis.Units), s.low, s.high, ticks{most: 8, whole: whole})
}

func (r *ruler) name() string { return shortened(printable(r.axis.Name), mostNameRunes) }

// enumerate lets a chart's axis run over the steps, and writes the coordinates of some beside them.
func (r *ruler) enumerate(ctx context.Context, axis *plot.Axis) (err error) {
	low, high := -0.5, float64(r.steps)-0.5
	marks := ticks{most: 8, whole: true}.Ticks(low, high)
	for i := range marks {
		if marks[i].Label, err = r.text(ctx, int64(marks[i].Value)); err != nil {
			return err
		}
	}
	setAxis(axis, scale{}.label(r.name(), r.axis.Units), low, high, plot.ConstantTicks(marks))
	return nil
}

func (r *ruler) text(ctx context.Context, step int64) (string, error) {
	element, err := r.element(ctx, step)
	return shortened(printable(tickText(r.axis.Coordinates.DType(), element)), mostTickRunes), err
}

func tickText(t array.DType, element []byte) string {
	switch {
	case t.Kind == array.Float:
		return strconv.FormatFloat(array.Float64At(t, element, 0), 'g', 6, 64)
	case t.IsReal():
		return strconv.FormatFloat(array.Float64At(t, element, 0), 'f', -1, 64)
	}
	return string(bytes.TrimRight(element, "\x00")) + " " // an empty label would be a minor tick's
}

// alongCells is for a side of an image, whose cells are of one size. So it measures only coordinates that rise evenly.
func (r *ruler) alongCells(ctx context.Context, axis *plot.Axis) error {
	steps := make([]int64, min(r.steps, spacingSamples))
	for i := range steps {
		steps[i] = spread(int64(i), int64(len(steps)), r.steps-1)
	}
	places, err := r.numbers(ctx, steps)
	if err != nil {
		return err
	}
	even := len(places) > 1 && r.axis.Coordinates.DType().Kind != array.Bool
	var pitch float64
	if even {
		pitch = (places[len(places)-1] - places[0]) / float64(r.steps-1)
		even = pitch > 0 && isFinite(pitch*float64(r.steps))
	}
	// A place may be off by a small part of a cell, or by a pixel.
	for i := 0; even && i < len(places); i++ {
		even = math.Abs(places[i]-places[0]-pitch*float64(steps[i])) <= pitch*max(0.05, float64(r.steps)/maxCells)
	}
	if !even || r.steps <= 8 {
		return r.enumerate(ctx, axis)
	}
	r.measure(axis, valueScale(places[0]-pitch/2, places[len(places)-1]+pitch/2, 0))
	return nil
}

// alongCurve moves the buckets of a curve from their steps to their coordinates, if those are numbers.
func (r *ruler) alongCurve(ctx context.Context, axis *plot.Axis, buckets []bucket) error {
	// The ends show the whole axis, even where it has no values.
	steps := []int64{0, r.steps - 1}
	for _, b := range buckets {
		steps = append(steps, int64(math.Round(b.x.value)))
	}
	places, err := r.numbers(ctx, steps)
	if err != nil {
		return err
	}
	if places == nil {
		return r.enumerate(ctx, axis)
	}
	s := valueScale(slices.Min(places), slices.Max(places), 0.03)
	for i := range buckets {
		buckets[i].x.value = s.shown(places[2+i])
	}
	r.measure(axis, s)
	return nil
}
