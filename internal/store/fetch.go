package store

import (
	"context"
	"errors"
	"time"

	"runfs/cache"
	"runfs/internal/parallel"
)

// takeConnection returns the channel that the caller must receive from when it is done, or nil if ctx has ended.
func (f *remoteFile) takeConnection(ctx context.Context) chan struct{} {
	select {
	case f.own <- struct{}{}:
		return f.own
	default:
	}
	select {
	case f.own <- struct{}{}:
		return f.own
	case f.store.network.spare <- struct{}{}:
		return f.store.network.spare
	case <-ctx.Done():
		return nil
	}
}

// fetch leaves a request that has failed among the pending ones for a moment.
func (f *remoteFile) fetch(ctx context.Context, r *request) {
	defer close(r.done)
	defer r.cancel()
	if r.blocks, r.err = f.download(ctx, r); r.err == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	r.failed = true
	time.AfterFunc(failureMemory, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.forget(r)
	})
}

func (f *remoteFile) download(ctx context.Context, r *request) (blocks [][]byte, err error) {
	var panicked error
	defer func() {
		if panicked != nil {
			err = errors.New(scrub(panicked.Error()))
		}
	}()
	defer parallel.Recover(&panicked)
	select {
	case f.turns <- struct{}{}:
		defer func() { <-f.turns }()
	case <-ctx.Done():
		return nil, errCancelled
	}
	connection := f.takeConnection(ctx)
	if connection == nil {
		return nil, errCancelled
	}
	defer func() { <-connection }()
	for index := r.first; index < r.end; index++ {
		blocks = append(blocks, make([]byte, min(r.blockSize, f.edition.size-index*r.blockSize)))
	}
	if err := f.store.network.readRange(ctx, f.object, f.edition, r.first*r.blockSize, blocks); err != nil {
		return nil, err
	}
	for i, data := range blocks {
		cache.Put(f.store.opts.Cache, r.class, blockKey{f.id, r.blockSize, r.first + int64(i)}, data, int64(len(data)))
	}
	return blocks, nil
}

// forget is called with mu held.
func (f *remoteFile) forget(r *request) {
	for index := r.first; index < r.end; index++ {
		if key := (blockKey{f.id, r.blockSize, index}); f.pending[key] == r {
			delete(f.pending, key)
		}
	}
}
