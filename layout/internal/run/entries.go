package run

import (
	"sort"

	"runfs/layout/internal/array"
	"runfs/layout/internal/fault"
	"runfs/layout/internal/selector"
)

// picks is the positions that a view keeps of one train's rows.
type picks struct {
	start, step, count int64
	list               []int64 // in place of start and step
}

func (p picks) at(i int64) int64 {
	if p.list != nil {
		return p.list[i]
	}
	return p.start + i*p.step
}

func (p picks) narrow(positions selector.Positions) picks {
	listed, _ := positions.Listed(p.count)
	if positions.List == nil {
		start, count := positions.Range.Over(p.count)
		if p.list == nil && count > 1 {
			return picks{start: p.at(start), step: p.step * positions.Range.Step, count: count}
		}
		for i := range count {
			listed = append(listed, start+i*positions.Range.Step)
		}
	}
	for i, position := range listed {
		listed[i] = p.at(position)
	}
	return picks{count: int64(len(listed)), list: listed}
}

// below keeps the picks among the first n rows.
func (p picks) below(n int64) picks {
	p.count = int64(sort.Search(int(p.count), func(i int) bool { return p.at(int64(i)) >= n }))
	return p
}

// piece is the part of a span that is in view. Every train of it has entries.
type piece struct {
	Span
	picks        *picks
	entry, train int64 // how many entries, and trains with entries, come before it
}

// Entries is the rows that a view keeps of one index group, in train order.
type Entries struct {
	pieces []piece
	// Count is the entries, and Trains the trains that have any.
	Count, Trains int64
	// Trimmed is the entries that @trim dropped.
	Trimmed int64
	// FirstPart is that of the first train in view that the group lists, or NoPart.
	FirstPart int
	// Lost is why entries may be missing.
	Lost error
}

// picker works out the picks of a span, and shares them between spans that are alike.
type picker struct {
	steps   []selector.Selector // @entries and @trim, in order
	trimmer Trimmer
	known   map[[2]int64]picked
}

type picked struct {
	picks   *picks
	trimmed int64
}

func (k *picker) pick(span Span) (picked, error) {
	key := [2]int64{span.Count, span.Count}
	for _, step := range k.steps {
		if step.Name == selector.Trim && k.trimmer != nil && span.Count > 0 {
			var err error
			if key[1], err = k.trimmer.UsedRows(int(span.Part)); err != nil {
				return picked{}, err
			}
		}
	}
	if result, ok := k.known[key]; ok {
		return result, nil
	}
	kept, trimmed := picks{step: 1, count: span.Count}, int64(0)
	for _, step := range k.steps {
		if before := kept.count; step.Name == selector.Trim {
			kept = kept.below(key[1])
			trimmed += before - kept.count
		} else {
			kept = kept.narrow(step.Positions)
		}
	}
	k.known[key] = picked{&kept, trimmed}
	return k.known[key], nil
}

// selectEntries walks the ascending trains and the index together.
func selectEntries(index *Index, trains []uint64, validOnly bool, k *picker) (*Entries, error) {
	e := &Entries{FirstPart: NoPart, Lost: index.Lost}
	spans := index.Spans
	if len(trains) > 0 {
		spans = spans[sort.Search(len(spans), func(i int) bool { return spans[i].last() >= trains[0] }):]
	}
	for ; len(spans) > 0 && len(trains) > 0; spans = spans[1:] {
		span := spans[0]
		for len(trains) > 0 && trains[0] < span.Train {
			trains = trains[1:]
		}
		n := 0
		for n < len(trains) && trains[n] <= span.last() {
			n++
		}
		if n > 0 && (!validOnly || !span.Suspect) {
			result, err := k.pick(span)
			if err != nil {
				return nil, err
			}
			if err := e.add(span, trains[:n], result); err != nil {
				return nil, err
			}
		}
		trains = trains[n:]
	}
	return e, nil
}

