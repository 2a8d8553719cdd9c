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
