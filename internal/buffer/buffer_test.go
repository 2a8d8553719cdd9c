package buffer

import (
	"runtime"
	"testing"
	"time"
	"unsafe"
)

func TestBuffersAreAlignedAndLargeOnesStartInMidPage(t *testing.T) {
	for _, size := range []int64{1, 513, 1 << 20, 1<<largestClass + 1} {
		b := Get(size)
		address := uintptr(unsafe.Pointer(&b.Bytes[0]))
		if int64(len(b.Bytes)) != size || address%8 != 0 || size == 1<<20 && address%4096 != skewBytes {
			t.Errorf("for %d bytes, got %d at %#x", size, len(b.Bytes), address)
		}
		b.Release()
	}
}

func TestABufferCountsUntilItIsCollected(t *testing.T) {
	const size = 1 << 22
	b := Get(size)
	if Held() < size {
		t.Errorf("%d bytes are held", Held())
	}
	b.Release()
	for deadline := time.Now().Add(time.Minute); Held() != 0; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatalf("%d bytes are still held", Held())
		}
	}
}

func TestALargeBufferWastesAQuarterAtMost(t *testing.T) {
	for size := int64(1 << 19); size < 1<<24; size += size/9 + 1 {
		for _, size := range []int64{size, Capacity(size), Capacity(size) + 1} {
			b := Get(size)
			if taken := int64(cap(b.Bytes)); taken != Capacity(size) || size > 1<<20 && taken > size+size/4 {
				t.Errorf("%d bytes take %d, and are said to take %d", size, taken, Capacity(size))
			}
			b.Release()
		}
	}
}
