package array

import (
	"context"
	"slices"
	"sync/atomic"
)

type recent struct {
	Array
	slots [64]atomic.Pointer[readElement]
}

type readElement struct {
	position int64
	bytes    []byte
}

// Recent is a vector that remembers the last elements that were read on their own. It is for one that
// is dear to read, and is asked again for each part of a large entry.
func Recent(a Array) Array { return &recent{Array: a} }

func (r *recent) Read(ctx context.Context, first int64, dst []byte) error {
	if len(dst) != r.DType().Size {
		return r.Array.Read(ctx, first, dst)
	}
	slot := &r.slots[first%int64(len(r.slots))]
	if known := slot.Load(); known != nil && known.position == first {
		copy(dst, known.bytes)
		return nil
	}
	err := r.Array.Read(ctx, first, dst)
	if err == nil {
		slot.Store(&readElement{first, slices.Clone(dst)})
	}
	return err
}
