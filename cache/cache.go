// Package cache keeps loaded values within one budget of bytes.
//
// Like a context, one Cache serves many packages: each uses key types of its
// own, so keys never collide.
package cache

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Class says how readily a value is given up.
type Class int

const (
	// Bulk is data that streams through, such as decoded chunks. It goes first, so
	// that one long read does not push out the indexes. A failure to load it is
	// remembered for a moment, because the kernel retries a read page by page.
	Bulk Class = iota
	// Metadata is small for what it costs to load, such as headers and indexes.
	Metadata
)

// Unkept is the cost that a load gives for a value that is cheaper to load again than to keep.
const Unkept = -1

const (
	entryOverhead   = 384 // bytes of one entry, its key, and its places in a list and a map
	failureLifetime = time.Second
	oversizeIdle    = 5 * time.Second
)

// Cache is safe for concurrent use.
type Cache struct {
	budget int64
	others func() int64

	mu       sync.Mutex
	lists    [2]*simplelru.LRU[any, *entry]
	bytes    [2]int64
	reserved int64
	loading  map[any]*entry
	// The last value of each class that was too large for the budget. It is held
	// while in use, or every small read of a huge chunk would decode it again.
	oversize     [2]*entry
	hits, misses int64
}

type entry struct {
	key   any
	value any
	err   error
	cost  int64
	stamp time.Time // when it failed, or when an oversize value was last used

	done      chan struct{} // while it is being loaded
	abandoned bool          // it failed after its caller had left
}

// Stats are a cache's counters.
type Stats struct {
	Budget, Bytes, Entries, Hits, Misses int64
}

// New returns a cache whose values cost at most budget bytes in all.
func New(budget int64) *Cache {
	c := &Cache{budget: budget, others: func() int64 { return 0 }, loading: map[any]*entry{}}
	for class := range c.lists {
		// The only error is for a size below 1.
		c.lists[class], _ = simplelru.NewLRU(math.MaxInt, func(_ any, e *entry) { c.bytes[class] -= e.cost })
	}
	return c
}

// Load returns the value under key, and calls load for it and its cost in bytes
// if it is absent. Concurrent calls for one key share one load, so load must not
// ask, however indirectly, for its own key. Callers must not change the value.
func Load[K comparable, V any](c *Cache, class Class, key K, load func() (V, int64, error)) (V, error) {
	return LoadContext(context.Background(), c, class, key, load)
}

// LoadContext is Load for a load that heeds ctx. If the caller whose load it shares leaves, it loads again.
func LoadContext[K comparable, V any](ctx context.Context, c *Cache, class Class, key K, load func() (V, int64, error)) (V, error) {
	for {
		c.mu.Lock()
		e := c.find(class, key)
		if e != nil {
			c.hits++
			c.mu.Unlock()
			return valueOf[V](e)
		}
		if e = c.loading[key]; e == nil {
			c.misses++
			e = &entry{key: key, done: make(chan struct{})}
			c.loading[e.key] = e
			c.mu.Unlock()
			c.fill(ctx, class, e, func() (any, int64, error) { return load() })
			return valueOf[V](e)
		}
		c.hits++
		done := e.done
		c.mu.Unlock()
		select {
		case <-done:
			if !e.abandoned {
				return valueOf[V](e)
			}
		case <-ctx.Done():
			var none V
			return none, ctx.Err()
		}
	}
}

func valueOf[V any](e *entry) (V, error) {
	value, _ := e.value.(V)
	return value, e.err
}

// Peek returns the value under key if it is there, and neither loads nor waits.
func Peek[K comparable, V any](c *Cache, class Class, key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.find(class, key); e != nil && e.err == nil {
		c.hits++
		value, ok := e.value.(V)
		return value, ok
	}
	var none V
	return none, false
}

// Put stores a value, in place of any other under that key.
func Put[K comparable, V any](c *Cache, class Class, key K, value V, cost int64) {
	e := &entry{key: key, value: value, cost: cost + entryOverhead}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.store(class, e)
}

