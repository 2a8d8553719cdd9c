// Package budget divides --cache-size among all that holds memory.
package budget

// DefaultCacheSize is that of --cache-size.
const DefaultCacheSize = 256 << 20

// Budget is in bytes. Each part has a bound of its own: a pass holds memory while it
// decodes, so under one semaphore they would wait for each other for ever.
type Budget struct {
	Cache       int64 // indexes, decoded chunks and remote blocks
	Decodes     int64 // the buffers of the decodes under way
	ReadAhead   int64 // blocks ahead of all sequential readers
	Replies     int64 // what the requests of a server hold while their clients read
	Buffers     int64 // scratch buffers beside the cache, which gives way to any more
	Reads       int64 // those under way that take several times their own size
	ShortPasses int64 // passes that a lookup may wait for
	LongPasses  int64 // passes that may take hours
	Heap        int64 // the soft limit of Go's heap, which all of those share
}

// For divides a --cache-size.
func For(cacheSize int64) Budget {
	// The rest of the 100 MiB that a daemon may add is its code, and what the collector overshoots by.
	const heapAllowance = 48 << 20
	// A quarter is for what the cache has dropped and the collector has not yet freed.
	// With less room that runs without pause, and still falls behind.
	cache := cacheSize - cacheSize/4
	heap := cacheSize + heapAllowance - min(cacheSize/16, heapAllowance/3) // a larger heap is overshot by more
	passes := min(max(cacheSize/8, 8<<20), 32<<20)
	return Budget{
		Cache:       cache,
		Decodes:     max(24<<20, min(cache/3, 64<<20), cache/8),
		ReadAhead:   16<<20 + cacheSize/8,
		Replies:     8 << 20,
		Buffers:     (heap - cache) / 6,
		Reads:       (heap - cache) / 3,
		ShortPasses: passes,
		LongPasses:  2 * passes,
		Heap:        heap,
	}
}
