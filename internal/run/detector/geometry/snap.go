package geometry

import "math"

const (
	maxTiltDegrees = 10
	// maxSide bounds an assembled image. A JUNGFRAU 16M needs about 4,400.
	maxSide = 16384
	// maxCorner keeps sums of pixels exact.
	maxCorner = 1 << 30
)

// direction is one pixel along x or y.
type direction struct{ x, y int64 }

// Snap puts each panel on the grid of pixels, as EXtra-geom's position_modules does.
// It fails with fault.ErrInvalid.
func (g *Geometry) Snap() (*Layout, error) {
	var box bounds
	tiles := make([]Tile, len(g.panels))
	for i, p := range g.panels {
		ss, err := g.snapStep(p, "ss", p.ss.line, p.ssStep)
		if err != nil {
			return nil, err
		}
		fs, err := g.snapStep(p, "fs", p.fs.line, p.fsStep)
		if err != nil {
			return nil, err
		}
		if (ss.x == 0) == (fs.x == 0) {
			return nil, g.file.invalid(max(p.ss.line, p.fs.line), "ss and fs of panel %.40q lie along the same axis", p.name)
		}
		x, y := g.round(p.corner)
		farX, farY := math.Abs(x) > maxCorner, math.Abs(y) > maxCorner
		if !farX && !farY {
			tiles[i] = newTile(p.module, p.firstSS, p.firstFS, p.rows, p.columns, int64(y), int64(x), ss, fs)
			box.add(tiles[i])
			farX, farY = box.right-box.left > maxSide, box.top-box.bottom > maxSide
		}
		if farX || farY {
			line := p.cornerY.line
			if farX {
				line = p.cornerX.line
			}
			return nil, g.file.invalid(line, "panel %.40q is too far away: an assembled image may have at most %d pixels a side", p.name, maxSide)
		}
	}
	// The shift moves only the beam, so that the image is EXtra-geom's.
	layout := box.layout(tiles)
	x, y := g.round(g.shift)
	layout.CentreX, layout.CentreY = layout.CentreX-int64(x), layout.CentreY-int64(y)
	return layout, nil
}

// round divides just as EXtra-geom does. Corners at halves are common, and the last bit decides them.
func (g *Geometry) round(metres vector) (x, y float64) {
	return math.RoundToEven(metres[0] / g.sensor.Pixel.X), math.RoundToEven(metres[1] / g.sensor.Pixel.Y)
}

func (g *Geometry) snapStep(p fitted, name string, line int, step vector) (direction, error) {
	along, across := max(math.Abs(step[0]), math.Abs(step[1])), min(math.Abs(step[0]), math.Abs(step[1]))
	if tilt := math.Atan2(math.Hypot(across, step[2]), along) * 180 / math.Pi; tilt > maxTiltDegrees {
		return direction{}, g.file.invalid(line,
			"%s of panel %.40q is %.1f° off the axes, and assembly takes at most %d°; interpolate with positions.npy",
			name, p.name, tilt, maxTiltDegrees)
	}
	x, y := g.round(step)
	if math.Abs(x)+math.Abs(y) != 1 {
		return direction{}, g.file.invalid(line, "%s of panel %.40q does not round to one pixel", name, p.name)
	}
	return direction{int64(x), int64(y)}, nil
}

// newTile places rows by columns pixels, whose first has its outer corner at (y, x).
func newTile(module, firstSS, firstFS, rows, columns, y, x int64, ss, fs direction) Tile {
	t := Tile{Module: module, SS: firstSS, FS: firstFS, PerY: Step{ss.y, fs.y}, PerX: Step{ss.x, fs.x}}
	height, width := rows*ss.y+columns*fs.y, rows*ss.x+columns*fs.x
	t.Y, t.Height = y+min(height, 0), max(height, -height)
	t.X, t.Width = x+min(width, 0), max(width, -width)
	if ss.x+ss.y < 0 {
		t.SS += rows - 1
	}
	if fs.x+fs.y < 0 {
		t.FS += columns - 1
	}
	return t
}

// bounds is the box around tiles.
type bounds struct {
	bottom, top, left, right int64
	begun                    bool
}

func (b *bounds) add(t Tile) {
	if !b.begun {
		*b = bounds{t.Y, t.Y, t.X, t.X, true}
	}
	b.bottom, b.top = min(b.bottom, t.Y), max(b.top, t.Y+t.Height)
	b.left, b.right = min(b.left, t.X), max(b.right, t.X+t.Width)
}

// layout moves tiles from around the beam into the box.
func (b *bounds) layout(tiles []Tile) *Layout {
	for i := range tiles {
		tiles[i].Y, tiles[i].X = tiles[i].Y-b.bottom, tiles[i].X-b.left
	}
	return &Layout{Height: b.top - b.bottom, Width: b.right - b.left, CentreY: -b.bottom, CentreX: -b.left, Tiles: tiles}
}
