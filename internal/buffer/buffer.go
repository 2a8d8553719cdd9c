// Package buffer is the one pool of scratch buffers.
package buffer

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	// Buffers have a capacity of 2^class. Larger ones would pin too much, and are not kept.
	smallestClass, largestClass = 9, 26
	// A reader's buffer tends to start just past the start of a page. If ours starts at one, the
	// kernel's copy takes four times as long on AMD's Zen 3, so large ones start in the middle.
	skewedClass, skewBytes = 17, 2048
)

var (
	classes [largestClass + 1]sync.Pool
	inUse   atomic.Int64
)

// InUse is the bytes of the buffers that have not been released, but for those too large to keep.
func InUse() int64 { return inUse.Load() }

// Buffer is its taker's until Release, which must follow.
type Buffer struct{ Bytes []byte }

func classOf(size int64) int { return max(bits.Len64(uint64(max(size, 1)-1)), smallestClass) }

// Get returns size bytes of any content, aligned for any number.
func Get(size int64) *Buffer {
	class := classOf(size)
	if class > largestClass {
		return &Buffer{aligned(size)[:size]}
	}
	b, ok := classes[class].Get().(*Buffer)
	if !ok {
		var skew int64
		if class >= skewedClass {
			skew = skewBytes
		}
		b = &Buffer{aligned(skew + 1<<class)[skew:]}
	}
	inUse.Add(1 << class)
	b.Bytes = b.Bytes[:size]
	return b
}

// aligned returns at least size bytes.
func aligned(size int64) []byte {
	words := make([]uint64, (size+7)/8)
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))
}

// Release hands the buffer back. It may be nil.
func (b *Buffer) Release() {
	if b != nil && cap(b.Bytes) <= 1<<largestClass {
		inUse.Add(-int64(cap(b.Bytes)))
		classes[classOf(int64(cap(b.Bytes)))].Put(b)
	}
}
