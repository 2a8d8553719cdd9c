package detector

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"
	"sort"

	"runfs/cache"
	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/parallel"
	"runfs/internal/run"
	"runfs/internal/work"
)

// alignment lays the trains of the chosen modules side by side.
type alignment struct {
	// index has a span wherever the same modules have the same number of frames.
	index      *index.Index
	present    []moduleSet // for each of its spans
	mismatched []index.Span
	frames     int64
	perRow     int64 // frames in a module's row
	modules    []moduleIndex
}

// moduleIndex is zero for a module that is not read.
type moduleIndex struct {
	index *index.Index
	rows  *index.Rows // all of them
}

type alignmentKey work.ID

func (d *Detector) align() (*alignment, error) {
	if d.refusal != nil {
		return nil, d.refusal
	}
	return cache.Load(d.cache, cache.Metadata, alignmentKey(d.source.ID), func() (*alignment, int64, error) {
		if d.runs != nil {
			return d.alignRuns()
		}
		a := &alignment{index: &index.Index{Lost: d.shortened}, perRow: d.framesPerRow(), modules: make([]moduleIndex, len(d.modules))}
		err := parallel.Each(context.Background(), len(d.modules), func(i int) error {
			if m := d.modules[i]; d.chosen.has(i) && m.source != nil && m.broken == nil {
				x, err := m.source.Index(d.Kind.Group)
				if err != nil {
					return err
				}
				a.modules[i] = moduleIndex{x, x.All()}
			}
			return nil
		})
		if err != nil {
			return nil, 0, err
		}
		weight, spans := int64(0), make([][]index.Span, len(d.modules))
		for i, m := range d.modules {
			if d.chosen.has(i) {
				a.index.Lost = cmp.Or(a.index.Lost, m.broken, m.lost)
			}
			if x := a.modules[i].index; x != nil {
				spans[i], weight = x.Spans, weight+a.modules[i].rows.Weight()
				a.index.Lost = cmp.Or(a.index.Lost, m.source.Lost, x.Lost)
			}
		}
		err = a.sweep(spans, d.validOnly, d.partial)
		return a, weight + a.index.Weight() + int64(8*cap(a.present)+40*cap(a.mismatched)), err
	})
}

// sweep walks the spans of all modules together, from one train at which any begins or ends to the next.
func (a *alignment) sweep(modules [][]index.Span, validOnly, dropMismatched bool) error {
	for train := uint64(0); ; {
		last, present, least, most := uint64(math.MaxUint64), moduleSet(0), int64(math.MaxInt64), int64(0)
		for i, spans := range modules {
			for len(spans) > 0 && (spans[0].Last() < train || spans[0].Count == 0 || validOnly && spans[0].Suspect) {
				spans = spans[1:]
			}
			modules[i] = spans
			switch {
			case len(spans) == 0:
			case spans[0].Train > train:
				last = min(last, spans[0].Train-1)
			default:
				last, present = min(last, spans[0].Last()), present|1<<i
				least, most = min(least, spans[0].Count), max(most, spans[0].Count)
			}
		}
		if present != 0 && a.perRow > 0 {
			span := index.Span{Train: train, Trains: int64(last-train) + 1, Row: a.frames, Count: most * a.perRow}
			if float64(a.frames)+float64(span.Trains)*float64(most)*float64(a.perRow) > index.MaxCount {
				return fault.New(fault.ErrTooLarge, "the indexes claim more frames than can be counted")
			}
			if least != most {
				a.mismatched = append(a.mismatched, span)
			}
			if least == most || !dropMismatched {
				a.add(span, present, least != most)
			}
		}
		if last == math.MaxUint64 {
			return nil
		}
		train = last + 1
	}
}

// The parts of a detector's index. Frames of the second cannot be read.
const (
	agreedPart = iota
	mismatchedPart
	partsInRun
)

func (a *alignment) add(span index.Span, present moduleSet, mismatched bool) {
	if mismatched {
		span.Part = mismatchedPart
	}
	if n := len(a.present); n > 0 && a.present[n-1] == present {
		a.index.Spans = index.AppendSpan(a.index.Spans, span)
	} else {
		a.index.Spans = append(a.index.Spans, span)
	}
	if len(a.present) < len(a.index.Spans) {
		a.present = append(a.present, present)
	}
	a.frames += span.Trains * span.Count
}

// spanOf is the position of the first span that does not end before a train.
func (a *alignment) spanOf(train uint64) int {
	return sort.Search(len(a.present), func(i int) bool { return a.index.Spans[i].Last() >= train })
}

// locate returns a frame's span, the modules that it has, and how far into the span it is.
func (a *alignment) locate(frame int64) (index.Span, moduleSet, int64) {
	i := sort.Search(len(a.present), func(i int) bool { return a.index.Spans[i].Row > frame }) - 1
	return a.index.Spans[i], a.present[i], frame - a.index.Spans[i].Row
}

// stretch finds a frame among all the frames of one module.
func (a *alignment) stretch(position int, frame int64) array.Stretch {
	span, present, offset := a.locate(frame)
	s := array.Stretch{Part: int(span.Part), Step: 1, Count: span.Trains*span.Count - offset}
	if !present.has(position) {
		s.Part = array.Blank
		return s
	}
	first, _ := a.modules[position].rows.Bounds(span.Train)
	s.Row = first*a.perRow + offset
	return s
}

// presence is booleans of that shape, for all frames: whether a module is there or, with false, is not.
func (a *alignment) presence(position int, there bool, shape []int64) array.Array {
	ones := array.Constant(array.Boolean, slices.Concat([]int64{a.frames}, shape), []byte{1})
	return array.Take(ones, a.frames, func(frame int64) array.Stretch {
		span, present, offset := a.locate(frame)
		s := array.Stretch{Row: frame, Step: 1, Count: span.Trains*span.Count - offset}
		if present.has(position) != there {
			s.Part = array.Blank
		}
		return s
	})
}

func (a *alignment) mismatchedAmong(trains []uint64) []uint64 {
	var found []uint64
	for _, s := range a.mismatched {
		for at, _ := slices.BinarySearch(trains, s.Train); at < len(trains) && trains[at] <= s.Last(); at++ {
			found = append(found, trains[at])
		}
	}
	return found
}

// KeepWithModules keeps the trains of a view in which at least so many modules have frames.
func (d *Detector) KeepWithModules(v *run.View, least int64) error {
	// Whether the modules agree is for those to find who read the train.
	a, err := Of(d.variant(d.chosen, v.ValidOnly, false)).align()
	if err != nil {
		return err
	}
	v.Lost = cmp.Or(v.Lost, a.index.Lost)
	v.Trains = slices.DeleteFunc(slices.Clone(v.Trains), func(train uint64) bool {
		count := 0
		if i := a.spanOf(train); i < len(a.present) && a.index.Spans[i].Train <= train {
			count = bits.OnesCount64(uint64(a.present[i]))
		}
		return int64(count) < least
	})
	return nil
}
