package preview

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"runfs/internal/array"
)

const (
	imageValues  = 16 << 20
	imageEntries = 32
	maxCells     = 420 // along each axis; about the pixels that there are for it

	// Of an image larger than imageValues, only some rows are read, and if those are
	// longer than maxWholeRow, only some spots in them.
	sampledRows = 256
	maxWholeRow = 32 << 10
	spotRows    = 32
	spots       = 1024
	spotValues  = 32

	maxStretch    = 5 // between the sides of an image, beyond which pixels are not square
	colourBarRoom = 110
	colourBarSize = 18
)

// grid is an image, scaled down to cells that each hold the mean of their finite values.
type grid struct {
	height, width int64
	rows, columns int64
	cells         []mean
}

func newGrid(height, width int64) *grid {
	g := &grid{height: height, width: width, rows: min(height, maxCells), columns: min(width, maxCells)}
	switch {
	case g.hasSpots():
		g.rows = min(height, spotRows)
		g.columns = min(g.columns, spots/g.rows)
	case g.isSampled():
		g.rows = min(height, sampledRows)
	}
	g.cells = make([]mean, g.rows*g.columns)
	return g
}

func (g *grid) isSampled() bool { return g.height*g.width > imageValues }
func (g *grid) hasSpots() bool  { return g.isSampled() && g.width > maxWholeRow }

