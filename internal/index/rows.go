package index

import (
	"cmp"
	"context"
	"sort"

	"runfs/internal/array"
	"runfs/internal/fault"
)

// piece is consecutive trains of a span that are in view, and have entries there. It is
// small and has no pointer, because a view may have one for every train.
type piece struct {
	train        uint64 // the first
	entry        int64  // how many entries come before it
	trainsBefore int32  // how many trains with entries do
	trains       int32
	span, picks  int32 // positions in the lists of Rows
}

// Rows is the rows that a view keeps of one index group, in train order. They are its entries.
type Rows struct {
	pieces []piece
	spans  []Span
	picks  []Picks
	// Count is the entries, and Trains the trains that have any.
	Count, Trains int64
	// Trimmed is the entries that @trim dropped.
	Trimmed int64
	// FirstPart is that of the first train in view that the group lists, or NoPart.
	FirstPart int
	// Lost is why entries may be missing.
	Lost error
	// Unpaired is why a train has been left without entries: no count fits that of a Partner.
	Unpaired error
}

// Select is the rows that a choice keeps.
func (x *Index) Select(ctx context.Context, c Choice) (*Rows, error) {
	r := &Rows{spans: x.around(c.Trains), FirstPart: NoPart, Lost: x.LostAmong(c.Trains)}
	r.pieces = make([]piece, 0, min(len(r.spans), len(c.Trains)))
	k, overflowed := newPicker(c.Filters), false
	err := k.eachOverlap(ctx, r.spans, c, func(span, lo, hi int, picks int32) {
		if r.FirstPart == NoPart {
			r.FirstPart = int(r.spans[span].Part)
		}
		kept := &k.found[picks]
		r.Trimmed += kept.trimmed * int64(hi-lo)
		for i := lo; i < hi && kept.count > 0; i++ {
			r.add(piece{c.Trains[i], r.Count, int32(r.Trains), 1, int32(span), picks})
			r.Count, r.Trains = r.Count+kept.count, r.Trains+1
			overflowed = overflowed || r.Count > 1<<62
		}
	})
	if overflowed {
		return nil, fault.New(fault.ErrTooLarge, "the index claims more entries than can be counted")
	}
	r.picks, r.Unpaired, r.Lost = k.found, k.unpaired, cmp.Or(r.Lost, k.unpaired)
	return r, err
}

// add appends one train, as a part of the last piece if it continues that.
func (r *Rows) add(next piece) {
	if n := len(r.pieces); n > 0 {
		if last := &r.pieces[n-1]; last.span == next.span && last.picks == next.picks && last.train+uint64(last.trains) == next.train {
			last.trains++
			return
		}
	}
	r.pieces = append(r.pieces, next)
}

// Weight is the memory that the rows hold, with their share of the index.
func (r *Rows) Weight() int64 {
	weight := int64(128 + 32*cap(r.pieces) + 40*len(r.spans) + 64*cap(r.picks))
	for i := range r.picks {
		weight += r.picks[i].weight()
	}
	return weight
}

func (r *Rows) pieceOfEntry(entry int64) *piece {
	return &r.pieces[sort.Search(len(r.pieces), func(i int) bool { return r.pieces[i].entry > entry })-1]
}

// Stretch is array.Parts.Stretch.
func (r *Rows) Stretch(entry int64) array.Stretch {
	p := r.pieceOfEntry(entry)
	span, kept := &r.spans[p.span], &r.picks[p.picks]
	train, pick := (entry-p.entry)/kept.count, (entry-p.entry)%kept.count
	s := array.Stretch{Part: int(span.Part), Row: span.rowOf(p.train+uint64(train)) + kept.At(pick), Step: 1, Count: 1}
	switch trainsLeft := int64(p.trains) - train; {
	case kept.count == span.Count:
		s.Count = trainsLeft*span.Count - pick
	case kept.count == 1:
		s.Step, s.Count = span.Count, trainsLeft
	case kept.among == nil:
		s.Step, s.Count = kept.step, kept.count-pick
	}
	return s
}

