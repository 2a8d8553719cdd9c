package work

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"runfs/cache"
	"runfs/internal/parallel"
)

const collectAbove = 32 << 20

// Job is a pass over data.
type Job[V any] struct {
	Name   string // for status.json
	Memory int64  // the most bytes that it holds while it runs
	Long   bool   // it may take hours
	// Run returns the result, and what keeping it costs in bytes, or cache.Unkept.
	Run func(ctx context.Context) (V, int64, error)
}

type job struct {
	key         any
	name        string
	share       *parallel.Share
	cancel      context.CancelFunc
	finished    chan struct{}
	value       any
	err         error
	done, total atomic.Int64

	// These belong to the pool's lock.
	waiters int
	ended   bool
	expiry  *time.Timer
}

// Do returns the result under key, and runs the job for it unless it is cached or under way.
// It returns as soon as ctx ends. The job stops soon after the last caller has left.
func Do[K comparable, V any](ctx context.Context, key K, spec Job[V]) (V, error) {
	p := poolOf(ctx)
	var none V
	p.mu.Lock()
	if value, ok := cache.Peek[K, V](p.cache, cache.Metadata, key); ok {
		p.mu.Unlock()
		return value, nil
	}
	j := p.jobs[key]
	if j == nil {
		queue := p.short
		if spec.Long {
			queue = p.long
		}
		j = p.launch(key, spec.Name, spec.Memory, queue, func(ctx context.Context) (any, error) {
			value, cost, err := spec.Run(ctx)
			if err == nil && cost != cache.Unkept {
				cache.Put(p.cache, cache.Metadata, key, value, cost)
			}
			return value, err
		})
	}
	p.join(ctx, j)
	p.mu.Unlock()
	defer p.leave(ctx, j)
	if read, ok := ctx.Value(readKey{}).(*parallel.Share); ok {
		read.Release() // other reads must not wait for the job too
	}
	select {
	case <-j.finished:
		value, _ := j.value.(V)
		return value, j.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// launch queues a new job. Callers hold p.mu.
func (p *Pool) launch(key any, name string, bytes int64, queue *parallel.Semaphore, run func(context.Context) (any, error)) *job {
	j := &job{key: key, name: name, share: queue.Share(bytes), finished: make(chan struct{})}
	var ctx context.Context
	ctx, j.cancel = context.WithCancel(context.WithValue(In(context.Background(), p), jobKey{}, j))
	p.jobs[key] = j
	go func() {
		defer p.finish(j)
		defer parallel.Recover(&j.err)
		if j.err = j.share.Acquire(ctx); j.err == nil {
			defer p.reserve(bytes - queue.Size())()
			j.value, j.err = run(j.share.With(ctx))
		}
	}()
	return j
}

// reserve takes from the cache what a job needs beyond its budget, if anything.
func (p *Pool) reserve(bytes int64) (release func()) {
	if bytes <= 0 {
		return func() {}
	}
	before := p.cache.Stats().Bytes
	release = p.cache.Reserve(bytes)
	if before-p.cache.Stats().Bytes >= collectAbove {
		runtime.GC() // or the job's buffers would come on top of what the cache has dropped
	}
	return release
}

// join adds a waiter. Callers hold p.mu.
func (p *Pool) join(ctx context.Context, j *job) {
	j.waiters++
	if j.expiry != nil {
		j.expiry.Stop()
	}
	// A job that another one needs cannot wait for that one's memory.
	if ctx.Value(jobKey{}) != nil && !j.ended {
		j.share.Force()
	}
}

func (p *Pool) leave(ctx context.Context, j *job) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch j.waiters--; {
	case j.ended, j.waiters == 0 && ctx.Value(jobKey{}) != nil: // a job that leaves has lingered already
		p.forget(j)
	case j.waiters == 0:
		j.expiry = time.AfterFunc(linger, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			if j.waiters == 0 {
				p.forget(j)
			}
		})
	}
}

// forget stops a job, and lets the next caller start anew. Callers hold p.mu.
func (p *Pool) forget(j *job) {
	j.cancel()
	if p.jobs[j.key] == j {
		delete(p.jobs, j.key)
	}
}

func (p *Pool) finish(j *job) {
	p.mu.Lock()
	defer p.mu.Unlock()
	j.share.Release()
	j.ended = true
	close(j.finished)
}
