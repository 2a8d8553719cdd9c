package tree

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"runfs/internal/aliases"
	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/names"
	"runfs/internal/selector"
	"runfs/internal/view"
)

// keyFolders is the folders of a run in which the path of a view may start.
var keyFolders = []string{"sources", "detectors", "pulses", "auxiliary", "aliases"}

// FollowView is the key at the path of a view in views.yml, with its selectors applied.
func FollowView(ctx context.Context, v view.View, path string) (view.View, error) {
	return viewPath{func(string) bool { return true }}.follow(ctx, v, path)
}

// withoutSelectors is v, but its views lead to their keys as they are, so that following one reads no data.
func withoutSelectors(v view.View) view.View {
	v.Follow = viewPath{func(string) bool { return false }}.follow
	return v
}

// storedValues is the most values that a REF's entries are made from, found without reading any.
// It is infinite for a view that reads yet another key.
func storedValues(ctx context.Context, v view.View, ref string) float64 {
	readsOthers := false
	v.Follow = viewPath{func(name string) bool {
		readsOthers = readsOthers || slices.Contains([]string{"where", "by", "weights", "plus", "minus", "times", "over"}, name)
		return false
	}}.follow
	key, err := v.RefKey(ctx, ref)
	if err != nil || readsOthers {
		return math.Inf(1)
	}
	e, err := key.Entries(ctx)
	if err != nil || e.Values == nil {
		return math.Inf(1)
	}
	return float64(array.Len(e.Values))
}

func namesIn(path string) []string {
	return slices.DeleteFunc(strings.Split(path, "/"), func(name string) bool { return name == "" || name == "." })
}

func nodeOf(v view.View) *Node {
	switch {
	case v.Key != nil || v.Dataset != nil:
		return valueNode(v)
	case v.Source != nil:
		return sourceNode(v)
	}
	return Run(v)
}

// viewPath looks a path up in the tree's own folders. Of the selectors that it does not apply, it checks the form.
type viewPath struct {
	applies func(selector string) bool
}

func (p viewPath) follow(ctx context.Context, v view.View, path string) (_ view.View, err error) {
	for rest := namesIn(path); len(rest) > 0 && err == nil; {
		switch name := rest[0]; {
		case selector.Is(name):
			v, rest, err = p.narrow(ctx, v, name, rest[1:])
		case v.Key != nil:
			err = fault.New(fault.ErrInvalid, "%s follows a key, where a view may only have selectors", name)
		case v.Source != nil:
			v, err = v.FindKey(names.Unescape(name))
			rest = rest[1:]
		case len(rest) == 1 || !slices.Contains(keyFolders, name):
			err = fault.New(fault.ErrInvalid, "the path of a key starts with one of %s/ and a name, not with %q", strings.Join(keyFolders, "/, "), name)
		case name == "aliases":
			v, err = v.Alias(ctx, names.Unescape(rest[1]))
			rest = rest[2:]
		default:
			v, rest, err = enterSource(ctx, v, name, rest[1:])
		}
	}
	if err == nil && v.Key == nil && v.Dataset == nil {
		err = fault.New(fault.ErrInvalid, "%s is not the path of a key", path)
	}
	return v, err
}

// narrow takes a selector, and from rest the number of a part if it needs one.
func (p viewPath) narrow(ctx context.Context, v view.View, name string, rest []string) (view.View, []string, error) {
	s, err := selector.Parse(name, selector.PlaceOf(v))
	if err != nil {
		s, err = selector.Parse(names.WithColons(name), selector.PlaceOf(v))
	}
	if err != nil {
		return v, nil, fault.New(fault.ErrInvalid, "%w", err)
	}
	steps := []string{name}
	if s.Splits() {
		if _, ok := partNumber(strings.Join(rest[:min(1, len(rest))], "")); !ok {
			return v, nil, fault.New(fault.ErrInvalid, "%s must be followed by the number of a part", s.Text)
		}
		steps, rest = append(steps, rest[0]), rest[1:]
	}
	if !p.applies(s.Name) {
		return v, rest, nil
	}
	at := nodeOf(v)
	for _, step := range steps {
		if at, err = at.Child(ctx, step); err != nil {
			return v, nil, err
		}
	}
	return *at.View, rest, nil
}

// enterSource goes down one of a run's folders as far as its names lead to a source or a key.
func enterSource(ctx context.Context, v view.View, folder string, path []string) (view.View, []string, error) {
	top, err := Run(v).Child(ctx, folder)
	if errors.Is(err, fault.ErrNotFound) {
		err = fault.New(fault.ErrInvalid, "%w in %s/", view.ErrNoSource, folder)
	}
	if err != nil {
		return v, nil, err
	}
	at, rest := top, path
	for len(rest) > 0 && at.Role != RoleKey && !selector.Is(rest[0]) {
		child, err := at.Child(ctx, names.Encode(names.Unescape(rest[0])))
		if errors.Is(err, fault.ErrNotFound) {
			break
		}
		if err != nil {
			return v, nil, err
		}
		at, rest = child, rest[1:]
		if at.Kind == names.Symlink { // a legacy name, which leads back to the top
			at, rest = top, append(slices.DeleteFunc(namesIn(at.Target), func(name string) bool { return name == ".." }), rest...)
		}
	}
	if at.View == nil {
		return v, nil, fault.New(fault.ErrInvalid, "%w for %s", view.ErrNoSource, strings.Join(path, "/"))
	}
	return *at.View, rest, nil
}

// namingProblems names the aliases of keys that their source lacks, and the views that are broken.
// One file serves many runs, so a source that this run lacks is no problem.
func namingProblems(ctx context.Context, v view.View) []string {
	v.UseAliases(ctx)
	v = v.WithoutTrains()
	// Without trains, no position is in range.
	v.Follow = viewPath{func(name string) bool { return name != "index" && name != "parts" && name != "trains_per_part" }}.follow
	var lines []string
	seen := map[string]bool{}
	for _, alias := range v.Aliases {
		if err := lackedKey(v, alias); err != nil && !seen[alias.Name] {
			lines = append(lines, fmt.Sprintf("the alias %s: %v", alias.Name, err))
		}
		seen[alias.Name] = true
	}
	views := v.Views(ctx)
	lines = append(lines, views.Problems...)
	for _, named := range views.List {
		if !seen[named.Name] && named.Path != "" && ctx.Err() == nil && v.Run.Whole.Unopened() == nil {
			if _, err := v.Expand(ctx, named); err != nil && !errors.Is(err, view.ErrNoSource) {
				lines = append(lines, fmt.Sprintf("%s: line %d: the view %s: %v", named.File, named.Line, named.Name, err))
			}
		}
		seen[named.Name] = true
	}
	if views.Err != nil {
		lines = append(lines, "the views cannot be read: "+views.Err.Error())
	}
	return lines
}

// lackedKey opens no dataset. What keeps a source's keys from being listed is reported with the source.
func lackedKey(v view.View, alias aliases.Alias) error {
	if alias.Key == "" || v.Run.Whole.Sources[alias.Source] == nil {
		return nil
	}
	source, _ := v.Run.Whole.FindSource(alias.Source)
	if full, err := source.FullKey(alias.Key); full != "" || err != nil {
		return nil
	}
	_, err := v.SourceAndKey(alias.Source, alias.Key)
	return err
}
