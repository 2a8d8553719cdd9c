package catalog

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"runfs/cache"
	"runfs/internal/backend"
	"runfs/internal/diskcache"
	"runfs/internal/inputs"
	"runfs/internal/parallel"
	"runfs/internal/store"
)

const (
	// inUse is how many places stay open even if the cache is too small for them.
	inUse = 8
	// refreshPatience is how long readers wait for a refresh, before they go on with what
	// there was. A new file on tape must not stall those who read the others.
	refreshPatience = 2 * time.Second
)

// Catalog opens places, and looks at them again when they are used.
type Catalog struct {
	store    *store.Store
	cache    *cache.Cache
	opener   *backend.Opener
	decodes  *parallel.Semaphore
	index    *diskcache.Cache
	refresh  time.Duration
	noWait   bool
	confined bool
	aliases  store.Location // may be nil
	inputs   []inputs.Folder
	recent   *lru.Cache[string, *watch]
	// sourceOwners is the users who own the local SOURCEs. Locate sets it.
	sourceOwners []uint32

	polls, snapshots *atomic.Int64
}

// Options are a catalog's settings.
type Options struct {
	Refresh  time.Duration
	Aliases  string
	Inputs   []string
	Shared   bool
	Confined bool // but not Shared
	NoWait   bool
	Index    *diskcache.Cache    // may be nil
	Decodes  *parallel.Semaphore // bounds the bytes of the decodes under way; may be nil
}

// New returns an empty catalog.
func New(files *store.Store, c *cache.Cache, opts Options) (*Catalog, error) {
	recent, err := lru.New[string, *watch](inUse)
	if err != nil {
		return nil, err
	}
	catalog := &Catalog{
		store: files, cache: c, decodes: opts.Decodes, opener: backend.NewOpener(c, opts.Decodes, opts.Index, opts.Shared),
		refresh: opts.Refresh, noWait: opts.NoWait, confined: opts.Confined, recent: recent,
		index: opts.Index, polls: new(atomic.Int64), snapshots: new(atomic.Int64),
	}
	if err := catalog.locateInputs(opts.Inputs); err != nil {
		return nil, err
	}
	if opts.Aliases == "" {
		return catalog, nil
	}
	if catalog.aliases, err = files.Locate(opts.Aliases); err == nil {
		_, err = readAliasFile(listedFile{location: catalog.aliases})
	}
	if err != nil {
		return nil, fmt.Errorf("the alias file: %w", err)
	}
	return catalog, nil
}

// Counts says how often a place was looked at, and how often it had changed.
func (c *Catalog) Counts() (polls, snapshots int64) { return c.polls.Load(), c.snapshots.Load() }

// watch follows one place.
type watch struct {
	catalog *Catalog
	path    string
	weight  atomic.Int64
	known   map[string]*openedFile // belongs to the poll under way

	mu      sync.Mutex
	last    *poll
	running *poll
	due     time.Time
}

type poll struct {
	placeKey string
	started  time.Time
	done     chan struct{}
	snapshot *Snapshot
	err      error
}

type (
	watchKey    struct{ path string }
	snapshotKey struct{ snapshot *Snapshot }
)

// Enter returns the current snapshot of the place at a path of the tree.
func (c *Catalog) Enter(path string, place Place) (*Snapshot, error) {
	if place.join != nil && place.join.refusal != nil {
		return nil, place.join.refusal
	}
	w, _ := cache.Load(c.cache, cache.Metadata, watchKey{path}, func() (*watch, int64, error) {
		w, ok := c.recent.Get(path)
		if !ok {
			w = &watch{catalog: c, path: path, known: map[string]*openedFile{}}
		}
		return w, w.weight.Load(), nil
	})
	c.recent.Add(path, w)
	snapshot, err := w.current(place)
	if err != nil {
		return nil, err
	}
	// Cached nodes keep a snapshot alive after it is outdated, so it is paid for
	// by an entry that is used when they are, and leaves the cache when they do.
	_, _ = cache.Load(c.cache, cache.Metadata, snapshotKey{snapshot}, func() (struct{}, int64, error) {
		return struct{}{}, snapshot.weight(), nil
	})
	return snapshot, nil
}

func (w *watch) current(place Place) (*Snapshot, error) {
	for {
		last, running := w.polls(place)
		if running == nil {
			return last.snapshot, last.err
		}
		var impatience <-chan time.Time
		if last != nil && last.err == nil {
			impatience = time.After(time.Until(running.started.Add(refreshPatience)))
		}
		select {
		case <-running.done:
			// It may have been a look at what stood at this path before.
			if running.placeKey == place.key {
				return running.snapshot, running.err
			}
		case <-impatience:
			return last.snapshot, nil
		}
	}
}

// polls returns the last look and, unless that will do, the one under way.
func (w *watch) polls(place Place) (last, running *poll) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.last != nil && w.last.placeKey == place.key && time.Now().Before(w.due) {
		return w.last, nil
	}
	if w.running == nil {
		w.running = &poll{placeKey: place.key, started: time.Now(), done: make(chan struct{})}
		go w.run(w.running, place, w.last)
	}
	return w.last, w.running
}

func (w *watch) run(p *poll, place Place, last *poll) {
	defer w.finish(p)
	defer parallel.Recover(&p.err)
	var old *Snapshot
	if last != nil && last.err == nil {
		old = last.snapshot
	}
	w.catalog.polls.Add(1)
	if p.snapshot, p.err = w.catalog.update(w.path, place, old, w.known); p.err != nil || p.snapshot == old {
		return
	}
	p.snapshot.watch = w
	w.catalog.snapshots.Add(1)
	var weight int64
	for _, opened := range w.known {
		weight += opened.weight()
	}
	w.weight.Store(weight)
	cache.Put(w.catalog.cache, cache.Metadata, watchKey{w.path}, w, weight)
}

func (w *watch) finish(p *poll) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// A slow look is followed by a pause, or readers would do little but wait for the next.
	took := time.Since(p.started)
	w.last, w.running, w.due = p, nil, p.started.Add(max(w.catalog.refresh, took+w.catalog.refresh/2))
	close(p.done)
}

// Outdate makes the next use of the snapshot's place look at it again.
func (s *Snapshot) Outdate() {
	s.watch.mu.Lock()
	defer s.watch.mu.Unlock()
	if s.watch.last != nil && s.watch.last.snapshot == s {
		s.watch.due = time.Time{}
	}
}
