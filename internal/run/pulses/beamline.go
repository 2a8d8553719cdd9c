package pulses

import (
	"context"
	"fmt"
	"slices"

	"runfs/cache"
	"runfs/internal/index"
	"runfs/internal/run"
)

// Beamline is the run.Backend of one beamline's pulses. The row of a pulse is maxSlots times
// its train's entry in the timing source, plus its position in the train.
type Beamline struct {
	timing      timing
	cache       *cache.Cache
	xray, laser beam
}

// Of is the beamline that a source is, in the first of joined runs, or nil. The source may be nil.
func Of(source *run.Source) *Beamline {
	if source == nil {
		return nil
	}
	if j, ok := source.Backend.(joined); ok {
		return j.Beamline
	}
	b, _ := source.Backend.(*Beamline)
	return b
}

// TimingSource names the source that the pulses are read from.
func (b *Beamline) TimingSource() string { return b.timing.Name }

// Legacy, and the methods after it, are those of run.Backend.
func (b *Beamline) Legacy() string                     { return "" }
func (b *Beamline) Keys() ([]string, error)            { return []string{idKey}, nil }
func (b *Beamline) Groups() ([]string, error)          { return []string{""}, nil }
func (b *Beamline) GroupOf(string) string              { return "" }
func (b *Beamline) RunValues() (map[string]any, error) { return nil, nil }

// Index reads every train's pattern. Views use IndexAmong.
func (b *Beamline) Index(string) (*index.Index, error) {
	records, err := b.records()
	if err != nil {
		return nil, err
	}
	var trains []uint64
	for _, span := range records.Spans {
		for i := range span.Trains {
			trains = append(trains, span.Train+uint64(i))
		}
	}
	return b.IndexAmong(context.Background(), trains)
}

func (b *Beamline) records() (*index.Index, error) {
	return b.timing.Index(b.timing.GroupOf(b.timing.kind.keys[0]))
}

// IndexAmong is run.Counter.IndexAmong.
func (b *Beamline) IndexAmong(ctx context.Context, trains []uint64) (*index.Index, error) {
	records, err := b.records()
	if err != nil {
		return nil, err
	}
	all := records.All()
	xray, err := newDecoder(b.timing, b.xray, b.cache, all)
	if err != nil {
		return nil, err
	}
	x, patterns := &index.Index{Lost: records.Lost, Failures: slices.Clone(records.Failures)}, cursor{decoder: xray}
	for _, span := range records.Spans {
		at, _ := slices.BinarySearch(trains, span.Train)
		for ; at < len(trains) && trains[at] <= span.Last(); at++ {
			var p pattern
			record, count := all.Bounds(trains[at])
			if count > 1 {
				p.err = fmt.Errorf("it has %d patterns", count)
			} else if count == 1 {
				if p, err = patterns.at(ctx, record); err != nil {
					return nil, err
				}
			}
			if p.err != nil {
				x.Fail(index.Failure{Trains: []uint64{trains[at]}, Cause: b.inTrain(trains[at], p.err)})
				continue
			}
			x.Spans = append(x.Spans, index.Span{Train: trains[at], Trains: 1, Row: record * maxSlots, Count: int64(len(p.ids)), Suspect: span.Suspect})
		}
	}
	return x, nil
}

func (b *Beamline) inTrain(train uint64, cause error) error {
	return fmt.Errorf("the timing source %s in train %d: %w", b.timing.Name, train, cause)
}
