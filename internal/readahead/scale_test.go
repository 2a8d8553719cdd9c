package readahead

import (
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"runfs/internal/budget"
)

// sleeper is a file whose every read takes a while, and no processor time.
type sleeper struct {
	mu        sync.Mutex
	now, most int // bytes being read
}

func (s *sleeper) add(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now += n
	s.most = max(s.most, s.now)
}

func (s *sleeper) ReadAt(p []byte, _ int64) (int, error) {
	s.add(len(p))
	defer s.add(-len(p))
	time.Sleep(20 * time.Millisecond)
	return len(p), nil
}

func TestReadsInFlightFollowCoresAndLatency(t *testing.T) {
	const usualBudget = 48 * BlockSize
	if got := budget.For(256 << 20).ReadAhead; got != usualBudget {
		t.Errorf("the budget for the default cache is %d", got)
	}
	for name, c := range map[string]struct {
		cores       int
		busy        bool
		least, most int
	}{
		"2 busy cores":            {2, true, 8, 9},
		"32 busy cores":           {32, true, 32, 33},
		"70 busy cores":           {70, true, 40, 48},
		"2 cores that only wait":  {2, false, 40, 48},
		"32 cores that only wait": {32, false, 40, 48},
	} {
		before := runtime.GOMAXPROCS(c.cores)
		synctest.Test(t, func(t *testing.T) {
			pool, file := NewPool(usualBudget), &sleeper{}
			pool.computing = func() int64 {
				if c.busy {
					return int64(c.cores)
				}
				return 0
			}
			stream := pool.NewStream(file, 400*BlockSize)
			for off := int64(0); off < stream.size; off += 128 << 10 {
				if _, err := stream.Start(off, 128<<10).writeTo(io.Discard); err != nil {
					t.Fatal(err)
				}
			}
			stream.Release()
			if reads := file.most / BlockSize; reads < c.least || reads > c.most {
				t.Errorf("%s: %d reads in flight", name, reads)
			}
		})
		runtime.GOMAXPROCS(before)
	}
}

func TestReadersOfSlowStorageShareTheBudgetWhoeverCameFirst(t *testing.T) {
	const room, step = 48 * BlockSize, 128 << 10
	for _, spanBytes := range []int64{0, BlockSize + 1000, 4*BlockSize + 1000, longestSpan} {
		synctest.Test(t, func(t *testing.T) {
			pool, file, start := NewPool(room), &sleeper{}, time.Now()
			pool.computing = func() int64 { return 0 }
			var readers sync.WaitGroup
			var inLastSecond [4]int64
			for i := range inLastSecond {
				readers.Go(func() {
					stream := pool.NewStream(file, 1<<40)
					defer stream.Release()
					stream.SetSpans(func(int64) (start, end int64) { return 0, spanBytes })
					time.Sleep(time.Duration(min(i, 1)) * time.Second)
					for off := int64(0); time.Since(start) < 3*time.Second; off += step {
						if n, _ := stream.Start(off, step).writeTo(io.Discard); time.Since(start) > 2*time.Second {
							inLastSecond[i] += n
						}
					}
				})
			}
			readers.Wait()
			awaitEmpty(t, pool)
			if rates := inLastSecond[:]; 2*slices.Min(rates) < slices.Max(rates) || file.most > room+len(rates)*step {
				t.Errorf("with spans of %d bytes, the readers got %v, and %d were in flight", spanBytes, rates, file.most)
			}
		})
	}
}

func TestGoroutinesThatComputeAreCounted(t *testing.T) {
	var stop atomic.Bool
	var spinners sync.WaitGroup
	for range 8 {
		spinners.Go(func() {
			for !stop.Load() {
				runtime.Gosched()
			}
		})
	}
	most := int64(0)
	for range 100 { // the count is approximate
		most = max(most, computingGoroutines())
	}
	stop.Store(true)
	spinners.Wait()
	if most < 6 {
		t.Errorf("%d of 8 were counted", most)
	}
}
