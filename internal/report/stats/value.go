package stats

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/format"
)

const (
	// maxEntryValues bounds the text of Value, which is held whole.
	maxEntryValues = 1 << 21
	// bandValues is how many positions of an entry are reduced at once. Each takes some words.
	bandValues = 1 << 17
)

var errChanged = fault.New(fault.ErrChanged, "the values changed while they were read")

// Settings say how Value reduces entries, and how near to the result they must be.
type Settings struct {
	RTol, ATol float64
	Reduce     string // median (also if empty), mean, min, max or first
}

func (s Settings) check(t array.DType) error {
	isMedian := s.Reduce == "" || s.Reduce == "median"
	switch {
	case !(s.RTol >= 0 && s.ATol >= 0):
		return fault.New(fault.ErrInvalid, "tolerances must be zero or more, not rtol %g and atol %g", s.RTol, s.ATol)
	case !isMedian && !slices.Contains([]string{"mean", "min", "max", "first"}, s.Reduce):
		return fault.New(fault.ErrInvalid, "reduce must be median, mean, min, max or first, not %q", s.Reduce)
	case !isMedian && (!t.IsNumber() || t.Kind == array.Bool),
		t.Kind == array.Complex && (s.Reduce == "min" || s.Reduce == "max"):
		return fault.New(fault.ErrInvalid, "values of type %s cannot be reduced by %s", t, s.Reduce)
	}
	return nil
}

// allows is NumPy's isclose, for a distance from a value of that magnitude.
func (s Settings) allows(distance, magnitude float64) bool {
	return distance == 0 || !math.IsInf(magnitude, 0) && distance <= s.ATol+product(s.RTol, magnitude)
}

// ValueMemory is the most that Value holds: a block, a band with its histograms, and the text twice.
func ValueMemory(a array.Array) int64 {
	width := min(array.Count(a.Shape()[min(1, len(a.Shape())):]), maxEntryValues)
	histograms := min(medianCounters, max(array.Len(a), 256*width))
	return min(array.ByteLen(a), 2*blockBytes) + 64*min(width, bandValues) + 8*histograms + 50*width
}

// Value is the text, with a final newline, of the one value that the entries along the
// first axis of a share. For entries that are arrays it has a line for each row.
func Value(ctx context.Context, a array.Array, s Settings) (string, error) {
	t, rows, entryShape := a.DType(), int64(1), a.Shape()
	if len(entryShape) > 0 {
		rows, entryShape = entryShape[0], entryShape[1:]
	}
	if err := s.check(t); err != nil {
		return "", err
	}
	if array.ByteLen(a) == 0 {
		return "", fault.New(fault.ErrNoData, "there are no values in view")
	}
	if !t.IsNumber() {
		return sharedElement(ctx, a)
	}
	if t.Kind == array.Bool {
		s = Settings{Reduce: "first"}
	}
	perElement, elements := int64(t.Size/keyingOf(t).size), array.Count(entryShape)
	if elements*perElement > maxEntryValues {
		return "", fault.New(fault.ErrTooLarge,
			"an entry of %d numbers is over the limit of %d for one value: narrow it with @roi", elements*perElement, maxEntryValues)
	}
	perLine := perElement
	if len(entryShape) > 0 {
		perLine *= entryShape[len(entryShape)-1]
	}
	var text strings.Builder
	table := array.Reshape(a, []int64{rows, elements})
	for first := int64(0); first < elements; first += bandValues {
		count := min(bandValues, elements-first)
		c := &columns{
			keying: keyingOf(t), array: array.SliceEntries(table, array.Region{{Start: first, Step: 1, Count: count}}),
			rows: rows, width: count * perElement, before: first * perElement, perElement: perElement,
		}
		value, err := c.constant(ctx, s)
		if err != nil {
			return "", err
		}
		text.Write(c.text(value, int(perLine)))
	}
	return text.String(), nil
}

// constant reduces the columns, and fails unless all entries are near the result.
func (c *columns) constant(ctx context.Context, s Settings) (func(column int) reduced, error) {
	if err := c.findRanges(ctx, func() error { return c.checkRanges(s) }); err != nil {
		return nil, err
	}
	if err := c.checkRanges(s); err != nil {
		return nil, err
	}
	value, err := c.reduce(ctx, s.Reduce)
	if err != nil {
		return nil, err
	}
	if c.perElement == 2 {
		return value, c.checkComplex(ctx, value, s)
	}
	for column := range c.low {
		r := value(column)
		if !s.allows(max(c.distance(c.low[column], r), c.distance(c.high[column], r)), math.Abs(r.float)) {
			return nil, c.notConstant(column, s)
		}
	}
	return value, nil
}

