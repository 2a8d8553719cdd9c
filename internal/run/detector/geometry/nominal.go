package geometry

// Arrangement is how a kind of detector is built: modules on a grid, each of equal tiles.
type Arrangement struct {
	// place gives a module's cell, counted from the lowest x and y, and its directions.
	place            func(module, modules int64) (column, row int64, ss, fs direction)
	tilesSS, tilesFS int64
	// The gaps are in pixels, for modules of realSS rows.
	realSS, tileGap, gapX, gapY int64
	// hole is how far the quadrants are slid past each other, to let the beam through.
	hole int64
}

var (
	plusX, minusX = direction{1, 0}, direction{-1, 0}
	plusY, minusY = direction{0, 1}, direction{0, -1}
)

// The arrangements. The four quadrants of a megapixel detector begin at low x and high y,
// and go on to low y, high x and high y again.
var (
	AGIPD1M = Arrangement{tilesSS: 8, tilesFS: 1, realSS: 512, tileGap: 2, gapX: 16, gapY: 29, hole: 24,
		place: func(module, _ int64) (int64, int64, direction, direction) {
			if module < 8 {
				return 0, 7 - module, plusX, minusY
			}
			return 1, 4*(module/4-2) + 3 - module%4, minusX, plusY
		}}
	AGIPD500K = Arrangement{tilesSS: 8, tilesFS: 1, realSS: 512, tileGap: 2, gapX: 16, gapY: 30,
		place: func(module, _ int64) (int64, int64, direction, direction) {
			return module % 2, 3 - module/2, minusX, plusY
		}}
	DSSC1M = Arrangement{tilesSS: 1, tilesFS: 2, realSS: 128, tileGap: 8, gapX: 40, gapY: 20,
		place: func(module, _ int64) (int64, int64, direction, direction) {
			if module < 8 {
				return 0, 4*(1-module/4) + module%4, plusY, minusX
			}
			return 1, 4*(module/4-2) + 3 - module%4, minusY, plusX
		}}
	LPD1M = Arrangement{tilesSS: 8, tilesFS: 2, realSS: 256, tileGap: 4, gapX: 8, gapY: 8, hole: 46,
		place: func(module, _ int64) (int64, int64, direction, direction) {
			// A quadrant's modules go round as the quadrants do.
			columns, rows := [4]int64{0, 0, 1, 1}, [4]int64{1, 0, 0, 1}
			return 2*columns[module/4] + columns[module%4], 2*rows[module/4] + rows[module%4], plusY, plusX
		}}
	AGIPD65K = Arrangement{tilesSS: 8, tilesFS: 1, realSS: 512, tileGap: 2, gapY: 29,
		place: func(module, _ int64) (int64, int64, direction, direction) { return 0, module, plusX, minusY }}
	LPDSolo = Arrangement{tilesSS: 8, tilesFS: 2, realSS: 256, tileGap: 4, gapY: 8,
		place: func(module, _ int64) (int64, int64, direction, direction) { return 0, module, plusY, plusX }}
	JUNGFRAU = Arrangement{tilesSS: 2, tilesFS: 4, realSS: 512, tileGap: 2, gapX: 90, gapY: 33,
		place: func(module, modules int64) (int64, int64, direction, direction) {
			switch half := (modules + 1) / 2; {
			case modules <= 4:
				return 0, modules - 1 - module, plusY, plusX
			case module < half:
				return 1, half - 1 - module, minusY, minusX
			default:
				return 0, module - half, plusY, plusX
			}
		}}
)

// Nominal lays out a sensor with each module the right way up, and the beam in the middle.
// Gaps shrink with modules that are smaller than the real ones.
func (a Arrangement) Nominal(s Sensor) *Layout {
	scaled := func(gap int64) int64 { return min(gap, gap*s.SS/a.realSS) }
	tilesSS, tilesFS, tileGap := a.tilesSS, a.tilesFS, scaled(a.tileGap)
	if s.SS%tilesSS != 0 || s.FS%tilesFS != 0 || tileGap == 0 {
		tilesSS, tilesFS = 1, 1
	}
	rows, columns := s.SS/tilesSS, s.FS/tilesFS
	var tiles []Tile
	var box bounds
	for module := range s.Modules {
		column, row, ss, fs := a.place(module, s.Modules)
		whole := newTile(module, 0, 0, s.SS+(tilesSS-1)*tileGap, s.FS+(tilesFS-1)*tileGap, 0, 0, ss, fs)
		y := row*(whole.Height+max(scaled(a.gapY), 1)) - whole.Y
		x := column*(whole.Width+max(scaled(a.gapX), 1)) - whole.X
		if quadrant := module / 4; a.hole > 0 {
			y += scaled(a.hole) * [4]int64{1, 1, 0, 0}[quadrant]
			x += scaled(a.hole) * [4]int64{1, 0, 0, 1}[quadrant]
		}
		for i := range tilesSS {
			for j := range tilesFS {
				alongSS, alongFS := i*(rows+tileGap), j*(columns+tileGap)
				tile := newTile(module, i*rows, j*columns, rows, columns, y+alongSS*ss.y+alongFS*fs.y, x+alongSS*ss.x+alongFS*fs.x, ss, fs)
				tiles = append(tiles, tile)
				box.add(tile)
			}
		}
	}
	layout := box.layout(tiles)
	layout.CentreY, layout.CentreX = layout.Height/2, layout.Width/2
	return layout
}
