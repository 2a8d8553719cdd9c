package array

import (
	"context"
	"slices"
)

type broadcast struct {
	source Array // of as many axes
	shape  []int64
}

// Broadcasts reports whether NumPy can repeat one shape to make the other.
func Broadcasts(from, to []int64) bool {
	return len(from) <= len(to) &&
		slices.EqualFunc(from, to[len(to)-len(from):], func(a, b int64) bool { return a == b || a == 1 })
}

// Broadcast repeats a along new first axes, and along those of length 1. Its shape Broadcasts to that one.
func Broadcast(a Array, shape []int64) Array {
	own := a.Shape()
	switch {
	case slices.Equal(own, shape):
		return a
	case len(own) < len(shape):
		a = Reshape(a, slices.Concat(slices.Repeat([]int64{1}, len(shape)-len(own)), own))
	}
	return &broadcast{a, shape}
}

func (b *broadcast) DType() DType   { return b.source.DType() }
func (b *broadcast) Shape() []int64 { return b.shape }

func (b *broadcast) Slice(region Region) Array {
	under := slices.Clone(region)
	for i, extent := range b.source.Shape() {
		if extent == 1 {
			under[i] = Axis{Step: 1, Count: 1, Dropped: region[i].Dropped}
		}
	}
	return Broadcast(Slice(b.source, under), region.Shape())
}

func (b *broadcast) Read(ctx context.Context, first int64, dst []byte) error {
	own, size := b.source.Shape(), int64(b.DType().Size)
	// The last axes make a block of the source, which the axes before them repeat.
	axis, block, period := len(own)-1, int64(1), int64(1)
	for ; axis >= 0 && own[axis] == b.shape[axis]; axis-- {
		block *= own[axis]
	}
	for ; axis >= 0 && own[axis] == 1; axis-- {
		period *= b.shape[axis]
	}
	for period *= block; len(dst) > 0; {
		left := min(int64(len(dst))/size, period-first%period)
		n := min(left, block-first%block)
		if err := b.source.Read(ctx, b.locate(first), dst[:n*size]); err != nil {
			return err
		}
		if n == block {
			n = left
			repeat(dst[:n*size], dst[:block*size])
		}
		first, dst = first+n, dst[n*size:]
	}
	return nil
}

// locate is the position in the source.
func (b *broadcast) locate(position int64) int64 {
	found, stride := int64(0), int64(1)
	for i, extent := range slices.Backward(b.source.Shape()) {
		found += position % b.shape[i] % extent * stride
		position, stride = position/b.shape[i], stride*extent
	}
	return found
}
