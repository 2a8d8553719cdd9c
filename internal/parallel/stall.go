package parallel

import (
	"context"
	"sync"
	"time"
)

// stalledAfter is how long a call to storage may take, and a share may show no progress, before it counts as stalled.
const stalledAfter = 500 * time.Millisecond

// calls has the time at which each call to storage began that has not returned, the oldest first.
var calls struct {
	sync.Mutex
	began []time.Duration
}

type shareKey struct{}

// With returns a context whose calls to storage are the share's progress.
func (s *Share) With(ctx context.Context) context.Context {
	return context.WithValue(ctx, shareKey{}, s)
}

// Call is a call to storage.
type Call struct {
	ctx   context.Context
	began time.Duration
}

// CallStorage marks the start of a call, which lasts until Return.
func CallStorage(ctx context.Context) Call {
	calls.Lock()
	defer calls.Unlock()
	call := Call{ctx, now()}
	calls.began = append(calls.began, call.began)
	return call
}

// Return marks its end.
func (c Call) Return() {
	if s, ok := c.ctx.Value(shareKey{}).(*Share); ok {
		s.advance()
	}
	calls.Lock()
	defer calls.Unlock()
	calls.began = without(calls.began, c.began)
}

func storageIsStalled() bool {
	calls.Lock()
	defer calls.Unlock()
	return len(calls.began) > 0 && now()-calls.began[0] >= stalledAfter
}

func (s *Share) advance() { s.advanced.Store(int64(now())) }

// Idle reports whether a share has shown no progress for so long that others may have taken its room.
func (s *Share) Idle() bool { return now()-time.Duration(s.advanced.Load()) >= stalledAfter }

var epoch = time.Now()

func now() time.Duration { return time.Since(epoch) }
