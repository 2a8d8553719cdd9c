package array

import (
	"context"
	"slices"

	"runfs/internal/buffer"
)

// transposeBytes bounds what Transpose holds of its source during one read.
const transposeBytes = 1 << 20

type transposed struct {
	header
	source Array
}

// Transpose reverses the axes of a.
func Transpose(a Array) Array {
	if len(a.Shape()) < 2 {
		return a
	}
	return &transposed{header{a.DType(), reversed(a.Shape())}, a}
}

func reversed[S ~[]E, E any](s S) S {
	s = slices.Clone(s)
	slices.Reverse(s)
	return s
}

func (t *transposed) Slice(region Region) Array { return Transpose(Slice(t.source, reversed(region))) }

func (t *transposed) Read(ctx context.Context, first int64, dst []byte) error {
	size := int64(t.dtype.Size)
	held := buffer.Get(min(int64(len(dst)), max(size, transposeBytes)))
	defer held.Release()
	scratch := held.Bytes
	for len(dst) > 0 {
		box := leadingBox(t.shape, first, int64(min(len(dst), len(scratch)))/size)
		src := scratch[:box.Len()*size]
		if err := Slice(t.source, reversed(box)).Read(ctx, 0, src); err != nil {
			return err
		}
		transpose(dst, src, box.Shape(), size, size)
		first, dst = first+box.Len(), dst[len(src):]
	}
	return nil
}

// transpose writes an array of that shape in C order, and returns the rest of dst. In src its
// first axis varies fastest, with so many bytes from one step to the next.
func transpose(dst, src []byte, shape []int64, strideBytes, size int64) []byte {
	for i := range shape[0] {
		if len(shape) > 1 {
			dst = transpose(dst, src[i*strideBytes:], shape[1:], strideBytes*shape[0], size)
		} else {
			dst = dst[copy(dst, src[i*strideBytes:][:size]):]
		}
	}
	return dst
}
