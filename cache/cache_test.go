package cache

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// load reports whether the value had to be loaded.
func load(c *Cache, class Class, key int, cost int64) (loaded bool) {
	_, _ = Load(c, class, key, func() (int, int64, error) { loaded = true; return key, cost, nil })
	return loaded
}

func TestStaysWithinItsBudgetAndEvictsTheOldest(t *testing.T) {
	c := New(3 * (1000 + entryOverhead))
	for _, key := range []int{1, 2, 3, 1, 4} {
		load(c, Bulk, key, 1000)
	}
	for key, want := range map[int]bool{1: true, 2: false, 3: true, 4: true} {
		if value, ok := Peek[int, int](c, Bulk, key); ok != want || ok && value != key {
			t.Errorf("key %d: got %d, %t", key, value, ok)
		}
	}
	if stats := c.Stats(); stats.Bytes != stats.Budget || stats.Entries != 3 {
		t.Errorf("got %+v", stats)
	}
}

func TestStreamingLeavesMetadataAndMetadataLeavesAQuarter(t *testing.T) {
	c := New(100_000)
	load(c, Metadata, -1, 50_000)
	for key := range 1000 {
		load(c, Bulk, key, 1000)
	}
	if load(c, Metadata, -1, 50_000) {
		t.Error("bulk data pushed metadata out")
	}
	for key := range 1000 {
		load(c, Metadata, 1000+key, 1000)
	}
	if bulk := c.bytes[Bulk]; bulk < 23_000 || bulk > 25_000 || c.Stats().Bytes > 100_000 {
		t.Errorf("bulk data has %d bytes of %+v", bulk, c.Stats())
	}
}

func TestKeysOfOtherTypesDoNotCollide(t *testing.T) {
	type other int
	c := New(10_000)
	Put(c, Bulk, 1, "int", 0)
	if _, ok := Peek[other, string](c, Bulk, 1); ok {
		t.Error("found a value under a key of another type")
	}
}

func TestConcurrentLoadsShareTheWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(10_000)
		var loads atomic.Int32
		var readers sync.WaitGroup
		for range 16 {
			readers.Go(func() {
				value, _ := Load(c, Bulk, 1, func() (string, int64, error) {
					loads.Add(1)
					time.Sleep(time.Second)
					return "shared", Unkept, nil
				})
				if value != "shared" {
					t.Errorf("got %q", value)
				}
			})
		}
		readers.Wait()
		if loads.Load() != 1 || c.Stats().Entries != 0 {
			t.Errorf("%d loads, %+v", loads.Load(), c.Stats())
		}
	})
}

func TestOnlyBulkFailuresAreRememberedAndOnlyBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, cause := New(10_000), errors.New("bad chunk")
		for _, class := range []Class{Bulk, Metadata} {
			if _, err := Load(c, class, int(class), func() (int, int64, error) { return 0, 0, cause }); !errors.Is(err, cause) {
				t.Fatal(err)
			}
		}
		if load(c, Bulk, int(Bulk), 0) || !load(c, Metadata, int(Metadata), 0) {
			t.Error("the wrong failure was remembered")
		}
		time.Sleep(failureLifetime)
		if !load(c, Bulk, int(Bulk), 0) {
			t.Error("the failure is still remembered")
		}
	})
}

func TestAValueLargerThanTheBudgetIsHeldWhileInUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(10_000)
		load(c, Bulk, 0, 100)
		load(c, Bulk, 1, 1<<30)
		for range 5 {
			time.Sleep(oversizeIdle / 2)
			if load(c, Bulk, 1, 1<<30) || load(c, Bulk, 0, 100) {
				t.Fatal("a value was loaded again")
			}
		}
		time.Sleep(3 * oversizeIdle)
		if _, held := Peek[int, int](c, Bulk, 1); held {
			t.Error("it is still held")
		}
	})
}

func TestAPanicFailsTheWaitersAndIsNotKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(10_000)
		go func() {
			defer func() { _ = recover() }()
			_, _ = Load(c, Metadata, 1, func() (int, int64, error) { time.Sleep(time.Second); panic("bug") })
		}()
		synctest.Wait()
		if _, err := Load(c, Metadata, 1, func() (int, int64, error) { return 1, 0, nil }); err == nil {
			t.Error("the waiter got no error")
		}
		if !load(c, Metadata, 1, 0) {
			t.Error("the panic was kept")
		}
	})
}

func TestWhatIsReservedIsFreedAndComesBack(t *testing.T) {
	const each = 1 << 20
	c := New(16 * each)
	fill := func() int64 {
		for i := range 32 {
			Put(c, Bulk, i, i, each-entryOverhead)
		}
		return c.Stats().Entries
	}
	fill()
	release := c.Reserve(6 * each)
	if c.Stats().Entries != 10 || fill() != 10 || c.Room() != 10*each {
		t.Errorf("with 6 of 16 reserved: %+v, and room for %d", c.Stats(), c.Room())
	}
	releaseRest := c.Reserve(100 * each)
	if fill() != 4 {
		t.Errorf("a quarter should stay: %+v", c.Stats())
	}
	release()
	releaseRest()
	if fill() != 16 {
		t.Errorf("with nothing reserved: %+v", c.Stats())
	}
	c.GiveWayTo(func() int64 { return 2 * each })
	if fill() != 14 {
		t.Errorf("with 2 of 16 in other use: %+v", c.Stats())
	}
	defer c.Reserve(100 * each)()
	Put(c, Metadata, "first", 1, 5*each)
	Put(c, Metadata, "second", 2, 5*each)
	if _, kept := Peek[string, int](c, Metadata, "first"); !kept {
		t.Error("metadata was dropped for a reservation")
	}
}

// Were it understated, a cache full of headers would fill the heap, and the collector would run without pause.
func TestTheBookkeepingIsCounted(t *testing.T) {
	liveBytes := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	c, before := New(1<<30), liveBytes()
	for i := range int64(50_000) {
		_, _ = Load(c, Metadata, [6]int64{i}, func() ([]byte, int64, error) { return []byte{}, 0, nil })
	}
	if live, stated := liveBytes()-before, c.Stats().Bytes; live > stated {
		t.Errorf("%d bytes are stated as %d", live, stated)
	}
}
