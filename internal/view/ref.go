package view

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"runfs/internal/aliases"
	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/run"
)

// Errors of kind fault.ErrInvalid match these, if a name stands for what the run lacks.
var (
	ErrNoSource  = errors.New("this run has no source")
	ErrNoKey     = errors.New("has no key")
	ErrNoName    = errors.New("there is no alias, view or SOURCE+KEY")
	ErrNoDataset = errors.New("there is no dataset")
)

// ErrIsSource matches the error for a REF that stops short of a key.
var ErrIsSource = errors.New("is the source")

// Lacks reports whether err says that the run lacks what a REF names.
func Lacks(err error) bool {
	return errors.Is(err, ErrNoSource) || errors.Is(err, ErrNoKey) || errors.Is(err, ErrNoName) || errors.Is(err, ErrNoDataset)
}

// Ref is the entries of a REF in the trains in view, whole: after a lost file it fails without
// @partial. There is at most one scalar a train, which Rows.Bounds finds. Text is padded, and marked
// values are gaps. Like all that reads aliases, it must be called while a name is looked up.
func (v View) Ref(ctx context.Context, text string) (labelled.Entries, error) {
	if v.Run == nil {
		return labelled.Entries{}, fault.New(fault.ErrInvalid, "a dataset has no trains")
	}
	r, err := v.FindScalars(ctx, text)
	if err == nil && r.ByEntry {
		err = r.Several()
	}
	if err != nil {
		return labelled.Entries{}, err
	}
	return r.Entries(ctx)
}

// ForOthers is the run's view in which a selector reads another key: the trains in view, in
// SI units if the path has asked for those, and no more.
func (v View) ForOthers() View {
	r := v.Run.ForOthers()
	others := View{ID: r.ID.With("ref"), Run: r, Inputs: v.Inputs, Naming: v.Naming, Settings: defaults}
	others.Steps, others.Absolute = slices.DeleteFunc(slices.Clone(v.Steps), func(s Step) bool { return !s.ToSI }), v.Absolute
	return others
}

// WithoutTrains is a view of the run in which a REF is checked against its key, but reads no values.
func (v View) WithoutTrains() View {
	v.Run = &run.View{Whole: v.Run.Whole, ID: v.Run.Whole.ID.With("no trains"), Partial: true}
	v.Steps, v.Absolute = nil, false
	return v.ForOthers()
}

// RefKey is the key or the dataset that a REF names where a selector stands in v.
func (v View) RefKey(ctx context.Context, ref string) (View, error) {
	found, err := v.Named(ctx, ref)
	if err == nil && found.Key == nil && found.Dataset == nil {
		err = fault.New(fault.ErrInvalid, "%s %w %s, not one of its keys", ref, ErrIsSource, found.Source.Name)
	}
	return found, err
}

// inRef undoes what a selector needs to stand inside another.
var inRef = strings.NewReplacer("@", "/@", "%2C", ",", "%2c", ",", "%25", "%")

// Named is RefKey, but also takes the alias of a source.
func (v View) Named(ctx context.Context, ref string) (found View, err error) {
	end := 0 // of the name, after which come its selectors. The longest wins.
	if strings.HasPrefix(ref, "@") {
		found, err = v.itself(ref)
	} else {
		for end = len(ref); ; end = strings.LastIndex(ref[:end], "@") {
			if found, err = v.withName(ctx, ref[:end]); !Lacks(err) || !strings.Contains(ref[:end], "@") {
				break
			}
		}
	}
	if err != nil || end == len(ref) {
		return found, err
	}
	return v.Follow(ctx, found, inRef.Replace(ref[end:]))
}

func (v View) itself(ref string) (View, error) {
	switch {
	case v.Key != nil:
		v.Run = new(*v.Run) // the selector is about to change it
		return v.Renamed(v.ID)
	case v.Dataset == nil:
		return v, fault.New(fault.ErrInvalid, "a REF that starts with a selector, as %s does, is the key itself, so it belongs in the folder of a key", ref)
	}
	return v, nil
}

