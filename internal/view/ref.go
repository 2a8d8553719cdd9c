package view

import (
	"context"
	"errors"
	"slices"
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/run"
)

// Errors of kind fault.ErrInvalid match these, if a name stands for what the run lacks.
var (
	ErrNoSource = errors.New("this run has no source")
	ErrNoKey    = errors.New("has no key")
	ErrNoName   = errors.New("there is no alias, view or SOURCE+KEY")
)

// Lacks reports whether err says that the run lacks what a REF names.
func Lacks(err error) bool {
	return errors.Is(err, ErrNoSource) || errors.Is(err, ErrNoKey) || errors.Is(err, ErrNoName)
}

// Ref is the entries of a REF in the trains in view, whole: after a lost file it fails without
// @partial. There is at most one scalar a train, which Rows.Bounds finds, and text is padded.
// Like all that reads aliases, it must be called while a name is looked up.
func (v View) Ref(ctx context.Context, ref string) (labelled.Entries, error) {
	key, err := v.ForOthers().RefKey(ctx, ref)
	if err != nil {
		return labelled.Entries{}, err
	}
	return key.Scalars(ctx, ref)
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

// Scalars is Entries for a key that must have at most one scalar a train. ref names it in errors.
func (v View) Scalars(ctx context.Context, ref string) (labelled.Entries, error) {
	e, err := v.Entries(ctx)
	switch {
	case err != nil:
		return e, err
	case e.Values == nil:
		return e, fault.New(fault.ErrInvalid, "%s changes shape or type between trains", ref)
	case len(e.EntryShape()) > 0:
		return e, fault.New(fault.ErrInvalid, "%s has entries of shape %v, not scalars; a view in views.yml can reduce them, as with @sum", ref, e.EntryShape())
	case !e.Rows.AtMostOne():
		return e, fault.New(fault.ErrInvalid, "%s has several entries in a train; a view in views.yml can leave one, as with @entries=0 or @sum=train", ref)
	case !e.HasArray() || e.Values.DType().Kind == array.Void:
		return e, fault.New(fault.ErrInvalid, "%s holds neither numbers nor text", ref)
	case e.Refusal != nil:
		return e, e.Refusal
	}
	return e.Padded(ctx)
}

// RefKey is the key that a REF names in a run's view: an alias, a view, or SOURCE+KEY.
func (v View) RefKey(ctx context.Context, ref string) (View, error) {
	found, err := v.Named(ctx, ref)
	if err == nil && found.Key == nil {
		err = fault.New(fault.ErrInvalid, "%s is the source %s, not one of its keys", ref, found.Source.Name)
	}
	return found, err
}

// Named is RefKey, but also takes the alias of a source.
func (v View) Named(ctx context.Context, ref string) (View, error) {
	full := names.Unescape(strings.ReplaceAll(ref, "+", "/"))
	cut := strings.LastIndex(full, "/")
	switch sources := v.Run.Whole.Sources; {
	case cut < 0:
		return v.Alias(ctx, full)
	case sources[full[:cut]] == nil && sources[full] != nil:
		return v.SourceAndKey(full, "")
	}
	return v.SourceAndKey(full[:cut], full[cut+1:])
}

// SourceAndKey is a source of a run's view or, unless key is empty, one of its keys.
func (v View) SourceAndKey(sourceName, key string) (View, error) {
	source, err := v.Run.Whole.FindSource(SourceName(v.Run.Whole.Sources, sourceName))
	if err != nil {
		return v, fault.New(fault.ErrInvalid, "%w %q%s%s", ErrNoSource, sourceName, names.Suggest(sourceName, v.Run.Whole.SourceNames()), v.Run.Whole.LossHint())
	}
	if v = v.InSource(source); key == "" {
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
