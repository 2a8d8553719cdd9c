package view

import (
	"context"
	"slices"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/labelled"
)

// isSingle reports whether a REF in a plain file has one value, which goes with every entry.
// A choice by value that happens to leave one does not count.
func (r *Ref) isSingle(own labelled.Entries) bool {
	shape := own.Values.Shape()
	return len(shape) == 0 || slices.Equal(shape, []int64{1}) && !slices.ContainsFunc(r.key.Steps, readsValues)
}

// meetingInDataset is the step that pairs a dataset's entries with scalars, or keeps those whose own pass a test.
func (r *Ref) meetingInDataset(test Test) func(context.Context, labelled.Entries, Settings) (labelled.Entries, error) {
	return func(ctx context.Context, e labelled.Entries, _ Settings) (labelled.Entries, error) {
		if len(e.Values.Shape()) == 0 {
			return e, fault.New(fault.ErrInvalid, "%s is a single value, with no entries for %s to go with", e.Title, r.Text)
		}
		own, err := r.entries(ctx, nil, e.Scope)
		if err != nil {
			return e, err
		}
		count, history := array.Len(own.Values), e.History()
		partner, err := r.partner(ctx, own, index.NewHistory(count).Rows(), test)
		switch {
		case err != nil:
			return e, err
		case r.isSingle(own) && (test == nil || partner.Passes.Has(0)):
			return e, nil
		case r.isSingle(own):
			return e.WithHistory(history.Then(history.Now().Slice(0, 1, 0))), nil
		case count == 0 && history.Now().Len() > 0:
			return e, fault.New(fault.ErrInvalid, "%s has no entries", r.Text)
		}
		history, unpaired := partner.Meet(history, 0)
		if unpaired != nil {
			return e, fault.New(fault.ErrInvalid, "%s: %w", e.Title, unpaired)
		}
		return e.WithHistory(history), nil
	}
}

func (r *Ref) pairedInDataset(e, own labelled.Entries) (labelled.Entries, error) {
	switch shape := e.Values.Shape(); {
	case len(shape) > 0 && r.isSingle(own):
		return own.Rearrange(func(a array.Array) array.Array { return array.Broadcast(a, shape[:1]) }), nil
	case len(shape) == 0 || !e.History().Now().HasMet(r.id):
		return own, fault.New(fault.ErrInvalid, "%s goes with the steps along the first axis, which a later selector has dropped", r.Text)
	case shape[0] == own.Values.Shape()[0]:
		return own, nil
	}
	return own.Lookup(e.History().Rows().RowsByEntry(r.id, index.NewHistory(own.Values.Shape()[0]).Rows()), false), nil
}

// Operand is the REF as arithmetic takes it, for entries at its own point of the path. Its values
// broadcast to theirs, unless their shapes do not fit.
func (r *Ref) Operand(ctx context.Context, e labelled.Entries) (labelled.Entries, error) {
	var own labelled.Entries
	var err error
	if e.Rows != nil {
		own, err = r.paired(ctx, e)
	} else {
		var byEntry bool
		if own, byEntry, err = r.operandInDataset(ctx, e); !byEntry {
			return own, err
		}
	}
	if err != nil {
		return own, err
	}
	if !array.Broadcasts(own.EntryShape(), e.EntryShape()) {
		return own, fault.New(fault.ErrInvalid, "%s has entries of shape %v, which do not broadcast to %v", r.Text, own.EntryShape(), e.EntryShape())
	}
	return own.Rearrange(func(a array.Array) array.Array { return labelled.AlongEntries(a, len(e.Values.Shape())) }), nil
}

func (r *Ref) operandInDataset(ctx context.Context, e labelled.Entries) (_ labelled.Entries, byEntry bool, _ error) {
	own, err := r.entries(ctx, nil, e.Scope)
	if err != nil {
		return own, false, err
	}
	shape, ownShape := e.Values.Shape(), own.Values.Shape()
	if len(shape) == 0 || len(ownShape) != 1 || r.isSingle(own) {
		return own, false, nil
	}
	history, fits := e.History().Meet(r.id, ownShape[0])
	switch {
	case !fits && ownShape[0] == 1:
		return own, false, fault.New(fault.ErrInvalid, "%s has kept 1 entry, and %s has %d, so they cannot be paired", r.Text, e.Title, shape[0])
	case !fits || ownShape[0] == 0 && shape[0] > 0:
		return own, false, nil
	case len(shape) == 2 && shape[1] == ownShape[0] && shape[0] > 0 && shape[1] > 1:
		return own, false, fault.New(fault.ErrInvalid, "%s has the length %d, which fits both axes of %v; an array NAME.npy goes with the last, or with the first if its shape is (n, 1)", r.Text, ownShape[0], shape)
	}
	own, err = r.pairedInDataset(e.WithHistory(history), own)
	return own, true, err
}
