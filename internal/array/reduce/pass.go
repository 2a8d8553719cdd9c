package reduce

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"runfs/internal/array"
	"runfs/internal/parallel"
	"runfs/internal/work"
)

const (
	// A round has this many blocks for each core, so that cores seldom wait for each other.
	blocksPerCore  = 8
	mostRoundBytes = 128 << 20
	mostBlocks     = 4096
)

// cores leaves out the spare threads of a mount.
func cores() int { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) }

// A pass adds up the values under a share, in rounds. Each round reads blocks on all cores,
// and then divides the results among the cores, which each add the blocks in order.
// A pass that is stopped loses only the round that it was in, and goes on from there.
type pass struct {
	reduction *reduction // until it is finished; the cache must not hold on to the input
	share
	totals totals

	running  sync.Mutex
	next     cursor
	finished atomic.Bool
}

// A cursor is the next block: an entry, and a box of it.
type cursor struct {
	entry, box int64
	written    int64 // the values up to here are known to need reading, unless they are holes
}

// walker makes the blocks of a pass.
type walker struct {
	*reduction
	*pass
	plan    plan
	spans   []span
	covered array.Region // of each entry
	sparse  bool
}

// Finished is work.State.Finished.
func (p *pass) Finished() bool { return p.finished.Load() }

// Run is work.State.Run. Its progress counts entries.
func (p *pass) Run(ctx context.Context) error {
	p.running.Lock()
	defer p.running.Unlock()
	if p.Finished() {
		return nil
	}
	if err := p.addAll(ctx, p.reduction); err != nil {
		return err
	}
	p.reduction = nil
	p.finished.Store(true)
	return nil
}

func (p *pass) addAll(ctx context.Context, r *reduction) error {
	w := walker{reduction: r, pass: p, plan: r.plan(), spans: r.groups().within(p.firstGroup, p.endGroup)}
	w.covered = boxAround(p.tileStart, w.plan.tile, r.kept)
	for i, reduced := range r.reduced {
		if reduced {
			w.covered[i].Count = r.values.Shape()[i+1]
		}
	}
	if w.covered.Len() == 0 {
		return nil
	}
	w.sparse = array.Density(r.values) < 1
	before := make([]int64, len(w.spans)+1)
	for i, s := range w.spans {
		before[i+1] = before[i] + s.count
	}
	for {
		left := spansFrom(w.spans, p.next.entry)
		if len(left) == 0 {
			return nil
		}
		work.Progress(ctx, before[len(w.spans)-len(left)]+max(0, p.next.entry-left[0].entry), before[len(w.spans)])
		if err := w.round(ctx); err != nil {
			return err
		}
	}
}

func (w *walker) round(ctx context.Context) error {
	cores := cores()
	blocks, next, err := w.gather(ctx, cores)
	if err != nil {
		return err
	}
	defer func() {
		for _, b := range blocks {
			b.release()
		}
	}()
	if err := parallel.Compute(ctx, len(blocks), func(i int) error { return blocks[i].read(ctx, w.reduction, w.sparse) }); err != nil {
		return err
	}
	first, end, values := blocks[0].first, blocks[0].end, int64(0)
	for _, b := range blocks {
		first, end, values = min(first, b.first), max(end, b.end), values+min(b.region.Len(), 1<<40)
	}
	strip := min(limits.stripResults, (end-first)/int64(4*cores)+1)
	if axes := blocks[0].axes; len(axes) == 0 || axes[len(axes)-1].resultStep != 0 || values < 1<<16 {
		strip = max(strip, limits.stripResults/8) // narrow columns would share lines of the cores' caches
	}
	// Adding is never cut short, or some results would have the round and others not.
	err = parallel.Compute(context.WithoutCancel(ctx), int((end-first+strip-1)/strip), func(i int) error {
		a := adder{totals: w.totals, size: int64(w.values.DType().Size), first: first + int64(i)*strip}
		a.end = min(end, a.first+strip)
		for _, b := range blocks {
			if a.block = b; max(b.first, a.first) < min(b.end, a.end) {
				a.add(w.firstGroup, w.results)
			}
		}
		return nil
	})
	if err == nil {
		w.next = next
	}
	return err
}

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
		if blocks = append(blocks, b); !b.repeats {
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
	if w.gaps == nil && at.box == 0 {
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
	low, high := b.spans[0].group, b.spans[0].group
	for _, s := range b.spans {
		low, high = min(low, s.group), max(high, s.lastGroup())
	}
	b.first, b.end = b.at+(low-w.firstGroup)*w.results, b.at+(high-w.firstGroup)*w.results+reach
	return b
}
