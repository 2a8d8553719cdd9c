package layout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"runfs/internal/fault"
	"runfs/internal/parallel"
	"runfs/internal/store/access"
	"runfs/internal/usage"
	"runfs/internal/work"
	"runfs/layout/internal/catalog"
)

// User is someone who reads a shared tree.
type User struct {
	UID    uint32
	Groups []uint32 // the primary one too
}

// Shown is what a user is to see of a path.
type Shown int

// What can be shown.
const (
	ShownName    Shown = iota // whether it is there, its kind, size and target
	ShownContent              // a folder's listing, or a file's bytes
	ShownXattrs
)

// Permit returns ErrDenied unless the user could read what lies behind path. Call it after
// Resolve, whether that failed or not, and before showing its result.
func (t *Tree) Permit(ctx context.Context, given string, user User, shown Shown) (err error) {
	defer parallel.Recover(&err)
	if first, _, _ := strings.Cut(given, "/"); first == catalog.OwnFolder {
		return fault.New(ErrDenied, "%s is for the owner of the mount", catalog.OwnFolder)
	}
	if t.embedded || t.isErrorLog(given) {
		return nil
	}
	who := access.User(user)
	split, _ := t.split(given) // a wrong @format tells nothing, and the folder that it stands in is judged
	path := split.plain
	place, done, snapshot, failure := t.descend(path, func(place catalog.Place) error { return place.PermitPassage(who) })
	if errors.Is(failure, ErrDenied) {
		return failure
	}
	if err := place.Permit(who); err != nil {
		return err
	}
	if failure == nil && snapshot == nil {
		snapshot, failure = t.catalog.Enter(path, place)
	}
	if failure != nil {
		// The caller may hold a node from before the failure.
		return fault.New(ErrDenied, "nothing shows that user %d may read this: %w", user.UID, failure)
	}
	if err := snapshot.Permit(who); err != nil {
		return err
	}
	// A failure counts too: its errno tells something of the inputs that led to it.
	found, failure := t.walk(t.context(ctx), snapshot, path, done)
	if work.Stopped(failure) {
		return failure
	}
	if err := snapshot.PermitInputs(who, found.inputs); err != nil {
		return err
	}
	return t.permitLinks(ctx, who, sight{snapshot, found.inputs.Mix(work.ID{}), given, shown, fmt.Sprint(failure)})
}

// Permit returns ErrDenied unless the user could read the files that this very node is made
// of. It adds to Tree.Permit, which judges what is at a path now, and that may be newer.
func (n *Node) Permit(ctx context.Context, user User) (err error) {
	defer parallel.Recover(&err)
	if n.onlyFor != nil && *n.onlyFor != usage.UID(user.UID) {
		return fault.New(ErrDenied, "%s was made for another user", n.path)
	}
	if n.snapshot == nil || n.tree.embedded {
		return nil
	}
	who := access.User(user)
	if err := cmp.Or(n.snapshot.Permit(who), n.snapshot.PermitInputs(who, n.inputs)); err != nil {
		return err
	}
	return n.tree.permitLinks(ctx, who, sight{n.snapshot, n.inputs.Mix(work.ID{}), n.path, ShownContent, fmt.Sprint(nil)})
}
