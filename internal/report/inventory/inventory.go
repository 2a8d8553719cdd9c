// Package inventory describes the keys of a run and the datasets of a file, without reading their values.
package inventory

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"runfs/hdf"
	"runfs/internal/array"
	"runfs/internal/convention"
	"runfs/internal/h5"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/parallel"
	"runfs/internal/run"
	"runfs/internal/view"
	"runfs/internal/work"
)

// Item is a key or a dataset. Its DType is empty if it is damaged.
type Item struct {
	Path         string // from the run's or the file's folder
	DType, Units string
	Shape        []int64 // nil if it is unknown
	Err          error   // why it cannot be described
}

// Key is a key of a run.
type Key struct {
	Source *run.Source
	Name   string
	Path   string
}

// Collect joins what each gives for the keys of sources, by source and then by key, without timestamps
// and legacy names. It goes on past a source whose keys cannot be listed, and returns why.
func Collect[T any](ctx context.Context, r *run.Run, folder string, sources map[string]*run.Source, each func(Key) ([]T, error)) (all []T, unlisted []error, err error) {
	sorted := slices.Sorted(maps.Keys(sources))
	lists, failures := make([][]T, len(sorted)), make([]error, len(sorted))
	var done atomic.Int64
	// One source at a time on each core, so that its headers are still cached from its listing.
	err = parallel.Compute(ctx, len(sorted), func(i int) error {
		source := sources[sorted[i]]
		if r.Current(source) != nil {
			return nil
		}
		keys, err := source.Keys()
		if err != nil {
			failures[i] = fmt.Errorf("the keys of %s: %w", source.Name, err)
			return nil
		}
		path, parts := folder+"/"+names.EncodePath(source.Name)+"/", make([][]T, len(keys))
		err = parallel.Compute(ctx, len(keys), func(k int) (err error) {
			if !strings.HasSuffix(keys[k], ".timestamp") {
				parts[k], err = each(Key{source, keys[k], path + names.Encode(keys[k])})
			}
			return err
		})
		lists[i] = slices.Concat(parts...)
		work.Progress(ctx, done.Add(1), int64(len(sorted)))
		return err
	})
	return slices.Concat(lists...), slices.DeleteFunc(failures, func(err error) bool { return err == nil }), err
}

// In is the key's view in a run's.
func (k Key) In(v view.View) (view.View, error) { return v.InSource(k.Source).InKey(k.Name) }

// Form describes a key with no entries, which takes no index.
func (k Key) Form(ctx context.Context, v view.View) Item {
	key, err := k.In(v)
	var e labelled.Entries
	if err == nil {
		e, err = key.Empty(ctx)
	}
	if err != nil {
		return Item{Path: k.Path, Err: err}
	}
	return describe(k.Path, e)
}

// whole describes a key with all its entries or, if they cannot be had as one array, without a Shape.
func (k Key) whole(ctx context.Context, v view.View) Item {
	if key, err := k.In(v); err == nil {
		if e, err := key.Entries(ctx); err == nil && e.Values != nil && e.Refusal == nil {
			return describe(k.Path, e)
		}
	}
	item := k.Form(ctx, v)
	item.Shape = nil
	return item
}

func describe(path string, e labelled.Entries) Item {
	label, err := e.Describe()
	item := Item{Path: path, Units: label.Units, Err: err}
	if e.Values != nil {
		item.DType, item.Shape = e.Values.DType().Name(), append([]int64{}, e.Values.Shape()...)
		if e.IsVariable() && e.Element.NarrowestType().Kind == array.Bytes && e.HasArray() {
			item.DType = "str"
		}
	}
	return item
}

// ShapeText is like 512x128, and empty for no axes.
func ShapeText(shape []int64) string {
	extents := make([]string, len(shape))
	for i, extent := range shape {
		extents[i] = strconv.FormatInt(extent, 10)
	}
	return strings.Join(extents, "x")
}

// Words is what a name must have, in any case.
type Words []string

func (words Words) areIn(name string) bool {
	name = strings.ToLower(name)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(name, strings.ToLower(word)) })
}

// InRun describes the keys that have the words in their own name or their source's. A key that has
// lost data, or whose entries differ, has no Shape.
func (words Words) InRun(ctx context.Context, v view.View) (found []Item, unlisted []error, err error) {
	r := v.Run.Whole
	matching := func(k Key) ([]Item, error) {
		if !words.areIn(k.Source.Name + "/" + k.Name) {
			return nil, nil
		}
		return []Item{k.whole(ctx, v)}, nil
	}
	found, unlisted, err = Collect(ctx, r, "sources", r.Sources, matching)
	if err != nil {
		return nil, nil, err
	}
	auxiliary, alsoUnlisted, err := Collect(ctx, r, "auxiliary", r.Auxiliary, matching)
	return append(found, auxiliary...), append(unlisted, alsoUnlisted...), err
}

// InFile describes the datasets that have the words in their paths. It follows no links but hard ones.
func (words Words) InFile(ctx context.Context, file *h5.File) (found []Item, unlisted []error, err error) {
	root, err := file.Root()
	if err != nil {
		return nil, nil, err
	}
	err = h5.Walk(root, func(path string, object *hdf.Object, err error) error {
		if err != nil {
			unlisted = append(unlisted, err)
		} else if object.Kind() == hdf.KindDataset && words.areIn(path) {
			found = append(found, datasetAt(ctx, &convention.Place{File: file, Object: root}, path))
		}
		return ctx.Err()
	})
	return found, unlisted, err
}

func datasetAt(ctx context.Context, root *convention.Place, path string) Item {
	var e labelled.Entries
	place, err := root.Open(path)
	if err == nil {
		e, err = place.Read(ctx)
	}
	if err != nil {
		return Item{Path: names.EncodePath(path), Err: err}
	}
	return describe(names.EncodePath(path), e)
}
