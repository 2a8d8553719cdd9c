package heap

import (
	"runtime/debug"
	"testing"
)

func TestTheLimitFollowsWhatIsPinned(t *testing.T) {
	const limit, mib = 1 << 30, 1 << 20
	before := debug.SetMemoryLimit(-1)
	defer debug.SetMemoryLimit(before)
	Pin(10 * step)
	if debug.SetMemoryLimit(-1) != before {
		t.Error("a limit that is not ours was changed")
	}
	Pin(-10 * step)
	Limit(limit)
	pinned := int64(0)
	for _, change := range []int64{mib, -mib} {
		for range 500 {
			Pin(change)
			pinned += change
			if raised := debug.SetMemoryLimit(-1) - limit; raised > pinned || raised < max(0, pinned-2*step) {
				t.Fatalf("with %d bytes pinned, the limit is raised by %d", pinned, raised)
			}
		}
	}
}
