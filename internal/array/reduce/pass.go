package reduce

import (
	"context"
	"runtime"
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
	sizes  []int64 // the entries so far in each of its groups, if the reduction countsSizes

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
	plan     plan
	spans    []span       // the entries to read
	window   window       // is zero unless each entry has its own group
	repeater repeater     // may be nil
	covered  array.Region // of each entry
	sparse   bool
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

func (p *pass) addAll(ctx context.Context, r *reduction) (err error) {
	w := walker{reduction: r, pass: p, plan: r.plan()}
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
	w.repeater, _ = p.totals.(repeater)
	if totals, ok := p.totals.(*profiles); ok {
		defer func() { totals.table = nil }()
		if totals.table, err = r.binning.table(ctx); err != nil {
			return err
		}
	}
	if r.groups().of != nil {
		return w.addWindows(ctx)
	}
	w.spans = r.groups().within(p.firstGroup, p.endGroup)
	before := make([]int64, len(w.spans)+1)
	for i, s := range w.spans {
		before[i+1] = before[i] + s.count
	}
	return w.addSpans(ctx, func(left []span) {
		work.Progress(ctx, before[len(w.spans)-len(left)]+max(0, p.next.entry-left[0].entry), before[len(w.spans)])
	})
}

func (w *walker) addSpans(ctx context.Context, report func(left []span)) error {
	for left := spansFrom(w.spans, w.next.entry); len(left) > 0; left = spansFrom(w.spans, w.next.entry) {
		report(left)
		if err := w.round(ctx); err != nil {
			return err
		}
	}
	return nil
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
	size := int64(w.values.DType().Size)
	err = parallel.Compute(ctx, len(blocks), func(i int) error {
		b := blocks[i]
		err := b.read(ctx, w)
		if err == nil && w.window.groups != nil {
			b.sort(w.window.at(b.region[0]), w.share, size)
		}
		return err
	})
	if err != nil {
		return err
	}
	first, end, strip := w.strips(blocks, cores)
	// Adding is never cut short, or some results would have the round and others not.
	err = parallel.Compute(context.WithoutCancel(ctx), int((end-first+strip-1)/strip), func(i int) error {
		a := adder{totals: w.totals, repeater: w.repeater, size: size, first: first + int64(i)*strip}
		a.end = min(end, a.first+strip)
		for _, b := range blocks {
			if from, to := w.reached(b); max(from, a.first) < min(to, a.end) {
				a.block = b
				a.add(w.firstGroup, w.results)
			}
		}
		return nil
	})
	if err == nil {
		w.next = next
		w.countSizes(blocks)
	}
	return err
}

// reached is the results that a block may add to.
func (w *walker) reached(b *block) (first, end int64) {
	if b.empty || len(b.spans) == 0 {
		return 0, 0
	}
	low, high := b.spans[0].group, b.spans[len(b.spans)-1].lastGroup()
	return b.at + (low-w.firstGroup)*w.results, b.at + (high-w.firstGroup)*w.results + b.reach
}

// strips divides the results that blocks reach among the cores.
func (w *walker) strips(blocks []*block, cores int) (first, end, strip int64) {
	var values int64
	for _, b := range blocks {
		from, to := w.reached(b)
		if from < to && (values == 0 || from < first) {
			first = from
		}
		if from < to {
			end, values = max(end, to), values+min(b.region.Len(), 1<<40)
		}
	}
	strip = min(limits.stripResults, (end-first)/int64(4*cores)+1)
	axes := blocks[0].axes
	addsRows := len(axes) > 0 && axes[len(axes)-1].resultStep == 0 || len(axes) == 0 && w.window.groups != nil
	if !addsRows || values < 1<<16 {
		strip = max(strip, limits.stripResults/8) // narrow columns would share lines of the cores' caches
	}
	return first, end, strip
}