func (e *Entries) add(span Span, trains []uint64, result picked) error {
	if e.FirstPart == NoPart {
		e.FirstPart = int(span.Part)
	}
	e.Trimmed += result.trimmed * int64(len(trains))
	for i := 0; i < len(trains) && result.picks.count > 0; i++ {
		if i > 0 && trains[i] == trains[i-1]+1 {
			e.pieces[len(e.pieces)-1].Trains++
		} else {
			p := piece{Span: span, picks: result.picks, entry: e.Count, train: e.Trains}
			p.Train, p.Trains, p.Row = trains[i], 1, span.Row+int64(trains[i]-span.Train)*span.Count
			e.pieces = append(e.pieces, p)
		}
		e.Count, e.Trains = e.Count+result.picks.count, e.Trains+1
		if e.Count > 1<<62 {
			return fault.New(fault.ErrTooLarge, "the index claims more entries than can be counted")
		}
	}
	return nil
}

// Weight is the memory that the entries hold.
func (e *Entries) Weight() int64 { return 128 + 80*int64(cap(e.pieces)) }

func (e *Entries) pieceOfEntry(entry int64) *piece {
	return &e.pieces[sort.Search(len(e.pieces), func(i int) bool { return e.pieces[i].entry > entry })-1]
}

// Stretch is array.Parts.Stretch.
func (e *Entries) Stretch(entry int64) array.Stretch {
	p := e.pieceOfEntry(entry)
	train, pick := (entry-p.entry)/p.picks.count, (entry-p.entry)%p.picks.count
	s := array.Stretch{Part: int(p.Part), Row: p.Row + train*p.Count + p.picks.at(pick), Step: 1, Count: 1}
	switch {
	case p.picks.count == p.Count:
		s.Count = (p.Trains-train)*p.Count - pick
	case p.picks.count == 1:
		s.Step, s.Count = p.Count, p.Trains-train
	case p.picks.list == nil:
		s.Step, s.Count = p.picks.step, p.picks.count-pick
	}
	return s
}

// TrainOf is the train that an entry belongs to.
func (e *Entries) TrainOf(entry int64) uint64 {
	p := e.pieceOfEntry(entry)
	return p.Train + uint64((entry-p.entry)/p.picks.count)
}

// Train is the i-th train that has entries.
func (e *Entries) Train(i int64) uint64 {
	p := &e.pieces[sort.Search(len(e.pieces), func(k int) bool { return e.pieces[k].train > i })-1]
	return p.Train + uint64(i-p.train)
}

// Bounds returns a train's first entry, and how many it has.
func (e *Entries) Bounds(train uint64) (first, count int64) {
	i := sort.Search(len(e.pieces), func(i int) bool { return e.pieces[i].last() >= train })
	if i == len(e.pieces) {
		return e.Count, 0
	}
	p := &e.pieces[i]
	if p.Train > train {
		return p.entry, 0
	}
	return p.entry + int64(train-p.Train)*p.picks.count, p.picks.count
}

// Has reports whether a train has entries.
func (e *Entries) Has(train uint64) bool {
	_, count := e.Bounds(train)
	return count > 0
}

// AtMostOne reports whether no train has several entries.
func (e *Entries) AtMostOne() bool { return e.Count == e.Trains }

// PartRows is the rows of one part, from the first that is in view to the last.
type PartRows struct {
	Part   int
	Lo, Hi int64
}

// Parts lists the parts that hold entries, in the order in which they first do.
func (e *Entries) Parts() []PartRows {
	var parts []PartRows
	position := map[int32]int{}
	for _, p := range e.pieces {
		lo, hi := p.Row, p.Row+p.Trains*p.Count
		if i, seen := position[p.Part]; seen {
			parts[i].Lo, parts[i].Hi = min(parts[i].Lo, lo), max(parts[i].Hi, hi)
		} else {
			position[p.Part] = len(parts)
			parts = append(parts, PartRows{int(p.Part), lo, hi})
		}
	}
	return parts
}

// TrainIDs is the train of each entry.
func (e *Entries) TrainIDs() array.Array {
	return array.Compute(array.Uint64, e.Count, func(i int64) (uint64, error) { return e.TrainOf(i), nil })
}

// Counts is the number of entries in each of those trains.
func (e *Entries) Counts(trains []uint64) array.Array {
	return array.Compute(array.Int64, int64(len(trains)), func(i int64) (uint64, error) {
		_, count := e.Bounds(trains[i])
		return uint64(count), nil
	})
}
