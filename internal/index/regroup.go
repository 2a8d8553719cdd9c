package index

import (
	"cmp"
	"slices"

	"runfs/internal/array"
)

// AsIndex is the index of the array that the rows make: one part, whose rows are the entries.
func (r *Rows) AsIndex() *Index { return &Index{Spans: r.appendSpans(nil, 0), Lost: r.Lost} }

func (r *Rows) appendSpans(spans []Span, firstRow int64) []Span {
	for _, p := range r.pieces {
		spans = AppendSpan(spans, Span{Train: p.train, Trains: int64(p.trains), Row: firstRow + p.entry, Count: r.picks[p.picks].count})
	}
	return spans
}

// All is every row of the index.
func (x *Index) All() *Rows {
	r := &Rows{spans: x.Spans, FirstPart: NoPart, Lost: x.Lost}
	for i, span := range x.Spans {
		if i == 0 {
			r.FirstPart = int(span.Part)
		}
		if span.Count == 0 {
			continue
		}
		if len(r.picks) == 0 || r.picks[len(r.picks)-1].count != span.Count {
			r.picks = append(r.picks, Picks{step: 1, count: span.Count})
		}
		r.pieces = append(r.pieces, piece{span.Train, r.Count, int32(r.Trains), int32(span.Trains), int32(i), int32(len(r.picks) - 1)})
		r.Count, r.Trains = r.Count+span.Trains*span.Count, r.Trains+span.Trains
	}
	return r
}

// Split cuts the rows wherever they pass from one part to another that is not alike.
func (r *Rows) Split(alike func(part, next int) bool) []*Rows {
	var cut []*Rows
	for i, p := range r.pieces {
		if i == 0 || !alike(int(r.spans[r.pieces[i-1].span].Part), int(r.spans[p.span].Part)) {
			cut = append(cut, &Rows{spans: r.spans, picks: r.picks, FirstPart: r.FirstPart, Lost: r.Lost})
		}
		last := cut[len(cut)-1]
		p.entry, p.trainsBefore = last.Count, int32(last.Trains)
		last.pieces = append(last.pieces, p)
		last.Count, last.Trains = last.Count+int64(p.trains)*r.picks[p.picks].count, last.Trains+int64(p.trains)
	}
	if len(cut) < 2 {
		return []*Rows{r}
	}
	return cut
}

// Join is the rows of several, in train order.
func Join(all []*Rows) *Rows {
	joined := &Rows{FirstPart: all[0].FirstPart}
	for _, r := range all {
		for _, p := range r.pieces {
			joined.spans, joined.picks = append(joined.spans, r.spans[p.span]), append(joined.picks, r.picks[p.picks])
			p.span, p.picks = int32(len(joined.spans)-1), int32(len(joined.picks)-1)
			p.entry, p.trainsBefore = p.entry+joined.Count, p.trainsBefore+int32(joined.Trains)
			joined.pieces = append(joined.pieces, p)
		}
		joined.Count, joined.Trains, joined.Lost = joined.Count+r.Count, joined.Trains+r.Trains, cmp.Or(joined.Lost, r.Lost)
	}
	return joined
}

// Recounted is all rows of a new index, in which each of the ascending trains has so many.
func Recounted(trains []uint64, count func(train uint64) int64, lost error) *Rows {
	x, row := &Index{Lost: lost}, int64(0)
	for _, train := range trains {
		span := Span{Train: train, Trains: 1, Row: row, Count: count(train)}
		x.Spans, row = AppendSpan(x.Spans, span), row+span.Count
	}
	return x.All()
}

// Take reads the rows from an array that has all the rows of an index of one part.
func (r *Rows) Take(a array.Array) array.Array { return array.TakeScattered(a, r.Count, r) }

// PartsAmong says, for each part that lists one of the ascending trains, whether it has rows there.
func (x *Index) PartsAmong(trains []uint64) map[int]bool {
	hasRows := map[int]bool{}
	for _, span := range x.around(trains) {
		if at, _ := slices.BinarySearch(trains, span.Train); at < len(trains) && trains[at] <= span.Last() {
			hasRows[int(span.Part)] = hasRows[int(span.Part)] || span.Count > 0
		}
	}
	return hasRows
}
