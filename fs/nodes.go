package fs

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"runfs/layout"
)

// node is what the kernel knows by an ID. A folder's node stands for its path
// whatever happens there, so that a shell can sit in it. Any other node stands for
// one version, so that the page cache never mixes two. IDs are never reused.
type node struct {
	id      uint64
	path    string
	kind    layout.Kind
	version uint64
	size    int64
	cached  atomic.Bool // most of it has gone into the page cache

	// Guarded by the table.
	lookups uint64 // the kernel's references
	used    uint64 // the table's clock at the last lookup
	opens   int32
	busy    int32 // lookups under way in this folder
	held    item  // only while the file is open, or if it is volatile
}

func (n *node) standsFor(it item) bool {
	if n.kind != it.Kind() {
		return false
	}
	return n.kind == layout.Folder || n.version == it.Version() && n.size == it.Size() && !it.Volatile()
}

// found is the result of a lookup, kept for the open that tends to follow. Without
// it, a file that changes faster than its size is worked out could never be opened.
type found struct {
	id   uint64
	item item
	at   time.Time
}

// nodeTable is the nodes that the kernel has not forgotten.
type nodeTable struct {
	limit   int
	mu      sync.Mutex
	byID    map[uint64]*node
	byPath  map[string]*node // the newest at each path
	lastID  uint64
	clock   uint64
	recent  [256]found
	crowded chan struct{}
}

func newNodeTable(limit int) *nodeTable {
	root := &node{id: fuse.FUSE_ROOT_ID, kind: layout.Folder}
	return &nodeTable{
		limit:   limit,
		byID:    map[uint64]*node{root.id: root},
		byPath:  map[string]*node{"": root},
		lastID:  root.id,
		crowded: make(chan struct{}, 1),
	}
}

func (t *nodeTable) len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.byID)
}

func (t *nodeTable) get(id uint64) *node {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byID[id]
}

// enter returns a folder's node, and marks it busy until leave.
func (t *nodeTable) enter(id uint64) *node {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := t.byID[id]
	n.busy++
	return n
}

func (t *nodeTable) leave(n *node) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n.busy--
}

// add counts one more reference of the kernel's to the node for what is at path.
func (t *nodeTable) add(path string, it item) *node {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := t.byPath[path]
	if n == nil || !n.standsFor(it) {
		t.lastID++
		n = &node{id: t.lastID, path: path, kind: it.Kind()}
		if n.kind != layout.Folder {
			n.version, n.size = it.Version(), it.Size()
			if it.Volatile() {
				n.held = it
			}
		}
		t.byID[n.id], t.byPath[path] = n, n
		t.noteGrowth()
	}
	t.clock++
	n.lookups++
	n.used = t.clock
	if n.kind != layout.Folder {
		*t.slot(n.id) = found{id: n.id, item: it, at: time.Now()}
	}
	return n
}

// addKnownFolder is add for a folder that has a node already. It returns nil for any other path.
func (t *nodeTable) addKnownFolder(path string) *node {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := t.byPath[path]
	if n == nil || n.kind != layout.Folder {
		return nil
	}
	n.lookups++
	return n
}

func (t *nodeTable) forget(id, lookups uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := t.byID[id]
	if n == nil || id == fuse.FUSE_ROOT_ID {
		return
	}
	if n.lookups -= min(lookups, n.lookups); n.lookups > 0 {
		return
	}
	delete(t.byID, id)
	if t.byPath[n.path] == n {
		delete(t.byPath, n.path)
	}
}

func (t *nodeTable) slot(id uint64) *found { return &t.recent[id%uint64(len(t.recent))] }

// fresh returns the node's item if it is volatile or was looked up within maxAge, or else nil.
func (t *nodeTable) fresh(n *node, maxAge time.Duration) item {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n.held != nil && n.held.Volatile() {
		return n.held
	}
	if last := t.slot(n.id); last.id == n.id && time.Since(last.at) < maxAge {
		return last.item
	}
	return nil
}

// dropRecent lets go of the items of old lookups, which may pin much memory.
func (t *nodeTable) dropRecent(maxAge time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i := range t.recent {
		if time.Since(t.recent[i].at) >= maxAge {
			t.recent[i] = found{}
		}
	}
}

func (t *nodeTable) held(n *node) item {
	t.mu.Lock()
	defer t.mu.Unlock()
	return n.held
}

func (t *nodeTable) opened(n *node, it item) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n.opens++
	if n.held == nil {
		n.held = it
	}
}

func (t *nodeTable) closed(n *node) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n.opens--; n.opens == 0 && !n.held.Volatile() {
		n.held = nil
	}
}
