package tables

import (
	"context"
	"slices"
	"sort"
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/index"
	"runfs/internal/parallel"
	"runfs/internal/view"
)

// EntryGroups is the index groups of a source that each have a table of entries. It is empty
// if one table has all keys, as of a species, where each key has an index of its own.
func EntryGroups(source view.View) ([]string, error) {
	groups, err := source.Source.Groups()
	if err != nil || len(groups) < 2 || source.Run.Whole.Format.HasUnitSI {
		return nil, err
	}
	return groups, nil
}

// Entries is a CSV with a line for each entry, and a column for each key of scalars in one of
// EntryGroups, or in all if that is empty. It also returns the memory that the content holds.
func Entries(ctx context.Context, source view.View, group string) (format.Content, int64, error) {
	if err := source.Run.Incomplete(source.Source.Lost); err != nil {
		return nil, 0, err
	}
	keys, err := scalarKeys(ctx, source, group)
	if err != nil {
		return nil, 0, err
	}
	trains := source.Run.Trains
	starts, err := firstLines(trains, keys)
	if err != nil {
		return nil, 0, err
	}
	trainOf := func(line int64) int { return sort.Search(len(trains), func(i int) bool { return starts[i+1] > line }) }
	ids := array.Compute(array.Uint64, starts[len(trains)], func(line int64) (uint64, error) { return trains[trainOf(line)], nil })
	columns, weight, counted := make([]format.Column, len(keys)), int64(8*len(starts)), map[*index.Rows]bool{}
	for i, e := range keys {
		columns[i] = format.FullColumn(e.Name, e.Values)
		if e.Rows.Count < array.Len(ids) {
			columns[i].Row = func(line int64) (int64, bool) {
				train := trainOf(line)
				first, count := e.Rows.Bounds(trains[train])
				return first + line - starts[train], count > 0
			}
		}
		weight += 512
		if !counted[e.Rows] {
			weight, counted[e.Rows] = weight+e.Weight(), true
		}
	}
	slices.SortFunc(columns, func(a, b format.Column) int { return strings.Compare(a.Name, b.Name) })
	content, err := format.Measure(ctx, source.ID.With(group), "the entries of "+source.Source.Name, func(ctx context.Context) (format.Content, error) {
		return format.Table(ctx, ids, columns)
	})
	return content, weight, err
}

func scalarKeys(ctx context.Context, source view.View, group string) ([]Scalars, error) {
	names, err := source.Source.Keys()
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return group != "" && source.Source.GroupOf(name) != group || strings.HasSuffix(name, ".timestamp")
	})
	keys := make([][]Scalars, len(names))
	err = parallel.Each(ctx, len(names), func(i int) error {
		key, err := source.InKey(names[i])
		if err != nil {
			return err
		}
		keys[i], err = ScalarsOf(ctx, key, false)
		return err
	})
	return slices.Concat(keys...), err
}

// firstLines is the line at which each train starts, and then the number of lines. In a
// train, a key has no entries, or as many as the others: else no line would be one particle.
func firstLines(trains []uint64, keys []Scalars) ([]int64, error) {
	seen := map[*index.Rows]bool{}
	keys = slices.DeleteFunc(slices.Clone(keys), func(e Scalars) bool {
		repeated := seen[e.Rows]
		seen[e.Rows] = true
		return repeated
	})
	starts := make([]int64, len(trains)+1)
	for i, train := range trains {
		var lines int64
		var setBy string
		for _, e := range keys {
			switch _, count := e.Rows.Bounds(train); {
			case lines == 0:
				lines, setBy = count, e.Key
			case count != 0 && count != lines:
				return nil, fault.New(fault.ErrUnreadable, "in train %d, %s has %d entries and %s has %d, so they make no table", train, setBy, lines, e.Key, count)
			}
		}
		starts[i+1] = starts[i] + lines
	}
	return starts, nil
}
