package layout

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"runfs/cache"
	"runfs/internal/inputs"
	"runfs/internal/parallel"
	"runfs/internal/work"
	"runfs/layout/internal/catalog"
	"runfs/layout/internal/tree"
)

const nodeWeight = 768

// Resolve returns what is at a clean relative path now ("" is the root), and follows no symlink.
// Results are cached, so keep paths, not nodes, except for open files. A file's size is
// worked out here, which for CSV, statistics and text takes a pass over the data.
// A pass stops soon after nobody waits for it.
func (t *Tree) Resolve(ctx context.Context, path string) (node *Node, err error) {
	defer parallel.Recover(&err)
	if t.isErrorLog(path) {
		return t.resolveErrorLog(ctx, path)
	}
	if first, rest, _ := strings.Cut(path, "/"); first == catalog.OwnFolder {
		return t.resolveOwn(path, rest)
	}
	split, err := t.split(path)
	if err != nil {
		return nil, err
	}
	node, snapshot, err := t.resolve(ctx, split.plain)
	if errors.Is(err, ErrChanged) && snapshot != nil {
		snapshot.Outdate()
		node, _, err = t.resolve(ctx, split.plain)
	}
	if err != nil {
		return nil, classify(err)
	}
	return t.present(ctx, node, path, split)
}

// nextName returns the name that follows the first done bytes of a path, and where it ends.
func nextName(path string, done int) (name string, end int) {
	if done > 0 {
		done++
	}
	name, _, _ = strings.Cut(path[done:], "/")
	return name, done + len(name)
}

// descend walks the folders of places, and returns the last place on a path and where its
// own path ends. If the path goes on, it also returns the snapshot in which it does.
func (t *Tree) descend(path string, passing func(catalog.Place) error) (catalog.Place, int, *catalog.Snapshot, error) {
	place, done := t.root, 0
	for done < len(path) {
		if passing != nil {
			if err := passing(place); err != nil {
				return place, done, nil, err
			}
		}
		snapshot, err := t.catalog.Enter(path[:done], place)
		if err != nil {
			return place, done, nil, err
		}
		name, end := nextName(path, done)
		child, ok := snapshot.Child(name)
		if !ok {
			return place, done, snapshot, nil
		}
		place, done = child, end
	}
	return place, done, nil, nil
}

func (t *Tree) resolve(ctx context.Context, path string) (*Node, *catalog.Snapshot, error) {
	place, done, snapshot, err := t.descend(path, nil)
	if err == nil && snapshot == nil && place.IsJoin() {
		_, err = t.catalog.Enter(path, place)
	}
	if err != nil {
		return nil, nil, err
	}
	if snapshot == nil {
		return &Node{tree: t, plain: path, place: &place}, nil, nil
	}
	found, err := t.walk(t.context(ctx), snapshot, path, done)
	if err != nil {
		return nil, snapshot, err
	}
	return &Node{tree: t, plain: path, resolved: found, snapshot: snapshot}, snapshot, nil
}

// resolved is a node of a snapshot, with what it takes from the folders above it.
type resolved struct {
	inner   *tree.Node
	modTime time.Time
	inputs  inputs.Uses
	version work.ID // of the snapshot and the inputs
}

// nodeKey has the snapshot itself, since nodes hold on to its files.
type nodeKey struct {
	snapshot *catalog.Snapshot
	version  work.ID
	path     string
}

// child is the outcome of one lookup, and the inputs that were looked for.
type child struct {
	node *tree.Node
	used inputs.Uses
	err  error
}

// walk resolves what follows the first done bytes of a path. It returns the inputs even if it fails.
// Every folder on the way is asked for, which keeps what a node holds on to in the cache.
func (t *Tree) walk(ctx context.Context, snapshot *catalog.Snapshot, path string, done int) (resolved, error) {
	at := resolved{inner: snapshot.Root, modTime: snapshot.Root.ModTime, version: snapshot.ID}
	for done < len(path) {
		if at.inner.Kind != Folder {
			return at, ErrNotFolder
		}
		name, end := nextName(path, done)
		found := t.child(ctx, nodeKey{snapshot, at.version, path[:end]}, at.inner, name)
		if len(found.used) > 0 {
			at.inputs, at.version = slices.Concat(at.inputs, found.used), found.used.Mix(at.version)
			at.modTime = found.used.Latest(at.modTime)
		}
		if found.err != nil {
			return at, found.err
		}
		if at.inner, done = found.node, end; !at.inner.ModTime.IsZero() {
			at.modTime = at.inner.ModTime
		}
	}
	return at, nil
}

// child looks a name up, and again once an input that it is made from has changed.
func (t *Tree) child(ctx context.Context, key nodeKey, parent *tree.Node, name string) child {
	look := func() (child, int64, error) {
		recording := inputs.Record(ctx)
		node, err := parent.Child(recording, name)
		found := child{node, inputs.Used(recording), err}
		switch {
		case work.Stopped(err):
			return found, 0, err
		case err != nil || node.Weight == cache.Unkept:
			return found, cache.Unkept, nil
		}
		return found, node.Weight + nodeWeight + int64(len(key.path)+256*len(found.used)), nil
	}
	found, err := work.Load(ctx, t.cache, key, look)
	if err == nil && found.used.Changed() {
		var cost int64
		if found, cost, err = look(); err == nil && cost != cache.Unkept {
			cache.Put(t.cache, cache.Metadata, key, found, cost)
		}
	}
	found.err = cmp.Or(err, found.err)
	return found
}
