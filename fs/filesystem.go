package fs

import (
	"cmp"
	"os"
	"sync"
	"sync/atomic"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sync/semaphore"

	"runfs/internal/readahead"
)

// fileSystem answers the kernel's requests. No lock of its own is held while the tree works.
type fileSystem struct {
	readOnly
	tree   tree
	opts   Options
	device int // the descriptor of /dev/fuse
	owner  fuse.Owner

	server     *fuse.Server
	mapsDirect bool // the kernel can map a file that bypasses the page cache

	watchdog watchdog
	nodes    *nodeTable
	files    handles[*openFile]
	folders  handles[*openFolder]
	ahead    *readahead.Pool
	splices  *semaphore.Weighted
	habits   habits

	lookups, reads, bytesRead, failures atomic.Int64
}

func newFileSystem(t tree, opts Options, device int) *fileSystem {
	f := &fileSystem{
		readOnly: readOnly{fuse.NewDefaultRawFileSystem()},
		tree:     t,
		opts:     opts,
		device:   device,
		owner:    fuse.Owner{Uid: uint32(os.Geteuid()), Gid: uint32(os.Getegid())},
		nodes:    newNodeTable(cmp.Or(opts.pruning.limit, defaultNodeLimit)),
		ahead:    readahead.NewPool(t.Budget().ReadAhead),
		splices:  semaphore.NewWeighted(mostSplices()),
	}
	t.AddStatus("fuse", f.counters)
	return f
}

func (f *fileSystem) counters() map[string]int64 {
	ahead := f.ahead.Stats()
	return map[string]int64{
		"nodes":                    int64(f.nodes.len()),
		"open_files":               int64(f.files.len()),
		"open_folders":             int64(f.folders.len()),
		"lookups":                  f.lookups.Load(),
		"reads":                    f.reads.Load(),
		"bytes_read":               f.bytesRead.Load(),
		"failed_requests":          f.failures.Load(),
		"interrupted_requests":     f.watchdog.interrupted.Load(),
		"slow_requests_now":        f.watchdog.slow(),
		"read_ahead_bytes_now":     ahead.Held,
		"read_ahead_bytes_fetched": ahead.Fetched,
		"read_ahead_bytes_used":    ahead.Served,
		"bytes_mapped":             ahead.Spliced,
	}
}

// StatFs never asks the tree, so it tells a live mount from a dead one at once.
func (f *fileSystem) StatFs(_ <-chan struct{}, _ *fuse.InHeader, out *fuse.StatfsOut) fuse.Status {
	*out = fuse.StatfsOut{Bsize: pageSize, Frsize: pageSize, NameLen: maxNameLength}
	return fuse.OK
}

// handles numbers what the kernel has open.
type handles[T any] struct {
	mu   sync.Mutex
	last uint64
	open map[uint64]T
}

func (h *handles[T]) add(value T) uint64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.open == nil {
		h.open = map[uint64]T{}
	}
	h.last++
	h.open[h.last] = value
	return h.last
}

func (h *handles[T]) get(id uint64) T {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.open[id]
}

func (h *handles[T]) remove(id uint64) T {
	h.mu.Lock()
	defer h.mu.Unlock()
	value := h.open[id]
	delete(h.open, id)
	return value
}

func (h *handles[T]) len() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.open)
}
