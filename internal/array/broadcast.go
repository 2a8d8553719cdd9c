package array

import (
	"context"
	"slices"
)

// Broadcasts reports whether NumPy's broadcast_to takes one shape to another.
func Broadcasts(from, to []int64) bool {
	if len(from) > len(to) {
		return false
	}
	return slices.EqualFunc(from, to[len(to)-len(from):], func(a, b int64) bool { return a == b || a == 1 })
}

type broadcast struct {
	header
	source Array // has as many axes
}

// Broadcast repeats a along the axes that it lacks, or has with length 1. See Broadcasts.
func Broadcast(a Array, shape []int64) Array {
	if slices.Equal(a.Shape(), shape) {
		return a
	}
	if lacked := len(shape) - len(a.Shape()); lacked > 0 {
		a = Reshape(a, slices.Concat(slices.Repeat([]int64{1}, lacked), a.Shape()))
	}
	return &broadcast{header{a.DType(), shape}, a}
}

// under is the part of the source that a region repeats.
func (b *broadcast) under(region Region) Region {
	under := slices.Clone(region)
	for i, extent := range b.source.Shape() {
		if extent == 1 {
			under[i] = Axis{Step: 1, Count: 1, Dropped: region[i].Dropped}
		}
	}
	return under
}

func (b *broadcast) Slice(region Region) Array {
	return Broadcast(Slice(b.source, b.under(region)), region.Shape())
}

func (b *broadcast) Alike(context.Context, int64) (int64, bool, error) {
	return Len(b), Len(b.source) == 1, nil
}

func (b *broadcast) Read(ctx context.Context, first int64, dst []byte) error {
	size := int64(b.dtype.Size)
	for len(dst) > 0 {
		box := leadingBox(b.shape, first, int64(len(dst))/size)
		under := b.under(box)
		if err := b.source.Read(ctx, under.Locate(0, b.source.Shape()), dst[:under.Len()*size]); err != nil {
			return err
		}
		inner := size
		for i, axis := range slices.Backward(box) {
			if under[i].Count < axis.Count {
				spread(dst, under[:i].Len(), inner, axis.Count)
			}
			inner *= axis.Count
		}
		first, dst = first+box.Len(), dst[inner:]
	}
	return nil
}

// spread repeats each of the n pieces at the start of data so many times, in place.
func spread(data []byte, n, pieceBytes, times int64) {
	for i := n - 1; i >= 0; i-- {
		repeat(data[i*times*pieceBytes:][:times*pieceBytes], data[i*pieceBytes:][:pieceBytes])
	}
}

// leadingBox is the largest box that starts at a flat position and has at most the n elements from there on.
func leadingBox(shape []int64, first, n int64) Region {
	box, whole := make(Region, len(shape)), true
	for i, extent := range slices.Backward(shape) {
		box[i] = Axis{Start: first % extent, Step: 1, Count: 1}
		if whole {
			box[i].Count = min(n, extent-box[i].Start)
			whole = box[i].Count == extent
		}
		first, n = first/extent, n/extent
	}
	return box
}
