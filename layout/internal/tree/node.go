// Package tree says which names a run or a plain file has, and what each file holds.
// Its nodes are immutable, over one snapshot of the data.
package tree

import (
	"context"
	"errors"
	"strings"
	"time"

	"runfs/cache"
	"runfs/hdf"
	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/names"
	"runfs/internal/selector"
	"runfs/internal/view"
)

// Role is what a folder stands for.
type Role int

// The roles.
const (
	RoleOther Role = iota
	RoleRun
	RoleSource
	RoleKey
	RoleGroup
	RoleDataset
)

// Node is a folder, a file or a symlink.
type Node struct {
	Kind      names.Kind
	Role      Role
	HoldsRuns bool      // it is a folder on disk that is no run
	ModTime   time.Time // that of its folder, if zero
	// Weight is the memory that it holds beyond the usual, or cache.Unkept.
	Weight int64
	Xattrs func(ctx context.Context) ([]Xattr, error) // may be nil

	// Lookup is the only place to read an input file: the child is then known to be made from it.
	Lookup func(ctx context.Context, name string) (*Node, error)
	List   func(ctx context.Context) (names.Listing, error)
	// Known is names that open, listed or not, without selectors. It may be nil.
	Known func(ctx context.Context) names.Entries
	// ListIn may be nil. See Chosen.
	ListIn func(ctx context.Context, form *format.Format) (names.Chosen, error)

	Content format.Content
	Target  string
	View    *view.View  // of a run, a source, a key or a dataset
	Object  *hdf.Object // of a whole group or dataset
}

// Child is Lookup, for a name as any listing shows it, or with ~ for :. The very name comes first.
func (n *Node) Child(ctx context.Context, name string) (*Node, error) {
	if name == HelpName {
		return n.help(ctx)
	}
	child, absence := n.Lookup(ctx, name)
	switch {
	case !errors.Is(absence, fault.ErrNotFound) && !errors.Is(absence, fault.ErrInvalid) || !names.MayStandForAnother(name):
		return child, absence
	case selector.Is(name) && names.WithColons(name) != name:
		return n.Lookup(ctx, names.WithColons(name))
	case selector.Is(name) || errors.Is(absence, fault.ErrInvalid):
		return nil, absence
	}
	if child, err := n.Lookup(ctx, names.Likely(name)); !errors.Is(err, fault.ErrNotFound) {
		return child, err
	}
	listing, err := n.List(ctx)
	if err != nil {
		return nil, err
	}
	entries, _ := listing.(names.Entries) // the names that runfs generates are short and portable
	if original, ok := names.Original(entries, name); ok {
		return n.Lookup(ctx, original)
	}
	return nil, absence
}

// Xattr is an extended attribute.
type Xattr struct{ Name, Value string }

// Absent is the error for a name that a folder does not have.
func Absent(name string) error {
	if selector.Is(name) {
		_, err := selector.Parse(name, 0)
		return err
	}
	return fault.ErrNotFound
}

// FileOf is the file that holds content.
func FileOf(content format.Content) *Node {
	return &Node{Kind: names.File, Content: content, Weight: format.WeightOf(content)}
}

// Listed is the List of a folder whose listing is at hand.
func Listed(listing names.Listing) func(context.Context) (names.Listing, error) {
	return func(context.Context) (names.Listing, error) { return listing, nil }
}

func fixedXattrs(xattrs ...Xattr) func(context.Context) ([]Xattr, error) {
	return func(context.Context) ([]Xattr, error) { return xattrs, nil }
}

func unkept(node *Node) *Node {
	node.Weight = cache.Unkept
	return node
}

// linkUp is a symlink to a path under the folder that is some levels above its own.
func linkUp(levels int, path string) *Node {
	steps := strings.Split(path, "/")
	for i, step := range steps {
		steps[i] = names.Shorten(step)
	}
	target := strings.TrimSuffix(strings.Repeat("../", levels)+strings.Join(steps, "/"), "/")
	if target == "" {
		target = "."
	}
	return &Node{Kind: names.Symlink, Target: target}
}

// refusedFolder can be stat'ed, but not entered.
func refusedFolder(cause error) *Node {
	return &Node{
		Lookup: func(context.Context, string) (*Node, error) { return nil, cause },
		List:   func(context.Context) (names.Listing, error) { return nil, cause },
	}
}
