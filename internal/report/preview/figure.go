package preview

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

const (
	pixelPerPointDPI = 72
	margin           = 14
	headingHeight    = 62
)

// figure is a picture being drawn. Lengths are pixels, with the origin at the bottom.
type figure struct {
	pixels *vgimg.Canvas
	body   draw.Canvas // what is left under the heading
}

func newFigure(title, note string) figure {
	pixels := vgimg.NewWith(vgimg.UseWH(pictureWidth, pictureHeight), vgimg.UseDPI(pixelPerPointDPI))
	whole := draw.New(pixels)
	writeCentred(whole, title, pictureHeight-20, 16, black)
	writeCentred(whole, note, pictureHeight-41, 13, noteColour)
	return figure{pixels, draw.Crop(whole, margin, -margin, margin, -headingHeight)}
}

func (f figure) finish() *image.Paletted { return quantise(f.pixels.Image()) }

func (s Spec) drawMessage(message string) *image.Paletted {
	f := newFigure(s.Title, s.Note)
	writeCentred(f.body, message, pictureHeight/2, 22, noteColour)
	return f.finish()
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// writeCentred writes one line, made smaller and then shorter until it fits.
func writeCentred(c draw.Canvas, line string, y, size vg.Length, colour color.Color) {
	const smallest = 12
	style := text.Style{
		Color: colour, Font: sans(size), XAlign: draw.XCenter, YAlign: draw.YCenter, Handler: plot.DefaultTextHandler,
	}
	line = shortened(printable(line), 200)
	for style.Width(line) > pictureWidth-2*margin {
		if style.Font.Size > smallest {
			style.Font.Size--
		} else {
			line = shortened(line, len([]rune(line))-1)
		}
	}
	c.FillText(style, vg.Point{X: pictureWidth / 2, Y: y}, line)
}

// printable replaces what the font lacks, which would vanish: Å⁻¹ must not show as Å¹.
func printable(line string) string {
	face := font.DefaultCache.Lookup(sans(12), 12).Face
	isMissing := func(r rune) bool {
		glyph, err := face.GlyphIndex(nil, r)
		return err != nil || glyph == 0
	}
	superscripts, plain := []rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"), "0123456789+-"
	spellPowers := strings.ContainsFunc(line, func(r rune) bool { return slices.Contains(superscripts, r) && isMissing(r) })
	var out []rune
	inPower := false
	for _, r := range line {
		power := slices.Index(superscripts, r)
		switch {
		case spellPowers && power >= 0:
			r = rune(plain[power])
			if !inPower {
				out = append(out, '^')
			}
		case !unicode.IsPrint(r):
			r = ' '
		case isMissing(r):
			r = '?'
		}
		out, inPower = append(out, r), power >= 0
	}
	return string(out)
}

// shortened keeps the end of a line, where a path has the key's name.
func shortened(line string, most int) string {
	if runes := []rune(line); len(runes) > most {
		return "…" + string(runes[len(runes)-most+1:])
	}
	return line
}

func newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(14), sans(13)
		axis.Label.Padding, axis.Padding = 6, 0
		axis.Width, axis.Tick.Width, axis.Tick.Length = 1, 1, 5
	}
	return p
}

// paint colours the pixels of an area, by their place in it: 0 to 1 from the left and from the top.
func paint(picture *image.Paletted, area vg.Rectangle, index func(x, y float64) uint8) {
	round := func(length vg.Length) int { return int(math.Round(float64(length))) }
	box := image.Rect(round(area.Min.X), pictureHeight-round(area.Max.Y), round(area.Max.X), pictureHeight-round(area.Min.Y))
	for y := range box.Dy() {
		for x := range box.Dx() {
			colour := index((float64(x)+0.5)/float64(box.Dx()), (float64(y)+0.5)/float64(box.Dy()))
			picture.SetColorIndex(box.Min.X+x, box.Min.Y+y, colour)
		}
	}
}
