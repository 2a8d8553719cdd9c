package preview

import (
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"slices"
)

const (
	// Of more values than profileValues, a plot reads only evenly spread windows.
	profileValues = 2 << 20
	windows       = 128
	windowValues  = 4096
	traceEntries  = 64

	// More places than exactBuckets are gathered in about a bucket for each pixel.
	exactBuckets  = 2400
	coarseBuckets = 600

	// maxPlainID leaves float64 room for tick marks between train IDs.
	maxPlainID = 1 << 48
)

// bucket has the finite values near one place on the horizontal axis.
type bucket struct {
	x, y      mean
	low, high float64
}

// profile gathers values by their places, which are whole numbers from first to last.
type profile struct {
	first, last float64
	buckets     []bucket
	skipped     int64
}

func newProfile(first, last float64) *profile {
	count := max(last-first, 0) + 1
	if count > exactBuckets {
		count = coarseBuckets
	}
	return &profile{first: first, last: max(first, last), buckets: make([]bucket, int(count))}
}

func (p *profile) add(x, y float64) {
	if !isFinite(y) {
		p.skipped++
		return
	}
	count := float64(len(p.buckets))
	b := &p.buckets[int(min(max((x-p.first+0.5)/(p.last-p.first+1)*count, 0), count-1))]
	if b.y.count == 0 {
		b.low, b.high = y, y
	}
	b.x.add(x)
	b.y.add(y)
	b.low, b.high = min(b.low, y), max(b.high, y)
}

func (p *profile) filled() []bucket {
	return slices.DeleteFunc(slices.Clone(p.buckets), func(b bucket) bool { return b.y.count == 0 })
}

// eachWindow passes the parts of length values that are to be read.
func eachWindow(length int64, read func(start, count int64) error) error {
	if length <= profileValues {
		return read(0, length)
	}
	for i := range int64(windows) {
		if err := read(spread(i, windows, length-windowValues), windowValues); err != nil {
			return err
		}
	}
	return nil
}

func describeWindows(length int64) string {
	if length <= profileValues {
		return ""
	}
	return fmt.Sprintf("sampled in %d places", windows)
}

// drawScalars plots one value for each entry, over the train IDs.
func (s Spec) drawScalars(ctx context.Context, r *reader, entries int64) (*image.Paletted, error) {
	var ends [16]byte
	for i, entry := range []int64{0, entries - 1} {
		if err := s.TrainIDs.Read(ctx, entry, ends[8*i:][:8]); err != nil {
			return nil, err
		}
	}
	first, last := binary.LittleEndian.Uint64(ends[:]), binary.LittleEndian.Uint64(ends[8:])
	base, label := uint64(0), "train ID"
	if last > maxPlainID && first > 0 {
		base, label = first, fmt.Sprintf("train ID − %d", first)
	}
	p := newProfile(float64(first-base), float64(last-base))
	err := eachWindow(entries, func(start, count int64) error {
		return r.each(ctx, start, count, func(offset int64, values []float64) error {
			ids := make([]byte, 8*len(values))
			if err := s.TrainIDs.Read(ctx, start+offset, ids); err != nil {
				return err
			}
			for i, y := range values {
				p.add(float64(binary.LittleEndian.Uint64(ids[8*i:])-base), y)
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	note := grouped(entries) + " entries"
	if entries == 1 {
		note = "1 entry"
	}
	return s.drawProfile(ctx, p, label, nil, joinNotes(note, describeWindows(entries), r.note()))
}

// addTrace adds the values from an element of the array on, by their index.
func (p *profile) addTrace(ctx context.Context, r *reader, first, length int64) error {
	return eachWindow(length, func(start, count int64) error {
		return r.each(ctx, first+start, count, func(offset int64, values []float64) error {
			for i, y := range values {
				p.add(float64(start+offset+int64(i)), y)
			}
			return nil
		})
	})
}

// drawTraces plots the mean of a sample of entries, over the index in an entry, or its coordinates.
func (s Spec) drawTraces(ctx context.Context, r *reader, entries, length int64) (*image.Paletted, error) {
	picked := sampleEntries(entries, min(traceEntries, profileValues/length))
	p := newProfile(0, float64(length-1))
	for _, entry := range picked {
		if err := p.addTrace(ctx, r, entry*length, length); err != nil {
			return nil, err
		}
	}
	note := describeWindows(length)
	if entries > 1 {
		note = joinNotes(describeSample(len(picked), entries), note)
	}
	return s.drawProfile(ctx, p, s.stepLabel(0, "index"), s.ruler(0), joinNotes(note, r.note()))
}
