package layout

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"runfs/internal/fault"
	"runfs/internal/names"
	"runfs/internal/selector"
)

const (
	maxSymlinks = 40
	// mostSuggested is the longest listing that is searched for the nearest name.
	mostSuggested = 200_000
)

// Follow is Resolve for a path that a person typed. It follows symlinks, ".." and ".", and
// an ErrNotFound suggests the nearest name.
func (t *Tree) Follow(typed string) (*Node, error) {
	return t.FollowContext(context.Background(), typed)
}

// FollowContext is Follow, but gives up when ctx ends.
func (t *Tree) FollowContext(ctx context.Context, typed string) (*Node, error) {
	at, links := "", 0
	for todo := strings.Split(typed, "/"); len(todo) > 0; {
		name := todo[0]
		todo = todo[1:]
		next := strings.TrimPrefix(path.Join("/", at, name), "/")
		node, err := t.Resolve(ctx, next)
		switch {
		case isPlainAbsence(err):
			return nil, fault.New(ErrNotFound, "%s: %w%s%s", names.Printable(next), err, t.suggest(ctx, at, name), t.lossHint(next))
		case err != nil && selector.Is(name) && strings.HasPrefix(err.Error(), name+": "):
			return nil, fmt.Errorf("%s%w", names.Printable(strings.TrimSuffix(next, name)), err)
		case err != nil:
			return nil, fmt.Errorf("%s: %w", names.Printable(next), err)
		case node.Kind() != Symlink:
			at = next
		case links == maxSymlinks:
			return nil, fmt.Errorf("%s: %w", names.Printable(next), ErrLoop)
		default:
			todo, links = append(strings.Split(node.Target(), "/"), todo...), links+1
		}
	}
	return t.Resolve(ctx, at)
}

// isPlainAbsence is true of a name that is not there, with nothing more to say about it.
func isPlainAbsence(err error) bool {
	return errors.Is(err, ErrNotFound) && errors.Unwrap(err) == nil
}

func (t *Tree) suggest(ctx context.Context, folder, name string) string {
	if _, err := selector.Named(name); err == nil && !selector.Is(name) && strings.Contains(name, "=") {
		return "; a selector starts with @"
	}
	node, err := t.Resolve(ctx, folder)
	if err != nil {
		return ""
	}
	listing, err := node.List(ctx)
	if err != nil || listing.Len() > mostSuggested {
		return ""
	}
	candidates := make([]string, listing.Len())
	for i := range candidates {
		candidates[i] = listing.At(int64(i)).Name
	}
	return names.Suggest(name, candidates)
}
