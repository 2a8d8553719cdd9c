package layout

import (
	"cmp"
	"context"
	"fmt"

	"runfs/cache"
	"runfs/internal/format"
	"runfs/internal/store/access"
	"runfs/internal/work"
	"runfs/layout/internal/catalog"
)

// asideCacheBytes is the cache of the second tree in which a path's links are found.
const asideCacheBytes = 16 << 20

// sight is something that a user is about to be shown.
type sight struct {
	snapshot *catalog.Snapshot
	inputs   work.ID
	path     string
	shown    Shown
	failure  string // of its lookup
}

// permitLinks judges the files that links and virtual datasets lead to. All readers share a snapshot's
// handles, which tell only where anyone has been led. If the user may read all of that, all is well.
// If not, the path is resolved again on new handles, which tell where it leads by itself.
func (t *Tree) permitLinks(ctx context.Context, user access.User, s sight) error {
	refusal := s.snapshot.PermitLinks(user, nil)
	if refusal == nil {
		return nil
	}
	needed, err := work.Do(t.context(ctx), s, work.Job[catalog.Links]{
		Name: "the links behind " + s.path, Memory: asideCacheBytes,
		Run: func(ctx context.Context) (catalog.Links, int64, error) {
			links, err := t.aside().linksBehind(ctx, s)
			return links, int64(len(s.path) + len(s.failure) + 256*len(links)), err
		},
	})
	if err != nil {
		return cmp.Or(ctx.Err(), refusal)
	}
	return s.snapshot.PermitLinks(user, needed)
}

// aside is a tree of the same sources, in which nothing has been read.
func (t *Tree) aside() *Tree {
	own := cache.New(asideCacheBytes)
	return &Tree{
		cache: own, work: work.NewPool(own, t.budget),
		catalog: t.catalog.Aside(own), root: t.root, form: t.form, portable: t.portable,
	}
}

// linksBehind fails unless this tree comes to the same sight, of the same files.
func (t *Tree) linksBehind(ctx context.Context, s sight) (catalog.Links, error) {
	split, _ := t.split(s.path)
	snapshot, done, err := t.snapshotAt(split.plain)
	if err != nil {
		return nil, err
	}
	found, failure := t.walk(t.context(ctx), snapshot, split.plain, done)
	if node, err := t.Resolve(ctx, s.path); err == nil {
		if err := node.look(ctx, s.shown); err != nil {
			return nil, err
		}
	}
	last, _, _ := t.snapshotAt(split.plain)
	if last != snapshot || snapshot.Versions() != s.snapshot.Versions() || found.inputs.Mix(work.ID{}) != s.inputs || fmt.Sprint(failure) != s.failure {
		return nil, ErrChanged
	}
	return snapshot.Links(), ctx.Err()
}

func (t *Tree) snapshotAt(path string) (*catalog.Snapshot, int, error) {
	place, done, snapshot, err := t.descend(path, nil)
	if err == nil && snapshot == nil {
		snapshot, err = t.catalog.Enter(path, place)
	}
	return snapshot, done, err
}

// look follows the links that showing a node would. The lookup of an array has done
// so, but a picture or a text may be made only when its first byte is read.
func (n *Node) look(ctx context.Context, shown Shown) (err error) {
	switch {
	case shown == ShownXattrs:
		_, err = n.XattrsContext(ctx)
	case shown == ShownContent && n.Kind() == Folder:
		_, err = n.List(ctx)
	case shown == ShownContent && n.Kind() == File:
		if _, isArray := n.inner.Content.(format.Bulk); !isArray {
			_, err = n.ReadAtContext(ctx, make([]byte, min(1, n.Size())), 0)
		}
	}
	return err
}
