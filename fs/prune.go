package fs

import (
	"cmp"
	"slices"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/hanwen/go-fuse/v2/splice"

	"runfs/layout"
)

// pruning says when and how the kernel is asked to forget nodes. By itself it does so
// only when the machine runs short of memory, and a run has up to 10⁹ train files.
type pruning struct {
	limit  int  // defaultNodeLimit if 0
	byName bool // even if the kernel has a better way
}

// defaultNodeLimit is about 12 MB of nodes.
const defaultNodeLimit = 50_000

func (t *nodeTable) batch() int { return t.limit / 8 }

// noteGrowth wakes tidy, with the table locked. It does so once a batch, since
// nodes that are in use stay however often the kernel is asked.
func (t *nodeTable) noteGrowth() {
	if len(t.byID) > t.limit && t.lastID%uint64(t.batch()) == 0 {
		select {
		case t.crowded <- struct{}{}:
		default:
		}
	}
}

// tidy keeps the node table and the pool of pipes small, until done is closed.
func (f *fileSystem) tidy(server *fuse.Server, done <-chan struct{}) {
	canPrune := !f.opts.pruning.byName && server.KernelSettings().SupportsNotify(fuse.NOTIFY_PRUNE)
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
			f.nodes.dropRecent(time.Second)
			splice.ClearSplicePool() // idle pipes count against their user's quota
		case <-f.nodes.crowded:
			f.prune(server, canPrune)
		}
	}
}

func (f *fileSystem) prune(server *fuse.Server, canPrune bool) {
	// Before Linux 6.18 a name can only be invalidated, which would break getcwd in a folder.
	surplus := f.nodes.surplus(canPrune)
	if canPrune {
		ids := make([]uint64, len(surplus))
		for i, n := range surplus {
			ids[i] = n.id
		}
		server.PruneNotify(ids)
		return
	}
	for _, n := range surplus {
		folder, name := splitPath(n.path)
		if parent, ok := f.nodes.idleFolder(folder); ok {
			server.EntryNotify(parent, name)
		}
	}
}

// surplus returns the nodes that were looked up longest ago, and sends them to the back of the queue.
func (t *nodeTable) surplus(withFolders bool) []*node {
	t.mu.Lock()
	defer t.mu.Unlock()
	idle := make([]*node, 0, len(t.byID))
	for _, n := range t.byID {
		if n.id != fuse.FUSE_ROOT_ID && n.opens == 0 && (withFolders || n.kind != layout.Folder) {
			idle = append(idle, n)
		}
	}
	slices.SortFunc(idle, func(a, b *node) int { return cmp.Compare(a.used, b.used) })
	idle = idle[:max(0, min(len(idle), len(t.byID)-t.limit+t.batch()))]
	for _, n := range idle {
		n.used = t.clock
	}
	return idle
}

// idleFolder returns the ID of a folder in which no lookup is under way. Invalidating
// a name locks its folder, so behind one slow lookup it would stall all the others.
func (t *nodeTable) idleFolder(path string) (id uint64, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n := t.byPath[path]; n != nil && n.busy == 0 {
		return n.id, true
	}
	return 0, false
}
