package index

import (
	"context"
	"fmt"
)

// Train is one train's rows: Count of them, from Row on in a part.
type Train struct {
	ID         uint64
	Part       int
	Row, Count int64
}

// Dependence says what of a Train a filter looks at. The less, the fewer times it is asked.
type Dependence int

// The dependences. Each includes those before it.
const (
	OnCount Dependence = iota
	OnPart
	OnTrain
)

// Filter narrows what is kept of each train that has rows.
type Filter struct {
	Depends Dependence
	Keep    func(ctx context.Context, train Train, kept Picks) (Picks, error)
	// Partner stands in place of Keep, and depends OnTrain.
	Partner *Partner
}

// Choice is what a view keeps of an index.
type Choice struct {
	Trains    []uint64 // ascending
	ValidOnly bool
	Filters   []Filter // in the order written
}

// picker works out the picks of trains, and shares them between trains that are alike.
type picker struct {
	filters []Filter
	depends Dependence

	unpaired error // of the first train in which no count fits

	found []Picks
	// Both give a position in found, plus 1. An index may change its count at every train.
	bySmallCount [16]int32
	byCount      map[int64]int32
}

func newPicker(filters []Filter) *picker {
	k := &picker{filters: filters}
	for _, filter := range filters {
		k.depends = max(k.depends, filter.Depends)
	}
	return k
}

// pick returns the position in found of the picks of a span's train.
func (k *picker) pick(ctx context.Context, span *Span, train uint64) (_ int32, err error) {
	switch {
	case span.Count > 0 && k.depends > OnCount:
		position, err := k.add(ctx, span, train)
		return position - 1, err
	case span.Count < int64(len(k.bySmallCount)):
		if k.bySmallCount[span.Count] == 0 {
			k.bySmallCount[span.Count], err = k.add(ctx, span, train)
		}
		return k.bySmallCount[span.Count] - 1, err
	case k.byCount == nil:
		k.byCount = map[int64]int32{}
	}
	if k.byCount[span.Count] == 0 {
		k.byCount[span.Count], err = k.add(ctx, span, train)
	}
	return k.byCount[span.Count] - 1, err
}

func (k *picker) add(ctx context.Context, span *Span, train uint64) (_ int32, err error) {
	history := NewHistory(span.Count)
	for i := 0; i < len(k.filters) && span.Count > 0; i++ {
		if history, err = k.filter(ctx, k.filters[i], history, Train{train, int(span.Part), span.rowOf(train), span.Count}); err != nil {
			return 0, err
		}
	}
	kept := history.Now()
	if len(k.found) == 0 || !kept.equal(k.found[len(k.found)-1]) {
		k.found = append(k.found, kept)
	}
	return int32(len(k.found)), ctx.Err()
}

func (k *picker) filter(ctx context.Context, f Filter, history History, train Train) (History, error) {
	if f.Partner == nil {
		kept, err := f.Keep(ctx, train, history.Now())
		return history.Then(kept), err
	}
	history, unpaired := f.Partner.Meet(history, train.ID)
	if unpaired != nil && k.unpaired == nil {
		k.unpaired = fmt.Errorf("in train %d, %w", train.ID, unpaired)
	}
	return history, nil
}

// eachOverlap walks spans and the chosen trains together. It visits each stretch of trains
// that lie in one span and have the same picks, with their positions in the choice.
func (k *picker) eachOverlap(ctx context.Context, spans []Span, c Choice, visit func(span, lo, hi int, picks int32)) error {
	for i, lo := 0, 0; i < len(spans) && lo < len(c.Trains); i++ {
		span := &spans[i]
		for lo < len(c.Trains) && c.Trains[lo] < span.Train {
			lo++
		}
		end, last := lo, span.Last()
		for end < len(c.Trains) && c.Trains[end] <= last {
			end++
		}
		for lo < end && (!c.ValidOnly || !span.Suspect) {
			hi := end
			if k.depends == OnTrain {
				hi = lo + 1
			}
			picks, err := k.pick(ctx, span, c.Trains[lo])
			if err != nil {
				return err
			}
			visit(i, lo, hi, picks)
			lo = hi
		}
		lo = end
	}
	return nil
}

// Count visits the chosen trains that keep any rows, as ranges of positions in the choice,
// with how many each keeps. It holds nothing, so it suits reports on every source.
// unpaired is as in Rows.
func (x *Index) Count(ctx context.Context, c Choice, visit func(lo, hi int, count int64)) (unpaired, err error) {
	k := newPicker(c.Filters)
	err = k.eachOverlap(ctx, x.around(c.Trains), c, func(_, lo, hi int, picks int32) {
		if count := k.found[picks].count; count > 0 {
			visit(lo, hi, count)
		}
	})
	return k.unpaired, err
}
