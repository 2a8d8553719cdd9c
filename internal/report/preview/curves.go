package preview

import (
	"context"
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// lineStyles tell a few curves apart, with the colours that the palette has for lines.
var lineStyles = []draw.LineStyle{
	{Color: lineColour, Width: 1.3},
	{Color: black, Width: 1.3, Dashes: []vg.Length{7, 4}},
	{Color: color.RGBA{140, 172, 208, 255}, Width: 2.5},
	{Color: color.RGBA{130, 130, 130, 255}, Width: 1.3, Dashes: []vg.Length{2, 3}},
}

// hasFewCurves reports whether a statistic with those axes reads better as a curve for each row than as a map.
func (s Spec) hasFewCurves(axes []int64) bool {
	return s.Single && len(axes) == 2 && axes[0] <= int64(len(lineStyles)) && axes[0] < axes[1] && axes[1] <= exactBuckets && s.ruler(1) != nil
}

// drawCurves has a line for each of a few groups, such as pumped and not.
func (s Spec) drawCurves(ctx context.Context, r *reader, groups, length int64) (*image.Paletted, error) {
	var points []bucket
	ends, low, high := make([]int, groups), math.Inf(1), math.Inf(-1)
	for group := range groups {
		p := newProfile(0, float64(length-1))
		if err := p.addTrace(ctx, r, group*length, length); err != nil {
			return nil, err
		}
		points = append(points, p.filled()...)
		ends[group] = len(points)
	}
	if len(points) == 0 {
		return s.drawMessage(noFiniteValues), nil
	}
	for _, point := range points {
		low, high = min(low, point.low), max(high, point.high)
	}
	y, chart, names, start := valueScale(low, high, 0.15), newGridPlot(), s.ruler(1), 0
	chart.Legend.Top, chart.Legend.Padding, chart.Legend.TextStyle.Font = true, 5, sans(13)
	for group, end := range ends {
		name, err := names.text(ctx, int64(group))
		if err != nil {
			return nil, err
		}
		chart.Legend.Add(names.name()+" = "+name+" "+printable(names.axis.Units), &plotter.Line{LineStyle: lineStyles[group]})
		if start < end {
			chart.Add(curve{stretches(points[start:end], 1), y, lineStyles[group], false, length <= maxDotted})
		}
		start = end
	}
	y.apply(&chart.Y, y.label(s.quantity(), s.Units))
	setAxis(&chart.X, s.stepLabel(0, "index"), -0.5, float64(length)-0.5, wholeTicks(float64(length), pictureWidth-100))
	return s.drawChart(ctx, chart, s.ruler(0), points, r.note())
}
