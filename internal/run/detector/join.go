package detector

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"runfs/internal/index"
	"runfs/internal/parallel"
	"runfs/internal/run"
)

// inRun is a joined detector's share in one run. Each run tells raw from corrected
// modules, and lays its modules side by side, on its own.
type inRun struct {
	whole *Detector
	run   *run.Run
}

// allJoined is All for joined runs.
func allJoined(r *run.Run) (all []*Detector, err error) {
	runs := r.Joined()
	each := make([][]*Detector, len(runs))
	err = parallel.Each(context.Background(), len(runs), func(i int) (err error) {
		each[i], err = All(runs[i])
		return err
	})
	byName := map[string][]*run.Source{}
	for i, own := range each {
		for _, d := range own {
			if byName[d.source.Name] == nil {
				byName[d.source.Name] = make([]*run.Source, len(runs))
			}
			byName[d.source.Name][i] = d.source
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		all = append(all, join(r, byName[name]))
	}
	return all, err
}

// join makes one detector of those of each run, of which some may be nil.
func join(r *run.Run, inEach []*run.Source) *Detector {
	source := r.Spanning(inEach)
	first := Of(source)
	d := &Detector{Kind: first.Kind, Name: first.Name, Corrected: first.Corrected, FirstNumber: first.FirstNumber, base: source.ID, source: source, cache: r.Cache}
	source.Backend, source.Lost = d, nil // a detector's index says what it has lost
	end := 0
	for i, own := range inEach {
		if own := Of(own); own != nil {
			d.FirstNumber, end = min(d.FirstNumber, own.FirstNumber), max(end, own.FirstNumber+len(own.modules))
			d.runs, d.keys, d.refusal = append(d.runs, inRun{own, r.Joined()[i]}), append(d.keys, own.keys...), cmp.Or(d.refusal, own.refusal)
		}
	}
	slices.Sort(d.keys)
	d.keys, d.modules = slices.Clone(slices.Compact(d.keys)), make([]module, min(end-d.FirstNumber, maxModules))
	d.chosen = 1<<len(d.modules) - 1
	if end-d.FirstNumber > maxModules {
		d.refusal = tooManyModules(source.Name, d.FirstNumber, end-1)
	}
	if d.refusal != nil {
		return d
	}
	var aggregators []string
	for i, share := range d.runs {
		d.runs[i].whole = share.whole.onAxisOf(d)
		for position, m := range d.runs[i].whole.modules {
			if m.source == nil {
				continue
			}
			aggregators = append(aggregators, m.source.Aggregator)
			if d.modules[position].source == nil || d.modules[position].broken != nil {
				d.modules[position] = m
			}
		}
	}
	for i, other := range r.Joined() {
		if inEach[i] == nil {
			d.absent = cmp.Or(d.absent, other.MayHaveLost(aggregators))
		}
	}
	return d
}

func tooManyModules(name string, first, last int) error {
	return fmt.Errorf("%s has the modules %d to %d, and a detector may have at most %d", name, first, last, maxModules)
}

// onAxisOf gives a run's detector the places of modules that only other runs have.
func (d *Detector) onAxisOf(joined *Detector) *Detector {
	if len(d.modules) == len(joined.modules) {
		return d
	}
	moved, source := *d, *d.source
	moved.FirstNumber, moved.modules, moved.chosen = joined.FirstNumber, make([]module, len(joined.modules)), joined.chosen
	copy(moved.modules[d.FirstNumber-joined.FirstNumber:], d.modules)
	moved.base, moved.source = d.base.And(joined.base), &source
	source.ID, source.Backend = moved.base, &moved
	return &moved
}

// inRun is the share of the i-th run that has the detector, with the same modules chosen.
func (d *Detector) inRun(i int) *Detector {
	return Of(d.runs[i].whole.variant(d.chosen, d.validOnly, d.partial))
}

// unjoined is the detector of each run, or else d itself.
func (d *Detector) unjoined() []*Detector {
	if d.runs == nil || d.refusal != nil {
		return []*Detector{d}
	}
	all := make([]*Detector, len(d.runs))
	for i := range all {
		all[i] = d.inRun(i)
	}
	return all
}

// alignRuns puts the trains of all runs in order. Each run has its own parts, and counts its own frames.
func (d *Detector) alignRuns() (*alignment, int64, error) {
	each := make([]*alignment, len(d.runs))
	err := parallel.Each(context.Background(), len(each), func(i int) (err error) {
		each[i], err = d.inRun(i).align()
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	type placed struct {
		index.Span
		present moduleSet
	}
	var spans []placed
	a := &alignment{index: &index.Index{Lost: d.absent}}
	for i, own := range each {
		for k, span := range own.index.Spans {
			span.Part += int32(i * partsInRun)
			spans = append(spans, placed{span, own.present[k]})
		}
		a.mismatched, a.index.Lost = append(a.mismatched, own.mismatched...), cmp.Or(a.index.Lost, own.index.Lost)
	}
	slices.SortFunc(spans, func(a, b placed) int { return cmp.Compare(a.Train, b.Train) })
	slices.SortFunc(a.mismatched, func(a, b index.Span) int { return cmp.Compare(a.Train, b.Train) })
	for _, span := range spans {
		a.index.Spans, a.present = append(a.index.Spans, span.Span), append(a.present, span.present)
	}
	return a, a.index.Weight() + int64(8*cap(a.present)+40*cap(a.mismatched)), nil
}

// unsoundInRuns is Unsound. A single train depends only on its own run.
func (d *Detector) unsoundInRuns(trains []uint64) error {
	for i, share := range d.runs {
		if len(trains) == 1 && len(share.run.TrainsAmong(trains)) == 0 {
			continue
		}
		if err := d.inRun(i).Unsound(trains); err != nil || len(trains) == 1 {
			return err
		}
	}
	return d.absent
}
