// Package heap keeps the soft limit of Go's heap.
package heap

import (
	"runtime/debug"
	"sync"
)

// step is how far the limit moves at a time, since each move stops the world.
const step = 32 << 20

var state struct {
	sync.Mutex
	limit, pinned, raised int64
}

// Limit sets the limit. Without a call, Pin does nothing, so a program that uses runfs as a library keeps its own.
func Limit(bytes int64) {
	state.Lock()
	defer state.Unlock()
	state.limit = bytes
	debug.SetMemoryLimit(state.limit + state.raised)
}

// Pin counts bytes that no budget bounds, or with a negative number their release. The limit
// rises by all but a step or two of them, or the collector would run without pause and free nothing.
func Pin(bytes int64) {
	state.Lock()
	defer state.Unlock()
	state.pinned += bytes
	if beyond := state.pinned - state.raised; state.limit > 0 && (beyond < 0 || beyond > 2*step) {
		state.raised = max(0, state.pinned-step)
		debug.SetMemoryLimit(state.limit + state.raised)
	}
}

// Absorbed is the pinned bytes by which the limit has not risen, so that others must make room for them.
func Absorbed() int64 {
	state.Lock()
	defer state.Unlock()
	return state.pinned - state.raised
}
