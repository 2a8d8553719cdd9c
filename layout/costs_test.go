package layout_test

import (
	"fmt"
	"runtime"
	"testing"
)

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only empties the pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// The cache keeps to its budget only if each value states what it holds.
func TestCachedValuesStateTheirCost(t *testing.T) {
	for name, c := range map[string]struct {
		count int
		path  string
	}{
		"small nodes":        {5000, "trains/%d"},
		"an index":           {1, "@id=%d/@require=LONG+CAM+1:output"},
		"views of trains":    {20, "@id=%d:end:2"},
		"rows of many views": {20, longCamera + "/@entries=0:%d/info.json"},
	} {
		s := &scene{TB: t, tree: openLongRun(t)}
		s.node("sources")
		heap, stated := liveHeap(), s.counter("cache", "bytes")
		for i := range c.count {
			s.node(fmt.Sprintf(c.path, 10000+i))
		}
		heap, stated = liveHeap()-heap, s.counter("cache", "bytes")-stated
		t.Logf("%s: %d bytes, stated as %d", name, heap, stated)
		if stated < heap*4/5 {
			t.Errorf("%s: the cache understates what it holds", name)
		}
	}
}
