// Package layout is the tree that runfs shows: which names exist, and what each file holds.
package layout

import (
	"cmp"
	"context"
	"io/fs"
	"log/slog"
	"sync"
	"time"

	"runfs/cache"
	"runfs/internal/budget"
	"runfs/internal/buffer"
	"runfs/internal/diskcache"
	"runfs/internal/format"
	"runfs/internal/heap"
	"runfs/internal/parallel"
	"runfs/internal/store"
	"runfs/internal/usage"
	"runfs/internal/work"
	"runfs/layout/internal/catalog"
)

const defaultRefresh = 2 * time.Second

// Options may be left zero.
type Options struct {
	CacheSize  int64         // bytes, as in --cache-size; 256 MiB if 0
	Refresh    time.Duration // how old a look at the sources may be; 2 s if 0
	Aliases    string        // an alias file
	Inputs     []string      // folders of geometries, lists and views; the first to have a name wins
	AllowPaths []string      // folders in which a file may name other files
	// Shared says that other users will read the tree. Links then stay inside
	// the sources and AllowPaths, and Permit must be asked.
	Shared bool
	// Confined keeps links inside the sources and AllowPaths, in a tree that is not Shared.
	// A proposal's raw, proc, red and usr count as inside.
	Confined bool
	// NoWait is for a program that looks once. A file that is not whole is then lost at once,
	// and not left out for a minute as one that is still being written.
	NoWait        bool
	NoSignRequest bool // read S3 without credentials
	// Opened is told the path of each local file that is opened, from any goroutine. It may be nil.
	Opened func(path string)
	// IndexCache is a folder in which to keep what is read on entering a run, for later
	// processes. If it is empty, nothing is written.
	IndexCache string
	// Format applies @format at the root: folders list each value once, in the form of that name.
	Format string
	// Portable lists names that Windows, SMB and FAT allow.
	Portable bool
	Log      *slog.Logger
	Version  string // of the program, for .runfs/status.json
}

// Tree is safe for concurrent use. Its methods, and its nodes', may block on slow storage.
type Tree struct {
	budget   budget.Budget
	cache    *cache.Cache
	work     *work.Pool
	index    *diskcache.Cache
	store    *store.Store
	catalog  *catalog.Catalog
	root     catalog.Place
	embedded bool
	form     *format.Format // may be nil
	portable bool
	started  time.Time
	version  string
	log      *slog.Logger
	errors   usage.Log
	total    usage.Account
	accounts usage.Accounts
	counters sync.Map // of func() map[string]int64, by name
}

// Open checks that each SOURCE is there and of a kind that is read. It opens no file in a folder.
func Open(sources []string, opts Options) (*Tree, error) {
	return open(opts, func(c *catalog.Catalog) (catalog.Place, error) { return c.Locate(sources) })
}

// OpenFS shows the root folder of fsys, as Open would. That is the last inputs folder too.
// If it is a run, its subfolders show in it too. Its files must be io.ReaderAts.
func OpenFS(fsys fs.FS, name string, opts Options) (*Tree, error) {
	opts.IndexCache = "" // such files have no identity outside the process
	t, err := open(opts, func(c *catalog.Catalog) (catalog.Place, error) { return c.Embedded(fsys, name) })
	if err == nil {
		t.embedded = true
	}
	return t, err
}

func open(opts Options, locate func(*catalog.Catalog) (catalog.Place, error)) (*Tree, error) {
	limits := budget.For(cmp.Or(opts.CacheSize, budget.DefaultCacheSize))
	t := &Tree{budget: limits, cache: cache.New(limits.Cache), started: time.Now()}
	t.cache.GiveWayTo(func() int64 { return max(0, buffer.Held()+heap.Absorbed()-limits.Buffers) })
	t.work = work.NewPool(t.cache, limits)
	t.index = diskcache.New(opts.IndexCache, t.cache)
	t.version, t.log = opts.Version, cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	var err error
	t.portable = opts.Portable
	if opts.Format != "" {
		if t.form, err = format.Named(opts.Format); err != nil {
			return nil, err
		}
	}
	t.store, err = store.New(store.Options{
		Cache: t.cache, AllowPaths: opts.AllowPaths, Confined: opts.Shared || opts.Confined, NoSignRequest: opts.NoSignRequest, Opened: opts.Opened,
	})
	if err != nil {
		return nil, err
	}
	t.catalog, err = catalog.New(t.store, t.cache, catalog.Options{
		Refresh: cmp.Or(opts.Refresh, defaultRefresh), Aliases: opts.Aliases, Inputs: opts.Inputs, Index: t.index, Decodes: parallel.NewSemaphore(limits.Decodes),
		Shared: opts.Shared, Confined: opts.Confined && !opts.Shared, NoWait: opts.NoWait,
	})
	if err == nil {
		t.root, err = locate(t.catalog)
	}
	if err != nil {
		t.Close()
		return nil, classify(err)
	}
	return t, nil
}

// context makes the work that is done under ctx the tree's.
func (t *Tree) context(ctx context.Context) context.Context { return work.In(ctx, t.work) }

// Budget is how the tree divides its CacheSize, and what that leaves to those who read it.
func (t *Tree) Budget() budget.Budget { return t.budget }

// Close saves the index cache, and closes the tree's descriptors and connections.
// It waits at most two seconds for storage that has stalled.
func (t *Tree) Close() {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		t.index.Close()
		t.store.Close()
	}()
	select {
	case <-closed:
	case <-time.After(2 * time.Second):
	}
}

// LocalPaths is the local files and folders that the tree is made of. For a pattern it is the folder.
func (t *Tree) LocalPaths() []string { return t.root.LocalPaths() }