// Hold keeps a Bulk value beside the budget while it is in use, in place of the last that was too large.
func Hold[K comparable, V any](c *Cache, key K, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.holdOversize(Bulk, &entry{key: key, value: value})
}

// DropHeld makes way for the next value to Hold, and reports whether there was one.
func (c *Cache) DropHeld() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	held := c.oversize[Bulk] != nil
	c.oversize[Bulk] = nil
	return held
}

// Drop forgets the value under key, if there is one.
func Drop[K comparable](c *Cache, class Class, key K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lists[class].Remove(key)
	if held := c.oversize[class]; held != nil && held.key == any(key) {
		c.oversize[class] = nil
	}
}

// Stats returns the current counters.
func (c *Cache) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	entries := int64(c.lists[Bulk].Len() + c.lists[Metadata].Len())
	return Stats{Budget: c.budget, Bytes: c.bytes[Bulk] + c.bytes[Metadata], Entries: entries, Hits: c.hits, Misses: c.misses}
}

func (c *Cache) find(class Class, key any) *entry {
	if e, ok := c.lists[class].Get(key); ok {
		if e.err == nil || time.Since(e.stamp) < failureLifetime {
			return e
		}
		c.lists[class].Remove(e.key)
	}
	if e := c.oversize[class]; e != nil && e.key == key {
		e.stamp = time.Now()
		return e
	}
	return nil
}

func (c *Cache) fill(ctx context.Context, class Class, e *entry, load func() (any, int64, error)) {
	// If load panics, the panic goes on to its caller and the waiters get an error.
	returned := false
	defer func() {
		if !returned {
			e.err = fmt.Errorf("internal error while loading a %T", e.key)
		}
		if e.err != nil {
			e.value, e.cost, e.stamp, e.abandoned = nil, 0, time.Now(), ctx.Err() != nil
		}
		keep := e.cost != Unkept && !e.abandoned && (e.err == nil || class == Bulk)
		e.cost += entryOverhead
		c.mu.Lock()
		delete(c.loading, e.key)
		if keep {
			c.store(class, e)
		}
		close(e.done)
		e.done = nil
		c.mu.Unlock()
	}()
	e.value, e.cost, e.err = load()
	returned = true
}

func (c *Cache) store(class Class, e *entry) {
	c.lists[class].Remove(e.key)
	if held := c.oversize[class]; held != nil && held.key == e.key {
		c.oversize[class] = nil
	}
	c.lists[class].Add(e.key, e)
	c.bytes[class] += e.cost
	if e.cost > c.budget {
		c.lists[class].Remove(e.key)
		c.holdOversize(class, e)
		return
	}
	for c.bytes[Bulk]+c.bytes[Metadata] > c.budget {
		c.lists[c.victim(class)].RemoveOldest()
	}
	c.giveWay()
}

// victim picks the class to evict from. Bulk data keeps a quarter of the budget,
// and the entry that was just added to a class is never the one to go.
func (c *Cache) victim(added Class) Class {
	spare := func(class Class) bool {
		return c.lists[class].Len() > 1 || class != added && c.lists[class].Len() == 1
	}
	if !spare(Metadata) || spare(Bulk) && c.bytes[Bulk] > c.budget/4 {
		return Bulk
	}
	return Metadata
}

func (c *Cache) holdOversize(class Class, e *entry) {
	held := c.oversize[class] != nil
	e.stamp = time.Now()
	c.oversize[class] = e
	if !held {
		c.dropOversizeWhenIdle(class)
	}
}

func (c *Cache) dropOversizeWhenIdle(class Class) {
	time.AfterFunc(oversizeIdle, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if e := c.oversize[class]; e != nil && time.Since(e.stamp) < oversizeIdle {
			c.dropOversizeWhenIdle(class)
		} else {
			c.oversize[class] = nil
		}
	})
}
