package fs

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/hanwen/go-fuse/v2/fuse"

	"runfs/layout"
)

// openFolder is one snapshot of a listing, so that offsets into it keep their meaning.
type openFolder struct {
	node  *node
	guest *layout.User

	mu      sync.Mutex // not held during work, which the retry of an interrupted request may overlap
	listing layout.Listing
	started bool
}

// The offsets 0 and 1 are "." and "..".
const dotEntries = 2

func (f *fileSystem) OpenDir(cancel <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	n := f.nodes.get(in.NodeId)
	// Listing now lets opendir fail: many programs take a failed readdir for the end.
	listing, guest, err := ask(f, newRequest(cancel, &in.InHeader).showing(layout.ShownContent), n.path, func(ctx context.Context) (layout.Listing, error) { return f.list(ctx, n) })
	if err != nil {
		return f.fail(in.Uid, n.path, err)
	}
	out.Fh = f.folders.add(&openFolder{node: n, guest: guest, listing: listing})
	return fuse.OK
}

func (f *fileSystem) list(ctx context.Context, n *node) (layout.Listing, error) {
	it, err := f.current(ctx, n)
	if err != nil {
		return nil, err
	}
	return it.List(ctx)
}

func (f *fileSystem) ReadDir(cancel <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	folder := f.folders.get(in.Fh)
	folder.mu.Lock()
	listing, rewound := folder.listing, folder.started && in.Offset == 0
	folder.mu.Unlock()
	if rewound || folder.guest != nil {
		renewed, err := await(f, newRequest(cancel, &in.InHeader), func(ctx context.Context) (_ layout.Listing, err error) {
			if rewound {
				listing, err = f.list(ctx, folder.node)
			}
			if refusal := f.permit(ctx, folder.node.path, folder.guest, layout.ShownContent); refusal != nil {
				return nil, refusal
			}
			return listing, err
		})
		if err != nil {
			return f.fail(in.Uid, folder.node.path, err)
		}
		listing = renewed
	}
	folder.mu.Lock()
	folder.listing, folder.started = listing, true
	folder.mu.Unlock()
	f.fill(out, folder.node.path, listing, in)
	return fuse.OK
}

func (f *fileSystem) fill(out *fuse.DirEntryList, path string, listing layout.Listing, in *fuse.ReadIn) {
	hash := hashPath(path)
	for offset, end := in.Offset, uint64(listing.Len())+dotEntries; offset < end; offset++ {
		entry := fuse.DirEntry{Off: offset + 1, Mode: mode(layout.Folder)}
		switch offset {
		case 0:
			entry.Name, entry.Ino = ".", hash.inode()
		case 1:
			parent, _ := splitPath(path)
			entry.Name, entry.Ino = "..", hashPath(parent).inode()
		default:
			child := listing.At(int64(offset - dotEntries))
			if !validName(child.Name) {
				// The kernel would fail the whole listing.
				f.tree.ReportFor(in.Uid, path, fmt.Errorf("left out %.40q, which cannot be a file's name", child.Name))
				continue
			}
			entry.Name, entry.Ino, entry.Mode = child.Name, hash.child(child.Name).inode(), mode(child.Kind)
		}
		if !out.AddDirEntry(entry) {
			return
		}
	}
}

func validName(name string) bool {
	return name != "" && name != "." && name != ".." && len(name) <= maxNameLength &&
		strings.IndexByte(name, '/') < 0 && strings.IndexByte(name, 0) < 0
}

func (f *fileSystem) ReleaseDir(in *fuse.ReleaseIn) { f.folders.remove(in.Fh) }
