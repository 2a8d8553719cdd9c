package view

import (
	"context"
	"slices"

	"runfs/cache"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/run"
	"runfs/internal/run/pulses"
	"runfs/internal/work"
)

// Most is the most entries that a step may give one train of a key, judged without reading values.
type Most func(ctx context.Context, key string) (int64, error)

// several stands for a count that only the values tell.
const several = 1 << 20

// OnePerTrain is the Most of a reduction of trains.
func OnePerTrain(context.Context, string) (int64, error) { return 1, nil }

// Several is the Most of a step that counts as giving several.
func Several(context.Context, string) (int64, error) { return several, nil }

// Regroup appends a step that makes new entries, and gives them Rows that keep all of a new index.
// Later choices of entries are among those.
func (v *View) Regroup(step Step, most Most) error {
	if len(v.held) > 0 {
		return fault.New(fault.ErrInvalid, "it makes new entries, and %s goes with the old ones, entry by entry; put it before the selector with that REF", v.held[0].Text)
	}
	step.most = most
	v.Add(step)
	return nil
}

// lastRegroup is the position of the last step that makes new entries, or -1.
func (v View) lastRegroup() int {
	for i, step := range slices.Backward(v.Steps) {
		if step.most != nil {
			return i
		}
	}
	return -1
}

// Regrouped reports whether a step makes new entries.
func (v View) Regrouped() bool { return v.lastRegroup() >= 0 }

// Narrow keeps some entries of each train. That is pushed down, past the steps that treat each
// entry on its own: to the index, or to the last step that makes new entries.
func (v *View) Narrow(filter run.Filter) error {
	at := v.lastRegroup()
	if at < 0 {
		v.Run.Filters = append(slices.Clip(v.Run.Filters), filter)
		return nil
	}
	if filter.Partner == nil && !filter.ByPosition {
		group := ""
		if v.Key != nil {
			group = v.Key.Group()
		}
		if bound, err := filter.For(v.Source, group); err != nil || bound == nil {
			return err
		}
		return fault.New(fault.ErrInvalid, "it chooses among the entries as they were recorded, so it must stand before what adds or joins entries")
	}
	v.Steps = slices.Clone(v.Steps)
	v.Steps[at].filters = append(slices.Clip(v.Steps[at].filters), filter)
	return nil
}

type keptKey work.ID

// keep applies the choices among the new entries of a step.
func (v View) keep(ctx context.Context, id work.ID, e labelled.Entries, filters []run.Filter) (labelled.Entries, error) {
	if len(filters) == 0 || e.Scope.Outline {
		return e, nil
	}
	rows, err := cache.LoadContext(ctx, v.Run.Whole.Cache, cache.Metadata, keptKey(id), func() (*index.Rows, int64, error) {
		bound, err := run.Bind(ctx, filters, v.Source, v.Key.Group(), e.Trains, e.Scope)
		if err != nil {
			return nil, 0, err
		}
		rows, err := e.Rows.AsIndex().Select(ctx, index.Choice{Trains: e.Trains, Filters: bound})
		if err != nil {
			return nil, 0, err
		}
		return rows, rows.Weight(), nil
	})
	if err != nil {
		return e, err
	}
	return e.Retake(rows, rows.Take), v.unpaired(rows, e.Scope)
}

// unpaired refuses the file of a train in which no count fits. For the whole view, that is among what is Lost.
func (v View) unpaired(rows *index.Rows, scope labelled.Scope) error {
	if rows.Unpaired == nil || !scope.OneTrain {
		return nil
	}
	return v.Run.Incomplete(rows.Unpaired)
}

func hasPartner(filter run.Filter) bool { return filter.Partner != nil }

// MostEntries is the most that a train in view may have of a key. It reads no values, so
// a choice of entries by value counts as keeping all.
func (v View) MostEntries(ctx context.Context) (most int64, err error) {
	filters := v.Run.Filters
	switch at := v.lastRegroup(); {
	case at >= 0:
		filters = v.Steps[at].filters
		most, err = v.Steps[at].most(ctx, v.Key.Name)
	case pulses.Of(v.Source) != nil:
		most = several
	default:
		return v.mostStored(ctx)
	}
	if err != nil {
		return 0, err
	}
	bound, err := run.Bind(ctx, slices.DeleteFunc(slices.Clone(filters), hasPartner), v.Source, v.Key.Group(), nil, labelled.Scope{})
	if err != nil || len(bound) == 0 {
		return most, err
	}
	alike := index.Recounted(v.Run.Trains, func(uint64) int64 { return most }, nil)
	rows, err := alike.AsIndex().Select(ctx, index.Choice{Trains: v.Run.Trains, Filters: bound})
	if err != nil {
		return 0, err
	}
	return rows.Most(), nil
}

func (v View) mostStored(ctx context.Context) (int64, error) {
	key := *v.Key
	if slices.ContainsFunc(key.View.Filters, hasPartner) {
		key.View = new(*key.View)
		key.View.ID, key.View.Filters = key.View.ID.With("unpaired"), slices.DeleteFunc(slices.Clone(key.View.Filters), hasPartner)
	}
	rows, err := key.Rows(ctx)
	if err != nil {
		return 0, err
	}
	return rows.Most(), nil
}
