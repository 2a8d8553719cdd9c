package reduce

import (
	"bytes"
	"context"

	"runfs/internal/array"
	"runfs/internal/buffer"
)

// A block is a box of values that is read at once.
type block struct {
	region array.Region
	spans  []span // have its entries, by group
	// axes lead from a value of an entry to its result, which is at for the first one.
	axes      []axis
	at, reach int64 // an entry's results are less than reach from there
	// A profile's block has so many adjacent pixels of each image, from the first on.
	firstPixel, pixels int64
	written            bool // it is known to hold no run of the fill value
	repeats            bool // all its values are alike, and data is one of them
	empty              bool // all its values are left out
	data, gaps         *buffer.Buffer
}

// An axis has count values, valueStep apart, whose results are resultStep apart: 0 if it is reduced.
type axis struct{ count, valueStep, resultStep int64 }

// outside puts an axis before others, and joins it with the first of them if it continues that.
// The result may share memory with space.
func outside(space []axis, a axis, inner []axis) []axis {
	switch {
	case a.count == 1:
		return inner
	case len(inner) > 0 && a.resultStep == inner[0].resultStep*inner[0].count:
		a, inner = axis{a.count * inner[0].count, inner[0].valueStep, inner[0].resultStep}, inner[1:]
	}
	return append(append(space[:0], a), inner...)
}

func (b *block) release() {
	b.data.Release()
	b.gaps.Release()
	b.data, b.gaps = nil, nil
}

func (b *block) read(ctx context.Context, w *walker) error {
	r := w.reduction
	if r.gaps != nil {
		b.gaps = buffer.Get(b.region.Len())
		if err := array.Slice(r.gaps, b.region).Read(ctx, 0, b.gaps.Bytes); err != nil {
			return err
		}
		if bytes.IndexByte(b.gaps.Bytes, 0) < 0 { // such as an absent module
			b.empty = true
			return nil
		}
		if bytes.IndexByte(b.gaps.Bytes, 1) < 0 {
			b.gaps.Release()
			b.gaps = nil
		}
	}
	values, count := array.Slice(r.values, b.region), b.region.Len()
	if !b.repeats && b.gaps == nil && w.repeater != nil {
		var written int64
		if b.written {
			written = count
		}
		until, err := repeatsUntil(ctx, values, 0, w.sparse, &written)
		if err != nil {
			return err
		}
		b.repeats = until >= count
	}
	if b.repeats {
		count = 1
	}
	b.data = buffer.Get(count * int64(values.DType().Size))
	if err := values.Read(ctx, 0, b.data.Bytes); err != nil {
		return err
	}
	if values.DType().Kind == array.Bool {
		for i, x := range b.data.Bytes {
			b.data.Bytes[i] = byte(min(uint32(x), 1))
		}
	}
	if !r.marked.IsEmpty() {
		b.leaveOut(r.marked)
	}
	return nil
}

// leaveOut makes gaps of the marked values.
func (b *block) leaveOut(m array.Marking) {
	marked := buffer.Get(int64(len(b.data.Bytes) / m.Type.Size))
	m.Find(marked.Bytes, b.data.Bytes)
	switch {
	case bytes.IndexByte(marked.Bytes, 1) < 0:
	case b.repeats:
		b.empty = true
	case b.gaps == nil:
		b.gaps, marked = marked, nil
	default:
		array.AddFlags(b.gaps.Bytes, marked.Bytes)
	}
	marked.Release()
}
