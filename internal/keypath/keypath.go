// Package keypath follows the path of a key from a run's folder, as a view in views.yml has it.
package keypath

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/names"
	"runfs/internal/run"
	"runfs/internal/run/detector"
	"runfs/internal/selector"
	"runfs/internal/view"
)

// Follow is the key at a path, with its selectors applied.
func Follow(ctx context.Context, v view.View, path string) (view.View, error) {
	return walker{func(string) bool { return true }}.follow(ctx, v, path)
}

// WithoutSelectors is v, but its views lead to their keys as they are, so that following one reads no data.
func WithoutSelectors(v view.View) view.View {
	v.Follow = walker{func(string) bool { return false }}.follow
	return v
}

// StoredValues is the most values that a REF's entries are made from, found without reading any.
// It is infinite for a view that chooses its trains by yet another key.
func StoredValues(ctx context.Context, v view.View, ref string) (float64, error) {
	readsOthers := false
	v.Follow = walker{func(name string) bool {
		readsOthers = readsOthers || name == "where" || name == "by"
		return false
	}}.follow
	key, err := v.RefKey(ctx, ref)
	if err != nil || readsOthers {
		return math.Inf(1), err
	}
	e, err := key.Entries(ctx)
	if err != nil || e.Values == nil {
		return math.Inf(1), err
	}
	return float64(array.Len(e.Values)), nil
}

// Names is the names in a path.
func Names(path string) []string {
	return slices.DeleteFunc(strings.Split(path, "/"), func(name string) bool { return name == "" || name == "." })
}

type walker struct {
	applies func(selector string) bool
}

func (w walker) follow(ctx context.Context, v view.View, path string) (_ view.View, err error) {
	for rest := Names(path); len(rest) > 0 && err == nil; {
		switch {
		case selector.Is(rest[0]):
			v, rest, err = w.narrowEither(ctx, v, rest)
		case v.Key != nil:
			err = fault.New(fault.ErrInvalid, "%s follows a key, where a view may only have selectors", rest[0])
		case v.Source != nil:
			v, err = v.FindKey(names.Unescape(rest[0]))
			rest = rest[1:]
		default:
			v, rest, err = enter(ctx, v, rest[0], rest[1:])
		}
	}
	if err == nil && v.Key == nil {
		err = fault.New(fault.ErrInvalid, "%s is not the path of a key", path)
	}
	return v, err
}

// narrowEither reads ~ as :, as the tree does, in a selector that fails as it is written.
func (w walker) narrowEither(ctx context.Context, v view.View, rest []string) (view.View, []string, error) {
	narrowed, after, err := w.narrow(ctx, v, rest)
	if other := names.WithColons(rest[0]); other != rest[0] && (errors.Is(err, fault.ErrInvalid) || errors.Is(err, fault.ErrNotFound)) {
		return w.narrow(ctx, v, append([]string{other}, rest[1:]...))
	}
	return narrowed, after, err
}

// narrow applies the selector that rest starts with, and returns what follows it.
func (w walker) narrow(ctx context.Context, v view.View, rest []string) (view.View, []string, error) {
	s, err := selector.Parse(rest[0], selector.PlaceOf(v))
	if err != nil {
		return v, nil, fault.New(fault.ErrInvalid, "%w", err)
	}
	var part uint64
	if rest = rest[1:]; s.Splits() {
		isNumber := false
		if len(rest) > 0 {
			part, isNumber = names.Number(rest[0])
		}
		if !isNumber || part >= 1<<63 {
			return v, nil, fault.New(fault.ErrInvalid, "%s must be followed by the number of a part", s.Text)
		}
		rest = rest[1:]
	}
	if !w.applies(s.Name) {
		return v, rest, nil
	}
	narrowed, err := selector.Apply(ctx, v, s.Text)
	if err != nil || !s.Splits() {
		return narrowed.View, rest, err
	}
	v, err = narrowed.Part(int64(part))
	return v, rest, err
}

// enter goes from a run through one of its folders to a source or a key.
func enter(ctx context.Context, v view.View, folder string, rest []string) (view.View, []string, error) {
	switch {
	case len(rest) == 0:
	case folder == "aliases":
		found, err := v.Alias(ctx, names.Unescape(rest[0]))
		return found, rest[1:], err
	case folder == "auxiliary":
		return enterSource(v, v.Run.Whole.Auxiliary, rest)
	case folder == "detectors":
		all, err := detector.All(v.Run.Whole)
		if err != nil {
			return v, nil, err
		}
		sources := map[string]*run.Source{}
		for _, d := range all {
			sources[d.Source().Name] = d.Source()
		}
		return enterSource(v, sources, rest)
	case folder == "sources":
		return enterSource(v, v.Run.Whole.Sources, rest)
	}
	return v, nil, fault.New(fault.ErrInvalid, "the path of a key starts with sources/, detectors/, auxiliary/ or aliases/ and a name, not with %q", folder)
}

// enterSource goes into the source whose name rest starts with. One name may be the start of
// another, and then a key of the shorter wins, as it does in the tree.
func enterSource(v view.View, sources map[string]*run.Source, rest []string) (view.View, []string, error) {
	var found *run.Source
	name, after := "", rest
	for i := 0; i < len(rest) && !selector.Is(rest[i]); i++ {
		if found != nil && len(after) == len(rest)-i {
			if key, _ := found.FullKey(names.Unescape(rest[i])); key != "" {
				break
			}
		}
		name = names.Unescape(strings.Join(rest[:i+1], "/"))
		if source := sources[view.SourceName(sources, name)]; source != nil {
			found, after = cmp.Or(v.Run.Whole.Current(source), source), rest[i+1:]
		}
	}
	if found == nil {
		return v, nil, fault.New(fault.ErrInvalid, "%w for %s", view.ErrNoSource, name)
	}
	return v.InSource(found), after, nil
}