// checkRanges fails if no value at all could be near both ends of a column's range, which
// spares reading the rest of a key that is far from constant.
func (c *columns) checkRanges(s Settings) error {
	for column, key := range c.low {
		low, high := c.float(key), c.float(c.high[column])
		if math.IsNaN(low) || math.IsNaN(high) {
			return fault.New(fault.ErrNotConstant, "the values%s include NaN, which is near to no value", c.place(column))
		}
		if low == high {
			continue
		}
		// From |x − v| ≤ atol + rtol·|v| follows |v| ≤ (|x| + atol) / (1 − rtol).
		largest := (max(-low, high) + s.ATol) / (1 - s.RTol)
		spread := c.distance(key, c.exactly(c.high[column]))
		tooFar := s.RTol < 0.5 && c.perElement == 1 && spread > 2.001*(s.ATol+s.RTol*largest)
		if tooFar || math.IsInf(low, 0) || math.IsInf(high, 0) {
			return c.notConstant(column, s)
		}
	}
	return nil
}

// checkComplex takes another pass, as a distance in the plane does not follow from ranges.
func (c *columns) checkComplex(ctx context.Context, value func(column int) reduced, s Settings) error {
	var failure error
	var realDistance float64
	within := func(column int, re, im float64) {
		magnitude := math.Hypot(value(column-1).float, value(column).float)
		if failure == nil && !s.allows(math.Hypot(re, im), magnitude) {
			failure = fault.New(fault.ErrNotConstant,
				"the values%s differ by more than rtol %g and atol %g allow", c.place(column), s.RTol, s.ATol)
		}
	}
	err := c.pass(ctx, func(column int, key uint64, _ int64) {
		if distance := c.distance(key, value(column)); column%2 == 0 {
			realDistance = distance
		} else {
			within(column, realDistance, distance)
		}
	}, func() error { return failure })
	if err != nil {
		return err
	}
	return failure
}

func (c *columns) notConstant(column int, s Settings) error {
	return fault.New(fault.ErrNotConstant, "the values%s include %s and %s, too far apart for rtol %g and atol %g",
		c.place(column), c.appendReduced(nil, c.exactly(c.low[column])), c.appendReduced(nil, c.exactly(c.high[column])),
		s.RTol, s.ATol)
}

func (c *columns) place(column int) string {
	if c.before+c.width == c.perElement {
		return ""
	}
	return fmt.Sprintf(" at position %d of the entries", (c.before+int64(column))/c.perElement)
}

// text is what numpy.loadtxt reads.
func (c *columns) text(value func(column int) reduced, perLine int) []byte {
	var text []byte
	for column := 0; column < int(c.width); {
		text = c.appendReduced(text, value(column))
		column++
		if c.perElement == 2 {
			imaginary := value(column)
			if !math.Signbit(imaginary.float) {
				text = append(text, '+')
			}
			text = append(c.appendReduced(text, imaginary), 'j')
			column++
		}
		if (int(c.before)+column)%perLine == 0 {
			text = append(text, '\n')
		} else {
			text = append(text, ' ')
		}
	}
	return text
}

// sharedElement is the text of the element that fills a, for types other than numbers.
func sharedElement(ctx context.Context, a array.Array) (string, error) {
	t := a.DType()
	var shared []byte
	compare := func(elements []byte) error {
		if shared == nil {
			shared = bytes.Clone(elements[:t.Size])
		}
		for element := range slices.Chunk(elements, t.Size) {
			if !bytes.Equal(element, shared) {
				return fault.New(fault.ErrNotConstant, "the values include both %.80q and %.80q",
					elementText(t, shared), elementText(t, element))
			}
		}
		return nil
	}
	if err := scan(ctx, a, compare, func(element []byte, _ int64) error { return compare(element) }); err != nil {
		return "", err
	}
	return elementText(t, shared) + "\n", nil
}

func elementText(t array.DType, element []byte) string {
	if len(t.Fields) == 0 {
		return string(format.AppendScalar(nil, t.Kind, element))
	}
	text, _ := format.CompactJSON(format.Value(t, nil, element)) // a Value is always valid JSON
	return string(text)
}
