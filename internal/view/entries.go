package view

import (
	"cmp"
	"context"
	"slices"

	"runfs/internal/array"
	"runfs/internal/convention"
	"runfs/internal/datafile"
	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/run"
	"runfs/internal/work"
)

// Entries is all of a key or a dataset in view, with the fill value in its gaps.
// Where a lost file makes it too short, that is its Refusal.
func (v View) Entries(ctx context.Context) (labelled.Entries, error) { return v.entries(ctx, true) }

// EntriesWithGaps is Entries for a reduction, which leaves gaps out unless @fill makes them data.
func (v View) EntriesWithGaps(ctx context.Context) (labelled.Entries, error) {
	return v.entries(ctx, v.Fill != "")
}

func (v View) entries(ctx context.Context, fill bool) (labelled.Entries, error) {
	if v.Dataset != nil {
		return v.apply(ctx, v.ID, []labelled.Entries{v.Dataset.Entries}, labelled.Scope{}, fill)
	}
	rows, err := v.Key.Rows(ctx)
	if err != nil {
		return labelled.Entries{}, err
	}
	e, err := v.ofRows(ctx, v.ID, v.Run.Trains, rows, labelled.Scope{Partial: v.Run.Partial}, fill)
	if err != nil {
		return e, err
	}
	e.Refusal = cmp.Or(v.Run.Incomplete(cmp.Or(rows.Lost, e.Rows.Lost)), e.Refusal)
	if v.Run.Trimmed() {
		e = e.WithInfo("trimmed", rows.Trimmed)
	}
	return e, err
}

// Train is the entries of one train that is in view.
func (v View) Train(ctx context.Context, train uint64) (labelled.Entries, error) {
	return v.train(ctx, train, true)
}

func (v View) train(ctx context.Context, train uint64, fill bool) (labelled.Entries, error) {
	scope := labelled.Scope{Partial: v.Run.Partial, OneTrain: true}
	rows, err := v.Key.TrainRows(ctx, train)
	if err == nil {
		err = v.unpaired(rows, scope)
	}
	if err != nil {
		return labelled.Entries{}, err
	}
	return v.ofRows(ctx, v.ID.WithNumber(train), []uint64{train}, rows, scope, fill)
}

// Empty is the key without its stored entries, which tells its form. It reads no values, and
// no index unless the form varies. It then has that of the first train with entries.
func (v View) Empty(ctx context.Context) (labelled.Entries, error) { return v.outline(ctx, true) }

func (v View) outline(ctx context.Context, fill bool) (labelled.Entries, error) {
	none, trains := new(index.Index).All(), []uint64(nil)
	if v.Key.Backend.Varies() {
		x, err := v.Key.Source.Index(v.Key.Group())
		if err != nil {
			return labelled.Entries{}, err
		}
		all, err := x.Select(ctx, index.Choice{Trains: v.Run.Trains})
		if err != nil {
			return labelled.Entries{}, err
		}
		none.FirstPart = all.FirstPart
		if all.Count > 0 {
			none.FirstPart, trains = all.Stretch(0).Part, []uint64{all.Train(0)}
		}
	}
	return v.ofRows(ctx, v.ID.With("empty"), trains, none, labelled.Scope{Partial: v.Run.Partial, Outline: true}, fill)
}

// Check fails if a step does not fit the values. It reads none, so it leaves out what depends on them. Where it can,
// it leaves out the trains, since to choose their entries may take reading IDs, and one train may fail where the others do not.
func (v View) Check(ctx context.Context) (err error) {
	reading := slices.IndexFunc(v.Steps, readsValues)
	if v.Key != nil && (reading >= 0 || v.refs > 0 || !v.Key.Backend.Varies() && len(v.Run.Filters) > 0) {
		_, err = v.Empty(ctx)
		return err
	}
	if reading >= 0 {
		v.Steps = v.Steps[:reading]
	}
	_, err = v.Entries(ctx)
	return err
}

