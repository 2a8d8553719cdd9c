package work

import (
	"context"
	"errors"

	"runfs/cache"
)

// Stopped reports whether err comes from a context that has ended.
func Stopped(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// Load keeps Metadata. It loads on the caller's goroutine, so it suits what is usually quick.
func Load[K comparable, V any](ctx context.Context, c *cache.Cache, key K, load func() (V, int64, error)) (V, error) {
	return cache.LoadContext(ctx, c, cache.Metadata, key, load)
}

// Admit waits until a read may take so many bytes of buffers, and returns the context in which it goes on.
// It is for reads that take several times their own size. A job's, or one that was admitted, never waits.
func Admit(ctx context.Context, bytes int64) (_ context.Context, release func(), err error) {
	p, ok := ctx.Value(poolKey{}).(*Pool)
	if !ok || ctx.Value(jobKey{}) != nil || ctx.Value(readKey{}) != nil {
		return ctx, func() {}, nil
	}
	share := p.reads.Share(bytes)
	return context.WithValue(share.With(ctx), readKey{}, share), share.Release, share.Acquire(ctx)
}
