package preview

import (
	"context"
	"image"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// maxDotted is the most points that each get a dot.
const maxDotted = 150

const noFiniteValues = "No finite values were found"

// drawProfile has places with that label along the bottom, unless there is a ruler.
func (s Spec) drawProfile(ctx context.Context, p *profile, xLabel string, x *ruler, note string) (*image.Paletted, error) {
	buckets := p.filled()
	if len(buckets) == 0 {
		return s.drawMessage(noFiniteValues), nil
	}
	low, high, hasBand := buckets[0].low, buckets[0].high, false
	for _, b := range buckets {
		low, high, hasBand = min(low, b.low), max(high, b.high), hasBand || b.low < b.high
	}
	if hasBand {
		note = joinNotes(note, "line: mean, shade: min to max")
	}
	if p.skipped > 0 {
		note = joinNotes(note, grouped(p.skipped)+" not finite")
	}
	y, chart, extra := valueScale(low, high, 0.05), newGridPlot(), max((p.last-p.first)*0.02, 0.5)
	usualStep := (p.last - p.first + 1) / float64(len(p.buckets))
	if x == nil {
		usualStep = medianStep(buckets)
	}
	chart.Add(curve{stretches(buckets, usualStep), y, lineStyles[0], hasBand, len(buckets) <= maxDotted})
	y.apply(&chart.Y, y.label(s.quantity(), s.Units))
	setAxis(&chart.X, xLabel, p.first-extra, p.last+extra, wholeTicks(p.last, pictureWidth-100))
	return s.drawChart(ctx, chart, x, buckets, note)
}

// drawChart first moves the buckets of the chart's curves to their coordinates, if there is a ruler.
func (s Spec) drawChart(ctx context.Context, chart *plot.Plot, x *ruler, buckets []bucket, note string) (*image.Paletted, error) {
	if x != nil {
		if err := x.alongCurve(ctx, &chart.X, buckets); err != nil {
			return nil, err
		}
	}
	f := newFigure(s.Title, joinNotes(note, s.Note))
	chart.Draw(f.body)
	return f.finish(), nil
}

func newGridPlot() *plot.Plot {
	chart, grid := newPlot(), plotter.NewGrid()
	grid.Vertical = draw.LineStyle{Color: gridColour, Width: 1}
	grid.Horizontal = grid.Vertical
	chart.Add(grid)
	chart.X.Padding, chart.Y.Padding = 4, 4
	return chart
}

// curve draws the means of buckets as a line, over a band of their ranges.
type curve struct {
	stretches       [][]bucket
	y               scale
	line            draw.LineStyle
	hasBand, dotted bool
}

// Plot implements plot.Plotter.
func (c curve) Plot(canvas draw.Canvas, chart *plot.Plot) {
	toX, toY := chart.Transforms(&canvas)
	for _, stretch := range c.stretches {
		var means, lows, highs []vg.Point
		for _, b := range stretch {
			at := func(y float64) vg.Point { return vg.Point{X: toX(b.x.value), Y: toY(c.y.shown(y))} }
			means, lows, highs = append(means, at(b.y.value)), append(lows, at(b.low)), append(highs, at(b.high))
		}
		if c.hasBand && len(stretch) == 1 {
			canvas.StrokeLines(draw.LineStyle{Color: bandColour, Width: 5}, []vg.Point{lows[0], highs[0]})
		} else if c.hasBand {
			slices.Reverse(highs)
			canvas.FillPolygon(bandColour, append(lows, highs...))
		}
		canvas.StrokeLines(c.line, means)
		if c.dotted || len(stretch) == 1 {
			for _, point := range means {
				canvas.DrawGlyph(draw.GlyphStyle{Color: c.line.Color, Radius: 2.5, Shape: draw.CircleGlyph{}}, point)
			}
		}
	}
}

func medianStep(buckets []bucket) float64 {
	var steps []float64
	for i, b := range buckets[1:] {
		steps = append(steps, b.x.value-buckets[i].x.value)
	}
	slices.Sort(steps)
	if len(steps) == 0 {
		return 0
	}
	return steps[len(steps)/2]
}

// stretches cuts the buckets at gaps, so that no line suggests values that are missing.
func stretches(buckets []bucket, usualStep float64) (parts [][]bucket) {
	start := 0
	for i, b := range buckets[1:] {
		if b.x.value-buckets[i].x.value > 1.9*usualStep {
			parts, start = append(parts, buckets[start:i+1]), i+1
		}
	}
	return append(parts, buckets[start:])
}
