package reduce

import (
	"context"
	"slices"

	"runfs/internal/array"
)

// gather returns the blocks of the next round, and where the one after it starts.
func (w *walker) gather(ctx context.Context, cores int) (blocks []*block, next cursor, err error) {
	var bytes, cost int64
	for next = w.next; len(spansFrom(w.spans, next.entry)) > 0; {
		enough := len(blocks) >= cores && cost >= int64(cores)*blocksPerCore*limits.blockBytes
		if enough || bytes >= mostRoundBytes || len(blocks) == mostBlocks {
			break
		}
		b, err := w.block(ctx, &next)
		if err != nil {
			return nil, next, err
		}
		blocks = append(blocks, b)
		if !b.repeats {
			size := b.region.Len() * int64(w.values.DType().Size)
			bytes, cost = bytes+size, cost+max(size, boxes(w.plan.chunks.Shape, b.region)*w.plan.chunks.Bytes)
		}
	}
	return blocks, next, ctx.Err()
}

// block returns the block at a cursor, and moves that on.
func (w *walker) block(ctx context.Context, at *cursor) (*block, error) {
	spans, rows := spansFrom(w.spans, at.entry), w.plan.block[0]
	first := max(at.entry, spans[0].entry)
	end := adjacentUpTo(spans, first-first%rows+rows)
	entryLen := array.Count(w.values.Shape()[1:])
	if w.gaps == nil && w.repeater != nil && at.box == 0 {
		until, err := repeatsUntil(ctx, w.values, first*entryLen, w.sparse, &at.written)
		if err != nil {
			return nil, err
		}
		if until/entryLen >= end {
			at.entry = adjacentUpTo(spans, until/entryLen)
			unwritten := w.place(first, at.entry, w.covered)
			unwritten.repeats = true
			return unwritten, nil
		}
	}
	b := w.place(first, end, nthBox(at.box, w.plan.block[1:], w.covered))
	b.written = end*entryLen <= at.written
	if at.box++; at.box == boxes(w.plan.block[1:], w.covered) {
		at.entry, at.box = end, 0
	}
	return b, nil
}

// adjacentUpTo is where the first spans stop being adjacent, or limit if that comes before.
func adjacentUpTo(spans []span, limit int64) int64 {
	end := spans[0].end()
	for _, s := range spans[1:] {
		if end >= limit || s.entry != end {
			break
		}
		end = s.end()
	}
	return min(end, limit)
}

// place works out where a box of some entries goes.
func (w *walker) place(first, end int64, box array.Region) *block {
	b := &block{region: slices.Concat(array.Region{{Start: first, Step: 1, Count: end - first}}, box), spans: spansBetween(w.spans, first, end)}
	valueStep, resultStep, reach := int64(1), int64(1), int64(1)
	for i, part := range slices.Backward(box) {
		a := axis{count: part.Count, valueStep: valueStep}
		if !w.reduced[i] {
			a.resultStep = resultStep
			b.at += (part.Start - w.covered[i].Start) * resultStep
			reach += (part.Count - 1) * resultStep
			resultStep *= w.covered[i].Count
		}
		b.axes, valueStep = outside(nil, a, b.axes), valueStep*part.Count
	}
	b.reach = reach
	if w.isProfile() {
		shape := w.binning.pixels.Places.Shape()
		pixels := box[len(box)-len(shape):]
		b.firstPixel, b.pixels = pixels.Locate(0, shape), pixels.Len()
	}
	return b
}
