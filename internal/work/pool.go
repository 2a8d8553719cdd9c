// Package work runs passes over data: each once for all who wait for it, within one budget
// of memory, and only for as long as someone waits.
package work

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"runfs/cache"
	"runfs/internal/budget"
	"runfs/internal/parallel"
)

// linger is how long a job outlives its last waiter. A reader that a signal has
// interrupted comes back within that time, and finds its work still under way.
const linger = 2 * time.Second

// Pool owns the jobs of one tree.
type Pool struct {
	cache *cache.Cache
	// Long jobs have a budget of their own, so that a listing never waits for one to end.
	short, long *parallel.Semaphore
	reads       *parallel.Semaphore // those that Admit

	mu   sync.Mutex
	jobs map[any]*job
}

// NewPool returns a pool whose running jobs keep to the budget, unless one alone needs more.
func NewPool(c *cache.Cache, b budget.Budget) *Pool {
	return &Pool{
		cache: c, jobs: map[any]*job{},
		short: parallel.NewSemaphore(b.ShortPasses), long: parallel.NewSemaphore(b.LongPasses), reads: parallel.NewSemaphore(b.Reads),
	}
}

type (
	poolKey struct{}
	jobKey  struct{}
	readKey struct{}
)

// In returns a context whose work belongs to the pool.
func In(ctx context.Context, p *Pool) context.Context { return context.WithValue(ctx, poolKey{}, p) }

// poolOf gives a context without a pool one that shares and keeps nothing.
func poolOf(ctx context.Context) *Pool {
	if p, ok := ctx.Value(poolKey{}).(*Pool); ok {
		return p
	}
	return NewPool(cache.New(1<<20), budget.Budget{})
}

// Status describes a job.
type Status struct {
	Name    string `json:"name"`
	Done    int64  `json:"done"`
	Total   int64  `json:"total"`
	Waiting bool   `json:"waiting"` // for memory
}

// Status describes the jobs that have not ended, by name.
func (p *Pool) Status() []Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := []Status{}
	for _, j := range p.jobs {
		if !j.ended {
			all = append(all, Status{j.name, j.done.Load(), j.total.Load(), j.share.Waiting()})
		}
	}
	slices.SortFunc(all, func(a, b Status) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// Progress says how far the job that ctx belongs to has come, in a unit of its own choice.
func Progress(ctx context.Context, done, total int64) {
	if j, ok := ctx.Value(jobKey{}).(*job); ok && ctx.Value(quietKey{}) == nil {
		j.done.Store(done)
		j.total.Store(total)
	}
}

type quietKey struct{}

// Quiet is for one of many small passes within a job, whose Progress is not the job's.
func Quiet(ctx context.Context) context.Context { return context.WithValue(ctx, quietKey{}, true) }
