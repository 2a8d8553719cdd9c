package geometry

import (
	"image"

	"runfs/internal/array"
)

// Step is a move in a module's data.
type Step struct{ SS, FS int64 }

// Tile is a rectangle of an image, and where its pixels come from.
type Tile struct {
	Y, X, Height, Width int64
	// The pixel at (Y, X) is at (SS, FS) in the module.
	Module, SS, FS int64
	PerY, PerX     Step
}

// Bounds is the tile's place in the image.
func (t Tile) Bounds() image.Rectangle {
	return image.Rect(int(t.X), int(t.Y), int(t.X+t.Width), int(t.Y+t.Height))
}

// Layout makes one image of a detector's modules. Where tiles overlap, the last wins.
type Layout struct {
	Height, Width    int64
	CentreY, CentreX int64  // the beam's place in the image
	Tiles            []Tile // by module
}

// Slab is the layout that has the modules one after another along ss.
func Slab(s Sensor) *Layout {
	l := &Layout{Height: s.Modules * s.SS, Width: s.FS}
	for module := range s.Modules {
		l.Tiles = append(l.Tiles, newTile(module, 0, 0, s.SS, s.FS, module*s.SS, 0, plusY, plusX))
	}
	return l
}

// Cut is the layout of a region of the image. It has no centre.
func (l *Layout) Cut(y, x array.Axis) *Layout {
	cut := &Layout{Height: y.Count, Width: x.Count}
	for _, t := range l.Tiles {
		row, height := within(y, t.Y, t.Height)
		column, width := within(x, t.X, t.Width)
		if height <= 0 || width <= 0 {
			continue
		}
		ss, fs := t.source(y.Start+row*y.Step, x.Start+column*x.Step)
		cut.Tiles = append(cut.Tiles, Tile{row, column, height, width, t.Module, ss, fs, t.PerY.times(y, height), t.PerX.times(x, width)})
	}
	return cut
}

// times leaves alone a step that is never taken, whose axis may have any step, however large.
func (s Step) times(axis array.Axis, count int64) Step {
	if count == 1 {
		return s
	}
	return Step{s.SS * axis.Step, s.FS * axis.Step}
}

// within finds those of an axis's positions that are among the n from start on.
func within(axis array.Axis, start, n int64) (first, count int64) {
	before := func(limit int64) int64 {
		if limit <= axis.Start {
			return 0
		}
		return min((limit-axis.Start-1)/axis.Step+1, axis.Count)
	}
	return before(start), before(start+n) - before(start)
}

func (t Tile) source(y, x int64) (ss, fs int64) {
	y, x = y-t.Y, x-t.X
	return t.SS + y*t.PerY.SS + x*t.PerX.SS, t.FS + y*t.PerY.FS + x*t.PerX.FS
}

// Box is Rows by Columns pixels of a module, from (SS, FS) on.
type Box struct{ SS, FS, Rows, Columns int64 }

// Around is the least box that has the pixels of all those tiles, of which there is at least one.
func Around(tiles []Tile) Box {
	lowSS, lowFS := tiles[0].SS, tiles[0].FS
	highSS, highFS := lowSS, lowFS
	for _, t := range tiles {
		ss, fs := t.source(t.Y+t.Height-1, t.X+t.Width-1)
		lowSS, highSS = min(lowSS, t.SS, ss), max(highSS, t.SS, ss)
		lowFS, highFS = min(lowFS, t.FS, fs), max(highFS, t.FS, fs)
	}
	return Box{lowSS, lowFS, highSS - lowSS + 1, highFS - lowFS + 1}
}

// Window is Count pixels of an image that is Width wide, from the flat position First on.
type Window struct{ Width, First, Count int64 }

// rows is those of the tile's rows that the window reaches.
func (t Tile) rows(w Window) (first, end int64) {
	return max(t.Y, w.First/w.Width), min(t.Y+t.Height, (w.First+w.Count-1)/w.Width+1)
}

// span is the flat positions of one of the tile's rows that are in the window.
func (t Tile) span(w Window, y int64) (first, end int64) {
	start := y*w.Width + t.X
	return max(start, w.First), min(start+t.Width, w.First+w.Count)
}

// Touches reports whether any of the tile's pixels is in the window.
func (t Tile) Touches(w Window) bool {
	for y, end := t.rows(w); y < end; y++ {
		if first, end := t.span(w, y); first < end {
			return true
		}
	}
	return false
}

// Within is the least part of the tile that has all its pixels in a window that it touches.
func (t Tile) Within(w Window) Tile {
	y, top := t.rows(w)
	first, end := t.span(w, y)
	if first >= end {
		y++
		first, end = t.span(w, y)
	}
	if first, end := t.span(w, top-1); first >= end {
		top--
	}
	x, width := t.X, t.Width
	if top-y == 1 {
		x, width = first-y*w.Width, end-first
	}
	ss, fs := t.source(y, x)
	return Tile{y, x, top - y, width, t.Module, ss, fs, t.PerY, t.PerX}
}
