package index

import (
	"context"
	"fmt"
	"slices"

	"runfs/internal/array"
	"runfs/internal/work"
)

// History is the picks of one train at each point of a path. The last are those in view.
type History []Picks

// NewHistory starts with all of so many entries.
func NewHistory(count int64) History { return History{{step: 1, count: count}} }

// Now is the picks in view.
func (h History) Now() Picks { return h[len(h)-1] }

// Then adds a point, with some of the picks in view.
func (h History) Then(kept Picks) History {
	kept.met = h.Now().met
	return append(slices.Clip(h), kept)
}

// meeting says that the entries of a REF go, in order, with the picks at some point.
type meeting struct {
	ref   work.ID
	point Picks // whose own met is the meeting before this one
}

func (m *meeting) equal(other *meeting) bool {
	return m == other || m != nil && other != nil && m.ref == other.ref && m.point.equal(other.point)
}

// Meet pairs the entries in view with the count entries that a REF has in their train. Those go, in
// order, with the picks at the last point that had just as many. It is false if there is none.
// If either side has no entries, there is nothing to pair.
func (h History) Meet(ref work.ID, count int64) (History, bool) {
	for _, point := range slices.Backward(h) {
		if now := h.Now(); point.count == count || count == 0 || now.count == 0 {
			point.met = now.met
			now.met = &meeting{ref, point}
			return append(slices.Clip(h[:len(h)-1]), now), true
		}
	}
	return h, false
}

// pointOf is the picks with which Meet has paired a REF.
func (p Picks) pointOf(ref work.ID) (Picks, bool) {
	for m := p.met; m != nil; m = m.point.met {
		if m.ref == ref {
			return m.point, true
		}
	}
	return Picks{}, false
}

// HasMet reports whether Meet has paired the picks with a REF.
func (p Picks) HasMet(ref work.ID) bool {
	_, met := p.pointOf(ref)
	return met
}

// Partner is a REF that goes entry by entry.
type Partner struct {
	ID   work.ID
	Name string
	Rows *Rows
	// Passes is nil, or says of each of its entries whether the one that goes with it is kept.
	Passes Bits
}

// Meet is History.Meet in a train. If the partner has Passes, it then keeps only the entries whose own passes.
// Where no count fits it keeps none, and says why.
func (p *Partner) Meet(h History, train uint64) (_ History, unpaired error) {
	first, count := p.Rows.Bounds(train)
	met, fits := h.Meet(p.ID, count)
	switch {
	case !fits:
		return h.Then(h.Now().listing(nil)), fmt.Errorf("%s cannot be paired with the %d of %s", h.counts(), count, p.Name)
	case p.Passes == nil:
		return met, nil
	case count == 0:
		return h.Then(h.Now().listing(nil)), nil
	}
	return h.Then(h.Now().where(met.Now().met.point, p.Passes, first)), nil
}

func (h History) counts() string {
	var earlier []int64
	for _, point := range h {
		if point.count != h.Now().count {
			earlier = append(earlier, point.count)
		}
	}
	if earlier == nil {
		return fmt.Sprintf("%d entries", h.Now().count)
	}
	return fmt.Sprintf("%d entries (earlier in the path: %v)", h.Now().count, slices.Compact(earlier))
}

// pairedRows is the entry of a REF that goes with each of some rows.
type pairedRows struct {
	rows, ref *Rows
	id        *work.ID // nil if the REF goes by train
}

// RowsByEntry is, for each entry, that of the REF which its picks have met, or array.NoRow.
func (r *Rows) RowsByEntry(id work.ID, ref *Rows) array.Array { return pairedRows{r, ref, &id} }

// RowsByTrain is, for each entry, the one that a REF has in its train, or array.NoRow.
func (r *Rows) RowsByTrain(ref *Rows) array.Array { return pairedRows{r, ref, nil} }

func (p pairedRows) DType() array.DType { return array.Int64 }
func (p pairedRows) Shape() []int64     { return []int64{p.rows.Count} }

func (p pairedRows) Read(_ context.Context, entry int64, dst []byte) error {
	for rows := array.View[int64](dst); len(rows) > 0; {
		piece := p.rows.pieceOfEntry(entry)
		kept := p.rows.picks[piece.picks]
		train, pick := piece.train+uint64((entry-piece.entry)/kept.count), (entry-piece.entry)%kept.count
		n := min(int64(len(rows)), kept.count-pick)
		if err := p.fill(rows[:n], train, kept, pick); err != nil {
			return err
		}
		entry, rows = entry+n, rows[n:]
	}
	return nil
}

// fill finds the rows for the picks of one train, from one of them on.
func (p pairedRows) fill(rows []int64, train uint64, kept Picks, pick int64) error {
	first, count := p.ref.Bounds(train)
	if count == 0 {
		first = array.NoRow
	}
	if count == 0 || count == 1 && p.id == nil {
		for i := range rows {
			rows[i] = first
		}
		return nil
	}
	var point Picks
	if p.id != nil {
		point, _ = kept.pointOf(*p.id)
	}
	if point.count != count {
		return fmt.Errorf("in train %d, the %d entries of a REF have not been paired", train, count)
	}
	kept.numbersIn(point, pick, rows)
	for i := range rows {
		rows[i] += first
	}
	return nil
}

// SameCounts reports whether two sets of rows have as many entries as each other in every train.
// A REF that goes entry by entry then needs no rows looked up.
func (r *Rows) SameCounts(other *Rows) bool {
	return r == other || r.Count == other.Count && slices.Equal(r.appendSpans(nil, 0), other.appendSpans(nil, 0))
}

// Rows is the picks in view as those of train 0, which is how a plain dataset is paired.
func (h History) Rows() *Rows {
	now := h.Now()
	r := &Rows{spans: []Span{{Trains: 1, Count: h[0].count}}, picks: []Picks{now}, Count: now.count}
	if now.count > 0 {
		r.pieces, r.Trains = []piece{{trains: 1}}, 1
	}
	return r
}
