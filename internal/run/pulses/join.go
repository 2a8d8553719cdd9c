package pulses

import (
	"context"

	"runfs/internal/index"
	"runfs/internal/parallel"
	"runfs/internal/run"
	"runfs/internal/work"
)

// joined is a beamline in several runs, each with its own timing source and laser. Its parts are the runs.
type joined struct {
	*Beamline // the first
	runs      []*Beamline
}

func allJoined(ctx context.Context, r *run.Run) (all []*run.Source, err error) {
	runs := r.Joined()
	each := make([][]*run.Source, len(runs))
	err = parallel.Each(ctx, len(runs), func(i int) (err error) {
		each[i], err = All(ctx, runs[i])
		return err
	})
	for beamline := 0; beamline < len(beamlines) && err == nil; beamline++ {
		inEach, found := make([]*run.Source, len(runs)), false
		for i, own := range each {
			if own != nil {
				inEach[i], found = own[beamline], true
			}
		}
		if found {
			all = append(all, r.JoinSources(inEach))
		}
	}
	return all, err
}

// Join is run.Joiner's.
func (b *Beamline) Join(_ work.ID, all []run.Backend) run.Backend {
	return joined{b, run.BackendsAs[*Beamline](all)}
}

func (j joined) Index(group string) (*index.Index, error) {
	return j.index(func(b *Beamline) (*index.Index, error) { return b.Index(group) })
}

func (j joined) IndexAmong(ctx context.Context, trains []uint64) (*index.Index, error) {
	return j.index(func(b *Beamline) (*index.Index, error) { return b.IndexAmong(ctx, trains) })
}

func (j joined) index(of func(*Beamline) (*index.Index, error)) (*index.Index, error) {
	var spans []index.Span
	var failures []index.Failure
	for part, b := range j.runs {
		own, err := of(b)
		if err != nil {
			return nil, err
		}
		for _, span := range own.Spans {
			span.Part = int32(part)
			spans = append(spans, span)
		}
		failures = append(failures, own.Failures...)
	}
	x := index.New(spans, nil)
	for _, failure := range failures {
		x.Fail(failure)
	}
	return x, nil
}

func (j joined) Key(name string) (_ run.Key, err error) {
	k := run.JoinedKey{Keys: make([]run.Key, len(j.runs)), PartsEach: 1}
	for i := 0; i < len(j.runs) && err == nil; i++ {
		k.Keys[i], err = j.runs[i].Key(name)
	}
	return k, err
}
