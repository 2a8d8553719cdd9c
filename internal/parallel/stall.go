package parallel

import (
	"container/list"
	"context"
	"sync"
	"time"
)

// stalledAfter is how long a call to storage may take, and a share may show no progress, before it counts as stalled.
const stalledAfter = 500 * time.Millisecond

// calls has the time at which each call to storage began that has not returned, the oldest first.
var calls struct {
	sync.Mutex
	list.List
}

type shareKey struct{}

// With returns a context whose calls to storage are the share's progress.
func (s *Share) With(ctx context.Context) context.Context {
	return context.WithValue(ctx, shareKey{}, s)
}

// CallStorage marks a call to storage, which lasts until returned is called.
func CallStorage(ctx context.Context) (returned func()) {
	calls.Lock()
	defer calls.Unlock()
	call := calls.PushBack(time.Now())
	return func() {
		if s, ok := ctx.Value(shareKey{}).(*Share); ok {
			s.advance()
		}
		calls.Lock()
		defer calls.Unlock()
		calls.Remove(call)
	}
}

func storageIsStalled() bool {
	calls.Lock()
	defer calls.Unlock()
	oldest := calls.Front()
	return oldest != nil && time.Since(oldest.Value.(time.Time)) >= stalledAfter
}

func (s *Share) advance() { s.advanced.Store(int64(time.Since(epoch))) }

// Idle reports whether a share has shown no progress for so long that others may have taken its room.
func (s *Share) Idle() bool {
	return time.Since(epoch)-time.Duration(s.advanced.Load()) >= stalledAfter
}

// epoch lets a reading of the monotonic clock be kept as a number.
var epoch = time.Now()