// RowsFrom is array.Scattered.RowsFrom. It goes to the end of the entry's train.
func (r *Rows) RowsFrom(entry int64, dst []int64) int {
	p := r.pieceOfEntry(entry)
	kept := &r.picks[p.picks]
	train, pick := (entry-p.entry)/kept.count, (entry-p.entry)%kept.count
	dst = dst[:min(int64(len(dst)), kept.count-pick)]
	kept.from(pick, dst)
	first := r.spans[p.span].rowOf(p.train + uint64(train))
	for i := range dst {
		dst[i] += first
	}
	return len(dst)
}

// TrainOf is the train that an entry belongs to.
func (r *Rows) TrainOf(entry int64) uint64 {
	p := r.pieceOfEntry(entry)
	return p.train + uint64((entry-p.entry)/r.picks[p.picks].count)
}

// Position is where an entry stands among all the rows of its train.
func (r *Rows) Position(entry int64) int64 {
	p := r.pieceOfEntry(entry)
	return r.picks[p.picks].At((entry - p.entry) % r.picks[p.picks].count)
}

// Train is the i-th train that has entries.
func (r *Rows) Train(i int64) uint64 {
	p := &r.pieces[sort.Search(len(r.pieces), func(k int) bool { return int64(r.pieces[k].trainsBefore) > i })-1]
	return p.train + uint64(i-int64(p.trainsBefore))
}

// Bounds returns a train's first entry, and how many it has.
func (r *Rows) Bounds(train uint64) (first, count int64) {
	i := sort.Search(len(r.pieces), func(i int) bool { return r.pieces[i].train+uint64(r.pieces[i].trains-1) >= train })
	if i == len(r.pieces) {
		return r.Count, 0
	}
	p := &r.pieces[i]
	if p.train > train {
		return p.entry, 0
	}
	count = r.picks[p.picks].count
	return p.entry + int64(train-p.train)*count, count
}

// Has reports whether a train has entries.
func (r *Rows) Has(train uint64) bool {
	_, count := r.Bounds(train)
	return count > 0
}

// AtMostOne reports whether no train has several entries.
func (r *Rows) AtMostOne() bool { return r.Count == r.Trains }

// Most is the entries of the fullest train.
func (r *Rows) Most() (most int64) {
	for _, p := range r.pieces {
		most = max(most, r.picks[p.picks].count)
	}
	return most
}

// PartRows is the rows of one part, from the first that is in view to the last.
type PartRows struct {
	Part   int
	Lo, Hi int64
}

// Parts lists the parts that hold entries, in the order in which they first do.
func (r *Rows) Parts() []PartRows {
	var parts []PartRows
	position := map[int32]int{}
	for _, p := range r.pieces {
		span := &r.spans[p.span]
		lo := span.rowOf(p.train)
		hi := lo + int64(p.trains)*span.Count
		if i, seen := position[span.Part]; seen {
			parts[i].Lo, parts[i].Hi = min(parts[i].Lo, lo), max(parts[i].Hi, hi)
		} else {
			position[span.Part] = len(parts)
			parts = append(parts, PartRows{int(span.Part), lo, hi})
		}
	}
	return parts
}

// TrainIDs is the train of each entry.
func (r *Rows) TrainIDs() array.Array {
	return array.Compute(array.Uint64, r.Count, func(i int64) (uint64, error) { return r.TrainOf(i), nil })
}

// Positions is the Position of each entry.
func (r *Rows) Positions() array.Array {
	return array.Compute(array.Int64, r.Count, func(i int64) (uint64, error) { return uint64(r.Position(i)), nil })
}

// Counts is the number of entries in each of those trains.
func (r *Rows) Counts(trains []uint64) array.Array {
	return array.Compute(array.Int64, int64(len(trains)), func(i int64) (uint64, error) {
		_, count := r.Bounds(trains[i])
		return uint64(count), nil
	})
}
