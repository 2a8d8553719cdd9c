package fs

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"runfs/layout"
)

const (
	pageSize   = 4096
	sectorSize = 512

	// Programs size their buffers by st_blksize. With the page cache a large one would
	// only make random reads decode more; without it, a small one costs round trips.
	directBlockSize = 128 << 10

	// forever is the timeout of what cannot change.
	forever = 24 * time.Hour

	// An open uses the lookup before it for at least this long, however short the timeout.
	minFreshness = 50 * time.Millisecond
)

// Lookup never caches an absent name, so a new one shows as soon as the tree has it.
func (f *fileSystem) Lookup(cancel <-chan struct{}, header *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	f.lookups.Add(1)
	parent := f.nodes.enter(header.NodeId)
	defer f.nodes.leave(parent)
	req, path := newRequest(cancel, header), joinPath(parent.path, name)
	found, _, err := ask(f, req, path, func(ctx context.Context) (described, error) {
		it, err := f.tree.resolve(ctx, path)
		if errors.Is(err, layout.ErrNotFolder) || errors.Is(err, layout.ErrNotFound) {
			// The kernel keeps a folder's name for long, and it may since have become a symlink.
			if _, err := f.current(ctx, parent); errors.Is(err, errOutdated) {
				return described{}, err
			}
		}
		return f.describe(path, it, err)
	})
	if errors.Is(err, layout.ErrDenied) && f.lookupBarred(req, path, out) {
		return fuse.OK
	}
	if err != nil {
		return f.fail(req.Uid, path, err)
	}
	n := f.nodes.add(path, found.item)
	out.NodeId, out.Attr = n.id, found.attr
	entry, attr := f.timeouts(found.item)
	out.SetEntryTimeout(entry)
	out.SetAttrTimeout(attr)
	return fuse.OK
}

// lookupBarred answers a guest who can list a folder's name but may not enter it.
// A refusal would make the kernel drop the name, and so break getcwd for those who
// are inside. The answer tells only what the listing does; all else is refused.
func (f *fileSystem) lookupBarred(req request, path string, out *fuse.EntryOut) bool {
	folder, name := splitPath(path)
	if !f.opts.AllowOther || req.Uid == f.owner.Uid || strings.HasPrefix(name, "@") {
		return false
	}
	if _, _, err := ask(f, req, folder, func(ctx context.Context) (item, error) { return f.tree.resolve(ctx, folder) }); err != nil {
		return false
	}
	n := f.nodes.addKnownFolder(path)
	if n == nil {
		return false
	}
	out.NodeId, out.Attr = n.id, f.bareAttr(path, layout.Folder)
	return true
}

// timeouts says how long the kernel may keep a name and its attributes. A folder
// keeps its name and changes its attributes; a file's node is the other way round.
// The kernel's caches serve every user alike, so a shared mount allows none.
func (f *fileSystem) timeouts(it item) (entry, attr time.Duration) {
	switch {
	case f.opts.AllowOther:
		return 0, 0
	case it.Kind() == layout.Folder:
		return forever, f.opts.Timeout
	case it.Volatile():
		return 0, 0
	}
	return f.opts.Timeout, forever
}

func (f *fileSystem) Forget(id, lookups uint64) { f.nodes.forget(id, lookups) }

// current returns the item that a node stands for, if that is still at its path.
func (f *fileSystem) current(ctx context.Context, n *node) (item, error) {
	if it := f.fresh(n); it != nil {
		return it, nil
	}
	it, err := f.tree.resolve(ctx, n.path)
	if errors.Is(err, layout.ErrNotFolder) || err == nil && !n.standsFor(it) {
		return nil, errOutdated
	}
	return it, err
}

func (f *fileSystem) fresh(n *node) item { return f.nodes.fresh(n, max(f.opts.Timeout, minFreshness)) }

// known is current, but an open file stays what it was. The kernel does not say
// whether a request comes by path or by descriptor, as fstat and fgetxattr do.
func (f *fileSystem) known(ctx context.Context, n *node) (item, error) {
	if it := f.nodes.held(n); it != nil {
		return it, nil
	}
	return f.current(ctx, n)
}

// inspect answers a request about a node with a function of its item.
func inspect[T any](f *fileSystem, req request, id uint64, look func(context.Context, *node, item) (T, error)) (T, fuse.Status) {
	n := f.nodes.get(id)
	value, _, err := ask(f, req, n.path, func(ctx context.Context) (value T, err error) {
		it, err := f.known(ctx, n)
		if err != nil {
			return value, err
		}
		return look(ctx, n, it)
	})
	if err != nil {
		return value, f.fail(req.Uid, n.path, err)
	}
	return value, fuse.OK
}

func (f *fileSystem) GetAttr(cancel <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	found, status := inspect(f, newRequest(cancel, &in.InHeader), in.NodeId, func(ctx context.Context, n *node, it item) (described, error) {
		return f.describe(n.path, it, nil)
	})
	if status.Ok() {
		out.Attr = found.attr
		_, timeout := f.timeouts(found.item)
		out.SetTimeout(timeout)
	}
	return status
}

func (f *fileSystem) Access(cancel <-chan struct{}, in *fuse.AccessIn) fuse.Status {
	kind, status := inspect(f, newRequest(cancel, &in.InHeader), in.NodeId, func(ctx context.Context, n *node, _ item) (layout.Kind, error) { return n.kind, nil })
	switch {
	case !status.Ok():
		return status
	case in.Mask&unix.W_OK != 0:
		return fuse.EROFS
	case in.Mask&unix.X_OK != 0 && kind == layout.File:
		return fuse.EACCES
	}
	return fuse.OK
}

func (f *fileSystem) Readlink(cancel <-chan struct{}, header *fuse.InHeader) ([]byte, fuse.Status) {
	return inspect(f, newRequest(cancel, header), header.NodeId, func(ctx context.Context, _ *node, it item) ([]byte, error) { return []byte(it.Target()), nil })
}

// described is an item with its attributes, which may take work to find.
type described struct {
	item item
	attr fuse.Attr
}

func (f *fileSystem) describe(path string, it item, err error) (described, error) {
	if err != nil {
		return described{}, err
	}
	attr := f.bareAttr(path, it.Kind())
	if modified := it.ModTime(); !modified.IsZero() {
		attr.SetTimes(&modified, &modified, &modified)
	}
	switch it.Kind() {
	case layout.Symlink:
		attr.Size = uint64(len(it.Target()))
	case layout.File:
		attr.Size = uint64(it.Size())
		// Never none for a file with bytes: tar would take it for one hole, and not read it.
		allocated := min(max(it.Allocated(), 1), it.Size())
		if f.mayBypassCache(it) {
			attr.Blksize = directBlockSize
		}
		attr.Blocks = (uint64(allocated) + sectorSize - 1) / sectorSize
	}
	return described{it, attr}, nil
}

func (f *fileSystem) bareAttr(path string, kind layout.Kind) fuse.Attr {
	// One link, for a folder too, tells find that it cannot count the subfolders by it.
	attr := fuse.Attr{Ino: hashPath(path).inode(), Mode: mode(kind), Nlink: 1, Owner: f.owner, Blksize: pageSize}
	if f.opts.DirectIO {
		attr.Blksize = directBlockSize
	}
	return attr
}

func mode(kind layout.Kind) uint32 {
	switch kind {
	case layout.Folder:
		return syscall.S_IFDIR | 0o555
	case layout.Symlink:
		return syscall.S_IFLNK | 0o777
	}
	return syscall.S_IFREG | 0o444
}