// withName is what a REF without selectors names.
func (v View) withName(ctx context.Context, written string) (View, error) {
	name := names.Unescape(strings.ReplaceAll(written, "+", "/"))
	cut := strings.LastIndex(name, "/")
	switch {
	case v.Dataset != nil:
		return v.datasetNamed(ctx, written)
	case cut < 0:
		return v.keyNamed(ctx, name)
	}
	others, sources := v.ForOthers(), v.Run.Whole.Sources
	if sources[name[:cut]] == nil && sources[name] != nil {
		return others.SourceAndKey(name, "")
	}
	found, err := others.SourceAndKey(name[:cut], name[cut+1:])
	if folder, _, _ := strings.Cut(name, "/"); errors.Is(err, ErrNoSource) && (folder == "detectors" || folder == "pulses") {
		return v.Follow(ctx, others, names.EncodePath(name))
	}
	return found, err
}

// keyNamed is what a name without a source stands for: an alias, a view, or a key of the same source.
func (v View) keyNamed(ctx context.Context, name string) (View, error) {
	others := v.ForOthers()
	_, isAlias := v.FindAlias(name)
	_, absence := v.FindView(ctx, name)
	if isAlias || !errors.Is(absence, ErrNoName) {
		return others.Alias(ctx, name)
	}
	v.UseAliases(ctx) // which may come to have the name
	if v.entered != nil && !v.Views(ctx).Rejected.MayHave(aliases.Normal(name)) {
		key, err := others.InSource(v.entered).FindKey(name)
		if !errors.Is(err, ErrNoKey) {
			return key, err
		}
		absence = fmt.Errorf("%w; and %s", absence, err.Error())
	}
	if numbers := v.Run.Whole.NumberSource(); name == "run" && numbers != nil && !v.Views(ctx).Rejected.MayHave(name) {
		return others.InSource(numbers).InKey(run.NumberKey)
	}
	if times := v.Run.Whole.TimeSource(); name == "time" && times != nil && !v.Views(ctx).Rejected.MayHave(name) {
		return others.InSource(times).InKey(run.TimeKey)
	}
	return v, absence
}

func (v View) datasetNamed(ctx context.Context, written string) (View, error) {
	found, err := v.Dataset.Other(ctx, false, []string{names.Unescape(written)})
	if errors.Is(err, fault.ErrNotFound) {
		path := strings.FieldsFunc(written, func(r rune) bool { return r == '+' })
		for i, name := range path {
			path[i] = names.Unescape(name)
		}
		found, err = v.Dataset.Other(ctx, true, path)
	}
	if errors.Is(err, fault.ErrNotFound) {
		err = fault.New(fault.ErrInvalid, "%w %q in this group, nor at that path from the file's root", ErrNoDataset, written)
	}
	return found, err
}

// SourceAndKey is a source of a run's view or, unless key is empty, one of its keys.
func (v View) SourceAndKey(sourceName, key string) (View, error) {
	source, err := v.Run.Whole.FindSource(SourceName(v.Run.Whole.Sources, sourceName))
	if err != nil {
		return v, fault.New(fault.ErrInvalid, "%w %q%s%s", ErrNoSource, sourceName, names.Suggest(sourceName, v.Run.Whole.SourceNames()), v.Run.Whole.LossHint())
	}
	v = v.InSource(source)
	if key == "" {
		return v, nil
	}
	return v.FindKey(key)
}

// SourceName reads ~ as :, if only that makes a name one of the sources'.
func SourceName(sources map[string]*run.Source, typed string) string {
	if name := names.WithColons(typed); sources[typed] == nil && sources[name] != nil {
		return name
	}
	return typed
}

// FindKey is InKey for a name that a person typed.
func (v View) FindKey(name string) (View, error) {
	full, err := v.Source.FullKey(name)
	if err != nil {
		return v, err
	}
	if full == "" {
		keys, _ := v.Source.Keys()
		keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return strings.HasSuffix(key, ".timestamp") })
		return v, fault.New(fault.ErrInvalid, "%s %w %q%s", v.Source.Name, ErrNoKey, name, names.Suggest(name, keys))
	}
	return v.InKey(full)
}
