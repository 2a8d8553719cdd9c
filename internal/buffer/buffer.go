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
	// Buffers have a capacity of 2^class. Larger ones would pin too much, and are not kept.
	smallestClass, largestClass = 9, 26
	// A reader's buffer tends to start just past the start of a page. If ours starts at one, the
	// kernel's copy takes four times as long on AMD's Zen 3, so large ones start in the middle.
	skewedClass, skewBytes = 17, 2048
)

var (
	classes [largestClass + 1]sync.Pool
	held    atomic.Int64
)

// Held is the bytes that the pool's buffers take on the heap, whether they are in use or not.
func Held() int64 { return held.Load() }

// Buffer is its taker's until Release.
type Buffer struct{ Bytes []byte }

func classOf(size int64) int { return max(bits.Len64(uint64(max(size, 1)-1)), smallestClass) }

// Capacity is the most that a buffer of that size takes.
func Capacity(size int64) int64 { return 1 << classOf(size) }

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
		held.Add(1 << class)
		runtime.AddCleanup(b, func(size int64) { held.Add(-size) }, 1<<class)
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
		classes[classOf(int64(cap(b.Bytes)))].Put(b)
	}
}
