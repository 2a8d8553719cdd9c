package parallel

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestEachIsDoneOnceAndTheFirstFailureIsReported(t *testing.T) {
	for _, each := range []func(context.Context, int, func(int) error) error{Each, Compute} {
		counts := make([]atomic.Int64, 1000)
		err := each(t.Context(), len(counts), func(i int) error {
			counts[i].Add(1)
			if i >= 900 {
				return fmt.Errorf("%d", i)
			}
			return nil
		})
		for i := range 901 {
			if counts[i].Load() != 1 {
				t.Fatalf("%d was done %d times", i, counts[i].Load())
			}
		}
		if err == nil || err.Error() != "900" {
			t.Errorf("got %v", err)
		}
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if err := each(ended, 3, func(int) error { return nil }); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}

// hold acquires a share in the background, and reports whether that has succeeded yet.
func hold(ctx context.Context, share *Share, then func()) (held func() bool) {
	var done atomic.Bool
	go func() {
		if share.Acquire(ctx) == nil {
			done.Store(true)
			then()
		}
	}()
	synctest.Wait()
	return func() bool { synctest.Wait(); return done.Load() }
}

func TestSharesWaitInOrderAndMayLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewSemaphore(10)
		first := s.Share(6)
		first.Force()
		ctx, leave := context.WithCancel(t.Context())
		large, small := hold(ctx, s.Share(50), func() {}), hold(t.Context(), s.Share(4), func() {})
		time.Sleep(time.Minute)
		if large() || small() {
			t.Error("a share was let past, though no storage had stalled")
		}
		leave()
		if large() || !small() {
			t.Error("the share that left still stands in the way")
		}
	})
}

func TestOnlyStalledSharesGiveWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewSemaphore(2)
		ctx, leave := context.WithCancel(t.Context())
		use := func(callTime time.Duration) func() bool {
			share := s.Share(1)
			return hold(ctx, share, func() {
				defer share.Release()
				for ctx.Err() == nil {
					call := CallStorage(share.With(ctx))
					select {
					case <-time.After(callTime):
					case <-ctx.Done():
					}
					call.Return()
				}
			})
		}
		for range 100 {
			use(time.Hour)
		}
		healthy := use(time.Millisecond)
		time.Sleep(2 * stalledAfter)
		if !healthy() {
			t.Error("it waits behind the readers of a stalled file")
		}
		time.Sleep(time.Minute)
		second, third := use(time.Millisecond), use(time.Millisecond)
		time.Sleep(10 * stalledAfter)
		if !second() || third() {
			t.Errorf("beside one healthy share of two, a second is held: %t, and a third: %t", second(), third())
		}
		leave()
	})
}

func TestStalledHelpersLeaveTheirCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	synctest.Test(t, func(t *testing.T) {
		var stalled sync.WaitGroup
		sleep := func(d time.Duration) {
			_ = Compute(t.Context(), 2, func(int) error {
				defer CallStorage(t.Context()).Return()
				time.Sleep(d)
				return nil
			})
		}
		stalled.Go(func() { sleep(time.Hour) })
		time.Sleep(stalledAfter)
		start := time.Now()
		sleep(time.Second)
		if time.Since(start) != time.Second {
			t.Errorf("two items of a second took %v", time.Since(start))
		}
		stalled.Wait()
	})
}
