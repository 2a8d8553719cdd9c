// Package buffer is the one pool of scratch buffers.
package buffer

import (
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	// Buffers have a capacity of up to 2^class. Larger ones would pin too much, and are not kept.
	smallestClass, largestClass = 9, 26
	// Above this class, each has four capacities, since up to half of a buffer would be wasted.
	undividedClass = 20
	// A reader's buffer tends to start just past the start of a page. If ours starts at one, the
	// kernel's copy takes four times as long on AMD's Zen 3, so large ones start in the middle.
	skewedClass, skewBytes = 17, 2048
)

var (
	classes [largestClass + 1][4]sync.Pool
	held    atomic.Int64
)

// Held is the bytes that the pool's buffers take on the heap, whether they are in use or not.
func Held() int64 { return held.Load() }

// Buffer is its taker's until Release.
type Buffer struct{ Bytes []byte }

func classOf(size int64) int { return max(bits.Len64(uint64(max(size, 1)-1)), smallestClass) }

// Capacity is what a buffer of that size takes.
func Capacity(size int64) int64 {
	class := classOf(size)
	if class <= undividedClass {
		return 1 << class
	}
	step := int64(1) << (class - 3)
	return (size + step - 1) / step * step
}

func poolOf(capacity int64) *sync.Pool {
	class := classOf(capacity)
	return &classes[class][(capacity-1)>>(class-3)&3]
}

// Get returns size bytes of any content, aligned for any number.
func Get(size int64) *Buffer {
	class := classOf(size)
	if class > largestClass {
		return &Buffer{aligned(size)[:size]}
	}
	capacity := Capacity(size)
	b, ok := poolOf(capacity).Get().(*Buffer)
	if !ok {
		var skew int64
		if class >= skewedClass {
			skew = skewBytes
		}
		b = &Buffer{aligned(skew + capacity)[skew:]}
		held.Add(capacity)
		runtime.AddCleanup(b, func(size int64) { held.Add(-size) }, capacity)
	}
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
		poolOf(int64(cap(b.Bytes))).Put(b)
	}
}
