package selector

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/run"
	"runfs/internal/view"
)

// keepWithEntries keeps the trains that have entries in at least so many of a source's
// index groups, as they are in the view in.
func keepWithEntries(ctx context.Context, v, in *run.View, source *run.Source, groups []string, least int) error {
	counts := make([]int32, len(v.Trains))
	for _, group := range groups {
		tally, err := in.Tally(ctx, source, group, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				counts[i]++
			}
		})
		if err != nil {
			return err
		}
		v.Lost = cmp.Or(v.Lost, tally.Lost)
	}
	kept := make([]uint64, 0, len(counts))
	for i, count := range counts {
		if int(count) >= least {
			kept = append(kept, v.Trains[i])
		}
	}
	v.Trains = kept
	return nil
}

func parseNonEmpty(Selector) (Func, error) {
	return func(ctx context.Context, v *Narrowed) error {
		if v.Regrouped() {
			return keepRegrouped(ctx, v.View)
		}
		key, in := "", v.Run
		if v.Key != nil {
			key, in = v.Key.Name, v.Key.View
		}
		groups, err := v.Source.GroupsOf(key)
		if err != nil {
			return err
		}
		return keepWithEntries(ctx, v.Run, in, v.Source, groups, 1)
	}, nil
}

// keepRegrouped is @nonempty where the index no longer tells.
func keepRegrouped(ctx context.Context, v view.View) error {
	keys, err := v.Source.Keys()
	if v.Key != nil {
		keys = []string{v.Key.Name}
	}
	if err != nil {
		return err
	}
	empty := slices.Clone(v.Run.Trains)
	for _, name := range keys {
		key, err := v.InKey(name)
		if err != nil {
			return err
		}
		e, err := key.Entries(ctx)
		if err != nil {
			return err
		}
		empty, v.Run.Lost = slices.DeleteFunc(empty, e.Rows.Has), cmp.Or(v.Run.Lost, e.Rows.Lost)
	}
	v.Run.Trains = run.Without(v.Run.Trains, empty)
	return nil
}

func parseRequire(s Selector) (Func, error) {
	fields := strings.Split(s.Argument, ",")
	if len(fields) > 2 || slices.Contains(fields, "") {
		return nil, errors.New("it takes a source, a source and a key, or a REF")
	}
	return func(ctx context.Context, v *Narrowed) error {
		wanted, err := required(ctx, v.View, fields)
		if err != nil {
			return s.explained(err)
		}
		if wanted.Key != nil {
			return keepThoseOf(ctx, v.Run, wanted)
		}
		groups, err := wanted.Source.GroupsOf("")
		if err != nil {
			return err
		}
		return keepWithEntries(ctx, v.Run, wanted.Run, wanted.Source, groups, len(groups))
	}, nil
}

// required is the source or the key that the fields of @require name.
func required(ctx context.Context, v view.View, fields []string) (view.View, error) {
	others := v.ForOthers()
	spelt := func(field string) string { return names.Unescape(strings.ReplaceAll(field, "+", "/")) }
	source := spelt(fields[0])
	if len(fields) == 2 {
		return others.SourceAndKey(source, spelt(fields[1]))
	}
	if others.Run.Whole.Sources[source] != nil {
		return others.SourceAndKey(source, "")
	}
	found, err := v.Named(ctx, fields[0])
	// What is no REF either is most likely a mistyped source.
	if errors.Is(err, view.ErrNoSource) && strings.Contains(source, "/") || errors.Is(err, view.ErrNoName) && names.Suggest(source, others.Run.Whole.SourceNames()) != "" {
		return others.SourceAndKey(source, "")
	}
	return found, err
}

// keepThoseOf keeps the trains in which a key has entries. Its own path may have left trains out.
func keepThoseOf(ctx context.Context, v *run.View, key view.View) error {
	rows, err := key.Key.Rows(ctx)
	if err == nil && key.Regrouped() {
		var e labelled.Entries
		e, err = key.Entries(ctx)
		rows = e.Rows
	}
	if err != nil {
		return err
	}
	v.Trains = slices.DeleteFunc(slices.Clone(v.Trains), func(train uint64) bool { return !rows.Has(train) })
	v.Lost = cmp.Or(v.Lost, lostBy(v, key, rows))
	return nil
}

// lostBy is why a choice of trains in v that goes by another key's rows may keep too few.
func lostBy(v *run.View, key view.View, rows *index.Rows) error {
	if key.Run.Partial && !v.Partial { // a view that has @partial in its own path
		return nil
	}
	return cmp.Or(rows.Lost, key.Run.Lost)
}
