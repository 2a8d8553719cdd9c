package preview

import (
	"image/color"
	"math"
	"testing"

	"gonum.org/v1/plot"

	"runfs/internal/array"
	"runfs/internal/labelled"
)

func listed(values ...float64) array.Array {
	return floats(func(i int64) float64 { return values[i] }, int64(len(values)))
}

func curveOf(places, values array.Array) Spec {
	return Spec{Data: values, Axes: []labelled.Axis{{Name: "position", Coordinates: places}}, Single: true}
}

func TestValuesAreDrawnAtTheirCoordinates(t *testing.T) {
	// The scan runs backwards, so the larger mean is on the left. The step between has no mean.
	picture, _ := render(t, curveOf(listed(3, 2, 1), listed(10, math.NaN(), 20)))
	left, right := extent(picture, lineColour, 0, 250), extent(picture, lineColour, 550, pictureWidth)
	if left.Empty() || right.Empty() || left.Max.Y >= right.Min.Y {
		t.Errorf("the left point is at %v, and the right at %v", left, right)
	}
	if middle := extent(picture, lineColour, 250, 550); !middle.Empty() {
		t.Errorf("a line crosses the step without a mean, at %v", middle)
	}
}

func TestAFewGroupsEachHaveACurve(t *testing.T) {
	// The first group is low, and the second has no values.
	values := floats(func(i int64) float64 { return []float64{1, math.NaN(), 9}[i/20] }, 3, 20)
	picture, _ := render(t, Spec{Data: values, Axes: []labelled.Axis{{Name: "state", Coordinates: listed(0, 1, 2)}, {}}, Single: true})
	first, third := extent(picture, lineColour, 200, 400), extent(picture, palette().Convert(lineStyles[2].Color).(color.RGBA), 200, 400)
	if first.Dx() < 150 || third.Dx() < 150 || first.Min.Y < pictureHeight/2 || third.Min.Y > pictureHeight/2 {
		t.Errorf("the curves are at %v and %v", first, third)
	}
}

func TestOddStatisticsHaveAPicture(t *testing.T) {
	words := array.FromBytes(array.DType{Kind: array.Bytes, Size: 2}, []int64{2}, []byte("\x00\x00on"))
	for _, spec := range []Spec{
		curveOf(listed(), listed()),
		curveOf(listed(5), listed(math.Inf(1))),
		curveOf(listed(5), listed(0)),
		curveOf(listed(-1e308, 1e308), listed(1e-300, 2e-300)),
		curveOf(listed(1, math.Inf(1)), listed(1, 2)),
		curveOf(words, listed(1, 2)),
		{Data: floats(constant(3)), Single: true},
		{Data: floats(noise, 2, 1, 20), Axes: []labelled.Axis{{Coordinates: words}, {}, {Coordinates: floats(constant(1), 20)}}, Single: true},
	} {
		if png, err := PNG(t.Context(), spec); err != nil || int64(len(png)) != Size {
			t.Errorf("%v: %d bytes, %v", spec, len(png), err)
		}
	}
}

func TestOnlyEvenCoordinatesMeasureTheSideOfAMap(t *testing.T) {
	var even, uneven plot.Axis
	for axis, place := range map[*plot.Axis]func(int64) float64{
		&even: func(i int64) float64 { return 700.5 + float64(i) }, &uneven: func(i int64) float64 { return float64(i * i) },
	} {
		r := ruler{labelled.Axis{Name: "energy", Units: "eV", Coordinates: floats(place, 20)}, 20}
		if err := r.alongCells(t.Context(), axis); err != nil || axis.Label.Text != "energy (eV)" {
			t.Fatal(axis.Label.Text, err)
		}
	}
	if even.Min != 700 || even.Max != 720 {
		t.Errorf("even bins run from %v to %v", even.Min, even.Max)
	}
	if tick := uneven.Tick.Marker.Ticks(uneven.Min, uneven.Max)[1]; tick.Value != 5 || tick.Label != "25" {
		t.Errorf("the second tick of uneven groups is %v", tick)
	}
}
