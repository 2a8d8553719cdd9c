package selector

import (
	"context"
	"errors"
	"slices"
	"strings"

	"runfs/internal/fault"
)

// parseColumns adds to the columns that there are, since one name holds only a few long REFs.
// In a run they are read where table.csv is, in the trains that are in view there.
func parseColumns(s Selector) (Func, error) {
	if slices.Contains(s.Refs(), "") {
		return nil, errors.New("a REF is empty")
	}
	return func(ctx context.Context, v *Narrowed) error {
		if PlaceOf(v.View) != InRun {
			return addEntryColumns(ctx, s, v)
		}
		for _, ref := range s.Refs() {
			if _, err := v.WithoutTrains().Ref(ctx, ref); errors.Is(err, fault.ErrInvalid) {
				return s.ofRef(err)
			}
		}
		v.Columns = slices.Concat(v.Columns, s.Refs())
		return nil
	}, nil
}

func addEntryColumns(ctx context.Context, s Selector, v *Narrowed) error {
	for _, text := range s.Refs() {
		ref, err := v.PairScalars(ctx, text)
		if err != nil {
			return s.ofRef(err)
		}
		v.Hold(ref)
		v.EntryColumns = append(slices.Clip(v.EntryColumns), ref)
	}
	return nil
}

// Refs is the REFs of @columns.
func (s Selector) Refs() []string { return strings.Split(s.Argument, ",") }
