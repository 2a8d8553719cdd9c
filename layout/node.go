package layout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/names"
	"runfs/internal/parallel"
	"runfs/internal/readahead"
	"runfs/internal/usage"
	"runfs/layout/internal/catalog"
	"runfs/layout/internal/tree"
)

// Kind is what a node is.
type Kind = names.Kind

// The kinds.
const (
	Folder  = names.Folder
	File    = names.File
	Symlink = names.Symlink
)

// Role is what a folder stands for.
type Role = tree.Role

// The roles.
const (
	RoleOther   = tree.RoleOther // a folder of runs, sources/, trains/, stats/, ...
	RoleRun     = tree.RoleRun
	RoleSource  = tree.RoleSource
	RoleKey     = tree.RoleKey
	RoleGroup   = tree.RoleGroup // a plain file's root too
	RoleDataset = tree.RoleDataset
)

// Node is a folder, file or symlink. A file keeps its size and bytes, or fails with ErrChanged.
type Node struct {
	tree  *Tree
	path  string
	plain string         // the path without @format
	form  *format.Format // may be nil

	// The root of a run, a plain file or a folder has only its place, and is entered
	// when it is asked about, so that listing a folder of runs opens none of them.
	place *catalog.Place

	resolved
	snapshot *catalog.Snapshot // nil in .runfs, and for @errors.log
	onlyFor  *usage.UID        // whose @errors.log it is
}

func (n *Node) enter() (*tree.Node, *catalog.Snapshot, error) {
	if n.place == nil {
		return n.inner, n.snapshot, nil
	}
	snapshot, err := n.tree.catalog.Enter(n.plain, *n.place)
	if err != nil {
		return nil, nil, err
	}
	return snapshot.Root, snapshot, nil
}

// finish is deferred by every method that reads data.
func (n *Node) finish(err *error) {
	if errors.Is(*err, ErrChanged) && n.snapshot != nil {
		n.snapshot.Outdate()
	}
	*err = classify(*err)
}

// Path is the node's path in the tree, through no symlink.
func (n *Node) Path() string { return n.path }

// Identity is the same for all the paths that hard and external links give one group or dataset.
func (n *Node) Identity() string {
	if inner, _, err := n.enter(); err == nil && inner.Object != nil {
		return fmt.Sprint(inner.Object.File().Name(), "\x00", inner.Object.Address())
	}
	return n.plain
}

// Kind says whether the node is a folder, a file or a symlink.
func (n *Node) Kind() Kind {
	if n.place != nil {
		return Folder
	}
	return n.inner.Kind
}

// Role is RoleOther for what cannot be opened.
func (n *Node) Role() Role {
	inner, _, err := n.enter()
	if err != nil {
		return RoleOther
	}
	return inner.Role
}

// Size is the bytes of a file or of a symlink's target.
func (n *Node) Size() int64 {
	if n.Kind() == File {
		return n.inner.Content.Size()
	}
	return int64(len(n.Target()))
}

// ModTime comes from the underlying files.
func (n *Node) ModTime() time.Time {
	if n.place != nil {
		return n.place.ModTime()
	}
	return n.modTime
}

// Target is where a symlink leads. It is relative, and stays inside the tree.
func (n *Node) Target() string {
	if n.Kind() != Symlink {
		return ""
	}
	return n.inner.Target
}

// Version differs between two nodes at one path if their bytes may differ.
func (n *Node) Version() uint64 {
	if _, snapshot, _ := n.enter(); n.place != nil && snapshot != nil {
		return snapshot.ID.Short()
	}
	return n.version.Short()
}

// Volatile marks @errors.log and the files in .runfs, which change at any time: cache nothing of them.
func (n *Node) Volatile() bool { return n.Kind() == File && n.snapshot == nil }

func (n *Node) sparse() (format.Sparse, bool) {
	if n.Kind() != File {
		return nil, false
	}
	sparse, ok := n.inner.Content.(format.Sparse)
	return sparse, ok
}

// Allocated estimates the bytes that are not holes. It is less than Size if there may be holes.
func (n *Node) Allocated() int64 {
	if sparse, ok := n.sparse(); ok {
		return sparse.Allocated()
	}
	return n.Size()
}

// Reader reads a file until ctx ends.
func (n *Node) Reader(ctx context.Context) *io.SectionReader {
	return io.NewSectionReader(readahead.Bind(ctx, n), 0, n.Size())
}

// ReadAtContext fills p, or reaches the end of the file with io.EOF, or fails. It never
// fails as an absent file does, which Zarr would take for a chunk of zeros.
func (n *Node) ReadAtContext(ctx context.Context, p []byte, off int64) (read int, err error) {
	defer n.finish(&err)
	defer parallel.Recover(&err)
	if n.Kind() != File || off < 0 {
		return 0, fault.New(ErrInvalid, "%s: not a range of a file", n.path)
	}
	inFile := p[:min(int64(len(p)), max(0, n.Size()-off))]
	if len(inFile) > 0 {
		if err := n.inner.Content.Fill(n.tree.context(ctx), inFile, off); err != nil {
			return 0, fault.NeverAbsent(err)
		}
	}
	if len(inFile) < len(p) {
		return len(inFile), io.EOF
	}
	return len(p), nil
}

// Next returns the first offset from off on that is in a hole (or, with hole false, is not), or Size.
func (n *Node) Next(ctx context.Context, off int64, hole bool) (next int64, err error) {
	defer n.finish(&err)
	defer parallel.Recover(&err)
	if sparse, ok := n.sparse(); ok && off < n.Size() {
		return sparse.Next(n.tree.context(ctx), off, hole)
	}
	if hole {
		return n.Size(), nil
	}
	return min(off, n.Size()), nil
}

// Entry is a name in a folder: its Name, and its Kind.
type Entry = names.Entry

// Listing makes its entries on demand, as there may be billions: At(i) for each i below Len().
type Listing = names.Listing

// shortened is a listing whose names all fit in a folder.
type shortened struct{ Listing }

func (s shortened) At(i int64) Entry {
	entry := s.Listing.At(i)
	entry.Name = names.Shorten(entry.Name)
	return entry
}

// List resolves no child, and neither should its caller unless asked to.
func (n *Node) List(ctx context.Context) (entries Listing, err error) {
	defer n.finish(&err)
	defer parallel.Recover(&err)
	if n.Kind() != Folder {
		return nil, ErrNotFolder
	}
	chosen, err := n.choose(ctx)
	if err != nil {
		return nil, err
	}
	if own, ok := chosen.Listing.(names.Entries); ok && n.tree.portable {
		chosen.Listing = names.Portable(own)
	}
	chosen.Listing = shortened{chosen.Listing}
	return chosen, nil
}
