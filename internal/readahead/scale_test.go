package readahead

import (
	"io"
	"runtime"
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
	now, most int
}

func (s *sleeper) add(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now += n
	s.most = max(s.most, s.now)
}

func (s *sleeper) ReadAt(p []byte, _ int64) (int, error) {
	s.add(1)
	defer s.add(-1)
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
			if file.most < c.least || file.most > c.most {
				t.Errorf("%s: %d reads in flight", name, file.most)
			}
		})
		runtime.GOMAXPROCS(before)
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
