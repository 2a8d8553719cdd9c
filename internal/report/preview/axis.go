package preview

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// scale maps values to the numbers shown on an axis, which must have few digits:
// shown = (value − offset) / 10^exponent.
type scale struct {
	low, high float64 // as shown
	offset    float64
	exponent  int
}

// valueScale spans low to high, and a margin, which is a part of that span, on each side.
func valueScale(low, high, margin float64) scale {
	var s scale
	magnitude, halfSpan := max(-low, high), high/2-low/2
	if halfSpan > 0 && halfSpan < magnitude*1e-6 {
		s.offset, magnitude = low, high-low
		step := math.Pow10(decade(magnitude) + 1)
		if round := math.Floor(low/step) * step; isFinite(round) {
			s.offset, _ = strconv.ParseFloat(strconv.FormatFloat(round, 'g', 15, 64), 64)
		}
	}
	if magnitude >= 1e6 || 0 < magnitude && magnitude < 1e-3 {
		s.exponent = max(int(math.Floor(float64(decade(magnitude))/3))*3, -306)
	}
	s.low, s.high = s.shown(low), s.shown(high)
	extra := margin * (s.high - s.low)
	if s.low == s.high {
		if extra = math.Abs(s.low) / 10; extra == 0 {
			extra = 1
		}
	}
	s.low, s.high = s.low-extra, s.high+extra
	return s
}

func decade(x float64) int { return int(math.Floor(math.Log10(x))) }

func (s scale) shown(value float64) float64 { return (value - s.offset) / math.Pow10(s.exponent) }

// fraction is 0 at the low end and 1 at the high end.
func (s scale) fraction(value float64) float64 { return (s.shown(value) - s.low) / (s.high - s.low) }

func (s scale) label(quantity, units string) string {
	if s.offset > 0 {
		quantity += " − " + strconv.FormatFloat(s.offset, 'g', -1, 64)
	} else if s.offset < 0 {
		quantity += " + " + strconv.FormatFloat(-s.offset, 'g', -1, 64)
	}
	units = shortened(printable(units), 32)
	if s.exponent != 0 {
		units = strings.TrimSpace(fmt.Sprintf("×1e%d %s", s.exponent, units))
	}
	if units == "" {
		return quantity
	}
	return quantity + " (" + units + ")"
}

func (s scale) apply(axis *plot.Axis, label string) {
	setAxis(axis, label, s.low, s.high, ticks{most: 8})
}

func setAxis(axis *plot.Axis, label string, low, high float64, marker plot.Ticker) {
	axis.Label.Text, axis.Min, axis.Max, axis.Tick.Marker = label, low, high, marker
}

// ticks are multiples of 1, 2 or 5 times a power of ten, written out in full. The
// library's own would shorten neighbouring train IDs to the same label.
type ticks struct {
	most  float64
	whole bool
}

// wholeTicks fit whole numbers up to largest side by side along so many pixels.
func wholeTicks(largest, pixels float64) ticks {
	digits := float64(decade(max(largest, 1)) + 1)
	return ticks{most: min(max(pixels/(8*digits+24), 2), 10), whole: true}
}

// Ticks implements plot.Ticker.
func (t ticks) Ticks(low, high float64) []plot.Tick {
	least := (high - low) / t.most
	if t.whole {
		least = max(least, 1)
	}
	step := math.Pow10(decade(least))
	for _, factor := range []float64{2, 2.5, 2} {
		if step < least {
			step *= factor
		}
	}
	decimals := max(0, -decade(step*1.01))
	var marks []plot.Tick
	for i := range int(t.most) + 2 {
		value := (math.Ceil(low/step) + float64(i)) * step
		if value > high {
			break
		}
		label := strings.Replace(strconv.FormatFloat(value, 'f', decimals, 64), "-", "−", 1)
		marks = append(marks, plot.Tick{Value: value, Label: label})
	}
	return marks
}
