package format

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/array"
	"runfs/internal/labelled"
)

// mostSpacedSteps bounds the coordinates that are read to see whether they are evenly spaced.
const mostSpacedSteps = 1 << 20

// nrrdAxes is the lines that name the axes and, unless they lie in a space, place those that are evenly spaced.
func nrrdAxes(ctx context.Context, e labelled.Entries, inSpace bool) (string, error) {
	axes := e.AllAxes()
	if !slices.ContainsFunc(axes, func(axis labelled.Axis) bool { return axis.Name != "" }) {
		return "", nil
	}
	var labels, units, firsts, spacings, centres string
	isPlaced := false
	for _, axis := range slices.Backward(axes) {
		labels += ` "` + headerText(axis.Name) + `"`
		if inSpace {
			continue
		}
		first, spacing, err := evenSpacing(ctx, axis.Coordinates)
		if err != nil {
			return "", err
		}
		centre := " node"
		if math.IsNaN(spacing) {
			axis.Units, centre = "", " ???"
		} else {
			isPlaced = true
		}
		units, centres = units+` "`+headerText(axis.Units)+`"`, centres+centre
		firsts, spacings = firsts+" "+nrrdNumber(first), spacings+" "+nrrdNumber(spacing)
	}
	if !isPlaced {
		return "labels:" + labels + "\n", nil
	}
	return fmt.Sprintf("labels:%s\nunits:%s\ncenters:%s\naxis mins:%s\nspacings:%s\n", labels, units, centres, firsts, spacings), nil
}

func nrrdNumber(x float64) string { return strings.ToLower(strconv.FormatFloat(x, 'g', 15, 64)) }

// evenSpacing is NaN unless each coordinate, of which there may be none, is within a thousandth of a step of its place.
func evenSpacing(ctx context.Context, coordinates array.Array) (first, spacing float64, err error) {
	unknown := math.NaN()
	if coordinates == nil || !coordinates.DType().IsReal() || array.Len(coordinates) < 2 || array.Len(coordinates) > mostSpacedSteps {
		return unknown, unknown, nil
	}
	data := make([]byte, 8*array.Len(coordinates))
	if err := array.Convert(coordinates, array.Float64).Read(ctx, 0, data); err != nil {
		return 0, 0, err
	}
	places := array.View[float64](data)
	first, spacing = places[0], (places[len(places)-1]-places[0])/float64(len(places)-1)
	for i, place := range places {
		if isNear := math.Abs(first+float64(i)*spacing-place) < math.Abs(spacing)/1000; !isNear {
			return unknown, unknown, nil
		}
	}
	return first, spacing, nil
}
