package steps

import (
	"context"

	"runfs/bp"
	"runfs/internal/adios"
	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/work"
)

// RowsAreEntries is run.KeyTrimmer's.
func (s *source) RowsAreEntries(key string) (bool, error) {
	var kind bp.Kind
	for _, step := range s.Steps {
		v := step.Variable(s.variables[key])
		if v == nil || v.Err != nil {
			continue
		}
		if v.Kind != bp.GlobalArray && v.Kind != bp.LocalArray || kind != 0 && v.Kind != kind {
			return false, fault.New(fault.ErrInvalid, "it is for a variable that is a global array in all its steps, or a local one")
		}
		kind = v.Kind
	}
	return kind == bp.LocalArray, nil
}

type usedRowsKey struct {
	indexKey
	step uint64
}

// UsedRowsOf is run.KeyTrimmer's. It is 0 in a step in which the key has no entries.
func (s *source) UsedRowsOf(ctx context.Context, key string, step uint64) (int64, error) {
	v := adios.Variable{Variable: s.Steps[step].Variable(s.variables[key]), File: s.file, Step: int(step)}
	if v.Variable == nil || v.Err != nil {
		return 0, nil
	}
	return work.Load(ctx, s.file.Cache(), usedRowsKey{indexKey{s.dataset, key}, step}, func() (int64, int64, error) {
		used, err := array.UsedRows(ctx, v.Select(array.Whole(v.Shape)))
		return used, 0, err
	})
}