// add reads the image that starts at an element of the array.
func (g *grid) add(ctx context.Context, r *reader, start int64) error {
	if !g.isSampled() {
		return g.addRange(ctx, r, start, 0, g.height*g.width)
	}
	for row := range g.rows {
		first := spread(2*row+1, 2*g.rows+1, g.height) * g.width
		reads, count := int64(1), g.width
		if g.hasSpots() {
			reads, count = g.columns, spotValues
		}
		for i := range reads {
			if err := g.addRange(ctx, r, start, first+spread(2*i+1, 2*reads+1, g.width-count), count); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *grid) addRange(ctx context.Context, r *reader, start, first, count int64) error {
	perRow, perColumn := float64(g.rows)/float64(g.height), float64(g.columns)/float64(g.width)
	gap := gapValue(r.array.DType())
	return r.each(ctx, start+first, count, func(offset int64, values []float64) error {
		y, x := (first+offset)/g.width, (first+offset)%g.width
		for _, value := range values {
			if isFinite(value) && value != gap {
				g.cell((float64(y)+0.5)*perRow, (float64(x)+0.5)*perColumn).add(value)
			}
			if x++; x == g.width {
				y, x = y+1, 0
			}
		}
		return nil
	})
}

func (g *grid) cell(row, column float64) *mean {
	return &g.cells[min(int64(row), g.rows-1)*g.columns+min(int64(column), g.columns-1)]
}

// contrast is the range of the colour scale, which a few hot pixels must not decide.
func (g *grid) contrast(leftOut string) (low, high float64, note string, ok bool) {
	var values []float64
	for _, cell := range g.cells {
		if cell.count > 0 {
			values = append(values, cell.value)
		}
	}
	if len(values) == 0 {
		return 0, 0, "", false
	}
	if len(values) < len(g.cells) {
		note = "grey: " + leftOut
	}
	slices.Sort(values)
	last, cut := len(values)-1, len(values)/100
	if cut == 0 || values[cut] == values[last-cut] {
		return values[0], values[last], note, true
	}
	return values[cut], values[last-cut], joinNotes("colours: 1st to 99th percentile", note), true
}

// drawImages shows the mean of a sample of entries. Of an entry with more than two axes
// it shows the middle plane, as a mean of planes could mix signal and gain.
func (s Spec) drawImages(ctx context.Context, r *reader, entries int64, axes []int64) (*image.Paletted, error) {
	outer := axes[:len(axes)-2]
	g := newGrid(axes[len(axes)-2], axes[len(axes)-1])
	var plane int64
	var place []string
	for _, extent := range outer {
		plane, place = plane*extent+(extent-1)/2, append(place, strconv.FormatInt((extent-1)/2, 10))
	}
	picked := sampleEntries(entries, min(imageEntries, imageValues/(g.height*g.width)))
	for _, entry := range picked {
		if err := g.add(ctx, r, (entry*array.Count(outer)+plane)*g.height*g.width); err != nil {
			return nil, err
		}
	}
	leftOut := "not finite"
	if t := s.Data.DType(); t.Kind == array.Uint {
		leftOut = strconv.FormatUint(array.LoadUint(array.Largest(t)), 10)
	}
	if r.cause != nil {
		leftOut += " or unreadable"
	}
	low, high, contrastNote, ok := g.contrast(leftOut)
	if !ok {
		return s.drawMessage("Every value that was sampled is " + leftOut), nil
	}
	var notes []string
	if entries > 1 {
		notes = append(notes, "mean of "+describeSample(len(picked), entries))
	}
	if len(outer) > 0 {
		notes = append(notes, fmt.Sprintf("plane [%s]", strings.Join(place, ", ")))
	}
	if g.isSampled() {
		notes = append(notes, "sampled pixels")
	} else if g.rows < g.height || g.columns < g.width {
		notes = append(notes, "binned")
	}
	return s.drawGrid(ctx, g, valueScale(low, high, 0), joinNotes(append(notes, contrastNote, r.note(), s.Note)...))
}

func (s Spec) drawGrid(ctx context.Context, g *grid, colours scale, note string) (*image.Paletted, error) {
	f, y, x := newFigure(s.Title, note), s.ruler(1), s.ruler(0)
	s.Upward = s.Upward || y != nil
	room := draw.Crop(f.body, 0, -colourBarRoom, 0, 0)
	chart, canvas := g.layOut(room, s.Upward)
	chart.X.Label.Text, chart.Y.Label.Text = s.stepLabel(0, "column"), s.stepLabel(1, "row")
	for side, r := range map[*plot.Axis]*ruler{&chart.X: x, &chart.Y: y} {
		if r == nil {
			continue
		}
		if y == nil || x == nil || y.axis.Units == "" || y.axis.Units != x.axis.Units {
			canvas = room // different quantities have no proportions to keep
		}
		if err := r.alongCells(ctx, side); err != nil {
			return nil, err
		}
	}
	chart.Draw(canvas)
	area := chart.DataCanvas(canvas).Rectangle

	bar := newPlot()
	bar.HideX()
	bar.X.Min, bar.X.Max = 0, 1
	colours.apply(&bar.Y, colours.label(s.quantity(), s.Units))
	barCanvas := f.body
	barCanvas.Min.X = canvas.Max.X + margin
	barCanvas.Max.X = bar.DataCanvas(barCanvas).Min.X + colourBarSize
	barCanvas.Min.Y += 30
	bar.Draw(barCanvas)

	picture := f.finish()
	paint(picture, area, func(x, y float64) uint8 {
		if s.Upward {
			y = 1 - y
		}
		if cell := g.cell(y*float64(g.rows), x*float64(g.columns)); cell.count > 0 {
			return scaleIndex(colours.fraction(cell.value))
		}
		return scaleIndex(math.NaN())
	})
	paint(picture, bar.DataCanvas(barCanvas).Rectangle, func(_, y float64) uint8 { return scaleIndex(1 - y) })
	return picture, nil
}

// layOut returns the axes, with row 0 at the top unless they are upward, and the middle part of
// room that gives the image its proportions.
func (g *grid) layOut(room draw.Canvas, upward bool) (*plot.Plot, draw.Canvas) {
	height, width := float64(g.height), float64(g.width)
	chart := newPlot()
	if !upward {
		chart.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	}
	setAxes := func(size vg.Point) {
		setAxis(&chart.X, "column", -0.5, width-0.5, wholeTicks(width, float64(size.X)))
		setAxis(&chart.Y, "row", -0.5, height-0.5, wholeTicks(100, float64(size.Y)))
	}
	setAxes(room.Size())
	free := chart.DataCanvas(room).Size()
	aspect := vg.Length(min(max(width/height, 1.0/maxStretch), maxStretch))
	size := vg.Point{X: min(free.X, free.Y*aspect), Y: min(free.Y, free.X/aspect)}
	setAxes(size)
	spare := chart.DataCanvas(room).Size().Sub(size).Scale(0.5)
	return chart, draw.Crop(room, spare.X, -spare.X, spare.Y, -spare.Y)
}
