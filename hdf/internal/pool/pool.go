// Package pool lends scratch buffers.
package pool

import (
	"math/bits"
	"sync"
)

// Buffers have a capacity of 2^class. Larger ones would pin too much, and are not kept.
const smallestClass, largestClass = 9, 26

var classes [largestClass + 1]sync.Pool

// Buffer is on loan until Release.
type Buffer struct{ Bytes []byte }

func classOf(size int64) int { return max(bits.Len64(uint64(max(size, 1)-1)), smallestClass) }

// Get lends size bytes, of any content.
func Get(size int64) *Buffer {
	class := classOf(size)
	if class > largestClass {
		return &Buffer{make([]byte, size)}
	}
	if b, ok := classes[class].Get().(*Buffer); ok {
		b.Bytes = b.Bytes[:size]
		return b
	}
	return &Buffer{make([]byte, size, 1<<class)}
}

// Release hands the buffer back.
func (b *Buffer) Release() {
	if class := classOf(int64(cap(b.Bytes))); class <= largestClass {
		classes[class].Put(b)
	}
}
