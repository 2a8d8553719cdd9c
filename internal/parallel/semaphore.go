package parallel

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Semaphore admits shares in order of arrival, up to a size in all. A larger share runs alone.
//
// A read of a hung disk cannot be called off, and its holder may as well be waiting for another's
// read, or for a lock. So while any call to storage is stalled, shares that show no progress do not count.
type Semaphore struct {
	size int64

	mu      sync.Mutex
	used    int64
	held    []*Share
	waiting []*Share
	newest  bool // is next, if stalled shares make the room
	polling bool
}

// NewSemaphore returns one of that size.
func NewSemaphore(size int64) *Semaphore { return &Semaphore{size: size} }

// Size is what the shares may add up to.
func (s *Semaphore) Size() int64 { return s.size }

// Share is a part of a semaphore, which is held from Acquire until Release.
type Share struct {
	semaphore *Semaphore
	size      int64
	advanced  atomic.Int64 // when it last showed progress

	// These belong to the semaphore's lock.
	isHeld  bool
	granted chan struct{} // nil unless it is waiting
}

// Share returns a share that is not yet held.
func (s *Semaphore) Share(size int64) *Share { return &Share{semaphore: s, size: size} }

// Acquire waits until the share is held, or ctx ends. One goroutine may call it at a time.
func (s *Share) Acquire(ctx context.Context) error {
	all := s.semaphore
	all.mu.Lock()
	if s.isHeld || s.size == 0 || len(all.waiting) == 0 && s.fitsBeside(all.used) {
		defer all.mu.Unlock()
		all.grant(s)
		return nil
	}
	granted := make(chan struct{})
	s.granted, all.waiting = granted, append(all.waiting, s)
	all.admit()
	all.mu.Unlock()
	select {
	case <-granted:
		return nil
	case <-ctx.Done():
		s.Release()
		return ctx.Err()
	}
}

// Force makes the share held at once, whether or not there is room.
func (s *Share) Force() {
	s.semaphore.mu.Lock()
	defer s.semaphore.mu.Unlock()
	s.semaphore.grant(s)
}

// Waiting reports whether Acquire is waiting for room.
func (s *Share) Waiting() bool {
	s.semaphore.mu.Lock()
	defer s.semaphore.mu.Unlock()
	return s.granted != nil
}

// Release gives the share up, if it is held.
func (s *Share) Release() {
	all := s.semaphore
	all.mu.Lock()
	defer all.mu.Unlock()
	if s.isHeld {
		s.isHeld, all.held, all.used = false, without(all.held, s), all.used-s.size
	} else if s.granted != nil {
		s.granted, all.waiting = nil, without(all.waiting, s)
	}
	all.admit()
}

// tryOneOf returns a share of 1 that is held, or nil if so many are.
func (s *Semaphore) tryOneOf(size int64) *Share {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.used >= size && s.unstalled() >= size {
		return nil
	}
	share := s.Share(1)
	s.grant(share)
	return share
}

// The methods below are called with mu held.

func (s *Share) fitsBeside(used int64) bool { return used == 0 || used+s.size <= s.semaphore.size }

func (s *Semaphore) grant(share *Share) {
	if share.isHeld {
		return
	}
	if share.granted != nil {
		close(share.granted)
		share.granted, s.waiting = nil, without(s.waiting, share)
	}
	share.advance()
	share.isHeld, s.held, s.used = true, append(s.held, share), s.used+share.size
}

func (s *Semaphore) admit() {
	for len(s.waiting) > 0 && s.waiting[0].fitsBeside(s.used) {
		s.grant(s.waiting[0])
	}
	// Those who have waited longest likely want the stalled file too, so the newest have every other turn.
	for len(s.waiting) > 0 {
		next, used := s.waiting[0], s.unstalled()
		if s.newest {
			next = s.waiting[len(s.waiting)-1]
		}
		if used == s.used || !next.fitsBeside(used) {
			s.poll()
			return
		}
		s.grant(next)
		s.newest = !s.newest
	}
}

// unstalled adds up the shares that count.
func (s *Semaphore) unstalled() int64 {
	used := s.used
	if storageIsStalled() {
		for _, share := range s.held {
			if share.Idle() {
				used -= share.size
			}
		}
	}
	return used
}

// poll looks again soon, since nothing tells when a stall begins.
func (s *Semaphore) poll() {
	if s.polling {
		return
	}
	s.polling = true
	time.AfterFunc(stalledAfter/5, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.polling = false
		s.admit()
	})
}

func without[T comparable](all []T, one T) []T {
	i := slices.Index(all, one)
	return slices.Delete(all, i, i+1)
}
