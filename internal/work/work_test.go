package work

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"runfs/cache"
	"runfs/internal/budget"
)

func pooled(t *testing.T, bytes int64) context.Context {
	return In(t.Context(), NewPool(cache.New(1<<20), budget.Budget{ShortPasses: bytes, LongPasses: 2 * bytes, Reads: bytes}))
}

// sleeper takes a minute, unless it is stopped.
func sleeper(memory int64, runs, running, most *atomic.Int64) Job[int] {
	return Job[int]{Memory: memory, Run: func(ctx context.Context) (int, int64, error) {
		runs.Add(1)
		most.Store(max(most.Load(), running.Add(1)))
		defer running.Add(-1)
		select {
		case <-time.After(time.Minute):
			return 7, 0, nil
		case <-ctx.Done():
			return 0, 0, ctx.Err()
		}
	}}
}

func TestAJobRunsOnceForAllAndIsCached(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := pooled(t, 100)
		var runs, running, most atomic.Int64
		var callers sync.WaitGroup
		ask := func() {
			if got, err := Do(ctx, "key", sleeper(10, &runs, &running, &most)); got != 7 || err != nil {
				t.Errorf("got %d, %v", got, err)
			}
		}
		for range 8 {
			callers.Go(ask)
		}
		callers.Wait()
		ask()
		if runs.Load() != 1 {
			t.Errorf("it ran %d times", runs.Load())
		}
	})
}

func TestAJobOutlivesAnInterruptionButNotItsLastWaiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := pooled(t, 100)
		var runs, running, most atomic.Int64
		for range 3 {
			ctx, cancel := context.WithTimeout(pool, time.Second)
			if _, err := Do(ctx, "key", sleeper(10, &runs, &running, &most)); !Stopped(err) {
				t.Errorf("got %v", err)
			}
			cancel()
			time.Sleep(linger / 2)
		}
		if runs.Load() != 1 || running.Load() != 1 {
			t.Errorf("%d runs, of which %d go on", runs.Load(), running.Load())
		}
		time.Sleep(linger)
		if running.Load() != 0 || len(poolOf(pool).Status()) != 0 {
			t.Error("it still runs")
		}
	})
}

func TestJobsWaitForTheirMemory(t *testing.T) {
	for memory, want := range map[int64]int64{30: 3, 100: 1, 500: 1} {
		synctest.Test(t, func(t *testing.T) {
			ctx := pooled(t, 100)
			var runs, running, most atomic.Int64
			var callers sync.WaitGroup
			for i := range 8 {
				callers.Go(func() { _, _ = Do(ctx, i, sleeper(memory, &runs, &running, &most)) })
				synctest.Wait()
			}
			callers.Wait()
			if runs.Load() != 8 || most.Load() != want {
				t.Errorf("%d bytes each: %d ran, %d at once", memory, runs.Load(), most.Load())
			}
		})
	}
}

func TestAJobThatAnotherNeedsDoesNotWaitForMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := pooled(t, 100)
		var runs, running, most atomic.Int64
		inner := sleeper(100, &runs, &running, &most)
		go func() {
			time.Sleep(time.Second)
			_, _ = Do(ctx, "inner", inner)
		}()
		got, err := Do(ctx, "outer", Job[int]{Memory: 100, Run: func(ctx context.Context) (int, int64, error) {
			time.Sleep(2 * time.Second)
			n, err := Do(ctx, "inner", inner)
			return n, 0, err
		}})
		if got != 7 || err != nil || runs.Load() != 1 {
			t.Errorf("got %d, %v after %d runs", got, err, runs.Load())
		}
	})
}

func TestAPanicIsAnErrorAndIsNotKept(t *testing.T) {
	ctx := pooled(t, 100)
	if _, err := Do(ctx, 1, Job[int]{Run: func(context.Context) (int, int64, error) { panic("oops") }}); err == nil {
		t.Error("no error")
	}
	if got, err := Do(ctx, 1, Job[int]{Run: func(context.Context) (int, int64, error) { return 3, 0, nil }}); got != 3 {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestLoadSurvivesTheCallerWhoseLoadItShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := cache.New(1 << 20)
		first, leave := context.WithCancel(t.Context())
		go func() {
			_, _ = Load(first, c, 1, func() (int, int64, error) { <-first.Done(); return 0, 0, first.Err() })
		}()
		synctest.Wait()
		time.AfterFunc(time.Second, leave)
		if got, err := Load(t.Context(), c, 1, func() (int, int64, error) { return 5, 0, nil }); got != 5 {
			t.Errorf("got %d, %v", got, err)
		}
	})
}

func TestAShortJobDoesNotWaitForLongOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := pooled(t, 100)
		var runs, running, most atomic.Int64
		var callers sync.WaitGroup
		for i, long := range []bool{true, true, false} {
			job := sleeper(500, &runs, &running, &most)
			job.Long = long
			callers.Go(func() { _, _ = Do(ctx, i, job) })
			synctest.Wait()
		}
		if running.Load() != 2 {
			t.Errorf("%d jobs are running, not one of each kind", running.Load())
		}
		callers.Wait()
	})
}

func TestTheCacheGivesWayToAJobOverItsBudget(t *testing.T) {
	kept := cache.New(8 << 20)
	ctx := In(t.Context(), NewPool(kept, budget.Budget{ShortPasses: 1 << 20}))
	room, err := Do(ctx, 1, Job[int64]{Memory: 4 << 20, Run: func(context.Context) (int64, int64, error) { return kept.Room(), 0, nil }})
	if err != nil || room != 5<<20 || kept.Room() != 8<<20 {
		t.Errorf("the cache had room for %d during the job, and %d after: %v", room, kept.Room(), err)
	}
}

func TestAnAdmittedReadHoldsUpOthersButNotWhileItWaitsForAJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, start := pooled(t, 100), time.Now()
		var runs, running, most atomic.Int64
		var reads sync.WaitGroup
		reads.Go(func() {
			ctx, release, _ := Admit(pool, 100)
			defer release()
			ctx, _, _ = Admit(ctx, 100) // must not wait for itself
			time.Sleep(time.Second)
			_, _ = Do(ctx, 1, sleeper(10, &runs, &running, &most))
		})
		synctest.Wait()
		if _, _, err := Admit(pool, 100); err != nil || time.Since(start) != time.Second {
			t.Errorf("admitted after %v: %v", time.Since(start), err)
		}
		reads.Wait()
	})
}