// Forms is the Entries of a key, apart for each type, shape and unit that they have. It leaves a Refusal to those.
func (v View) Forms(ctx context.Context) ([]labelled.Entries, error) {
	rows, err := v.Key.Rows(ctx)
	if err != nil {
		return nil, err
	}
	stretches, err := v.stretches(ctx, v.Run.Trains, rows)
	if err == nil {
		err = v.applyToEach(ctx, v.ID, stretches, labelled.Scope{Partial: v.Run.Partial}, true)
	}
	if err != nil {
		return nil, err
	}
	forms := labelled.JoinEachForm(stretches)
	for i := range forms {
		forms[i].ID = v.ID.With("form").WithNumber(uint64(i))
	}
	return forms, nil
}

// stretches is the stored entries, apart wherever their form changes.
func (v View) stretches(ctx context.Context, trains []uint64, rows *index.Rows) ([]labelled.Entries, error) {
	key := v.Key
	if v.Absolute {
		key = key.Absolute()
	}
	stretches, err := key.Entries(trains, rows)
	if err != nil {
		return nil, err
	}
	for i, e := range stretches {
		if stretches[i], err = convention.MarkKey(ctx, key, e); err != nil {
			return nil, err
		}
		stretches[i] = v.withOwnIDs(stretches[i])
	}
	return stretches, nil
}

func (v View) ofRows(ctx context.Context, id work.ID, trains []uint64, rows *index.Rows, scope labelled.Scope, fill bool) (labelled.Entries, error) {
	stretches, err := v.stretches(ctx, trains, rows)
	if err != nil {
		return labelled.Entries{}, err
	}
	e, err := v.apply(ctx, id, stretches, scope, fill)
	if err == nil && e.Values != nil {
		err = array.CheckSize(e.Values.DType(), e.Values.Shape())
		e = v.Run.Whole.WithTimes(e)
	}
	return e, err
}

// apply takes each stretch of entries that are alike through the steps, and joins the results.
func (v View) apply(ctx context.Context, id work.ID, stretches []labelled.Entries, scope labelled.Scope, fill bool) (labelled.Entries, error) {
	if err := v.applyToEach(ctx, id, stretches, scope, fill); err != nil {
		return labelled.Entries{}, err
	}
	joined := labelled.Join(stretches)
	if !fill {
		joined.ID = id.With("gaps")
	}
	return joined, nil
}

// applyToEach changes the stretches in place.
func (v View) applyToEach(ctx context.Context, id work.ID, stretches []labelled.Entries, scope labelled.Scope, fill bool) (err error) {
	for i, e := range stretches {
		e.Scope = scope
		for k := 0; k < len(v.Steps) && e.Values != nil; k++ {
			stepID := id.WithNumber(uint64(i)).WithNumber(uint64(k))
			e.ID = stepID
			if e, err = v.Steps[k].Apply(ctx, e, v.Settings); err == nil {
				e, err = v.keep(ctx, stepID, e, v.Steps[k].filters)
			}
			if err != nil {
				return err
			}
		}
		e.ID = id
		if fill {
			e = e.Filled(v.Fill)
		}
		e.RunUnits = stretches[i].RunUnits // no step makes millimetres like metres
		stretches[i] = e
	}
	return nil
}

// Stored is the datasets behind a key or a dataset, as far as they have trains in view.
func (v View) Stored() (datafile.Stored, error) {
	if v.Dataset != nil {
		return v.Dataset.Stored.General(), nil
	}
	return v.Key.Backend.(run.StoredKey).Datasets(v.Key)
}

// IsStored reports whether Stored may be called.
func (v View) IsStored() bool {
	if v.Dataset != nil {
		return len(v.Dataset.Stored.Datasets) > 0
	}
	_, stored := v.Key.Backend.(run.StoredKey)
	return stored
}

// Chunk is a region of a dataset as it is stored, after those steps that are Elementwise.
// Those of a packed dataset are meant for its physical values, and are left out.
func (v View) Chunk(ctx context.Context, name string, region array.Region) (labelled.Entries, error) {
	e := v.Dataset.Entries.AsStored().Slice(region)
	all := v.Steps
	v.Steps = nil
	for _, step := range all {
		if step.Elementwise && !e.IsPacked() {
			v.Add(step)
		}
	}
	return v.apply(ctx, v.ID.With("chunk", name), []labelled.Entries{e}, labelled.Scope{}, true)
}
