// Package parallel runs work side by side, and bounds how much of it is under way.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// waitersAtOnce hides slow seeks, and leaves descriptors for other readers.
const waitersAtOnce = 16

// cores has a share for each goroutine that helps a caller of Compute.
var cores Semaphore

// Each calls work for 0 up to n, until one fails or ctx ends. It is for work that mostly waits for
// storage. It returns the error of the lowest i that failed, and a panic is such an error.
func Each(ctx context.Context, n int, work func(i int) error) error {
	l := &loop{ctx: ctx, n: n, work: work}
	// A helper takes many items, because growing a new goroutine's stack costs more than one does.
	for range min(n, waitersAtOnce) - 1 {
		l.helpers.Go(func() {
			for l.step() {
			}
		})
	}
	for l.step() {
	}
	return l.wait()
}

// Compute is Each for work that mostly computes. It runs on the caller's
// goroutine, and on as many cores as no other call is using.
func Compute(ctx context.Context, n int, work func(i int) error) error {
	l := &loop{ctx: ctx, n: n, work: work}
	others := int64(runtime.GOMAXPROCS(0) - 1)
	for more := true; more; more = l.step() {
		for l.next.Load() < int64(n-1) {
			core := cores.tryOneOf(others)
			if core == nil {
				break
			}
			l.helpers.Go(func() {
				defer core.Release()
				for l.step() {
					core.advance()
				}
			})
		}
	}
	return l.wait()
}

// loop hands out the items of one call in order.
type loop struct {
	ctx     context.Context
	n       int
	work    func(i int) error
	next    atomic.Int64
	helpers sync.WaitGroup

	mu       sync.Mutex
	failure  error
	failedAt int
}

// step does the next item, and is false if there was none.
func (l *loop) step() bool {
	i := int(l.next.Add(1) - 1)
	if i >= l.n {
		return false
	}
	if err := l.do(i); err != nil {
		l.next.Store(int64(l.n))
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.failure == nil || i < l.failedAt {
			l.failure, l.failedAt = err, i
		}
	}
	return true
}

func (l *loop) do(i int) (err error) {
	defer Recover(&err)
	if err := l.ctx.Err(); err != nil {
		return err
	}
	return l.work(i)
}

func (l *loop) wait() error {
	l.helpers.Wait()
	return l.failure
}

// Recover, when deferred, turns a panic into an error, so that it spoils one request only.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = PanicError(cause)
	}
}

// PanicError describes a panic that is being recovered from.
func PanicError(cause any) error { return fmt.Errorf("internal error: %v\n%s", cause, debug.Stack()) }
