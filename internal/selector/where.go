package selector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"runfs/internal/array"
	"runfs/internal/array/bins"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/view"
	"runfs/internal/work"
)

type whereKey struct {
	ref    work.ID
	wanted string
}

func parseWhere(s Selector) (Func, error) {
	fields := strings.Split(s.Argument, ",")
	if len(fields) != 2 || fields[0] == "" {
		return nil, errors.New("it takes a REF, a comma, and a range or a value; a comma in text is written %2C")
	}
	text, wanted := fields[0], fields[1]
	test := func(ctx context.Context, e labelled.Entries) (index.Bits, error) {
		passes, err := conditionOn(e.Values.DType(), wanted)
		if err != nil {
			return nil, s.Invalid(fmt.Errorf("%s: %w", text, err))
		}
		return passing(ctx, s.Text, whereKey{e.ID, wanted}, e.MarksAsGaps(), passes)
	}
	return func(ctx context.Context, v *Narrowed) error {
		ref, err := v.FindScalars(ctx, text)
		switch {
		case err != nil:
			return s.ofRef(err)
		case v.Dataset != nil:
			return v.Where(ref, test)
		case !ref.ByEntry:
			return keepTrainsWhere(ctx, s, v, ref, test)
		case v.Source == nil:
			return s.ofRef(fmt.Errorf("%w; in a source or a key, it chooses entries", ref.Several()))
		}
		outline, err := ref.Outline(ctx)
		if err != nil {
			return s.ofRef(err)
		}
		if _, err := conditionOn(outline.Values.DType(), wanted); err != nil {
			return s.Invalid(fmt.Errorf("%s: %w", text, err))
		}
		return v.Where(ref, test)
	}, nil
}

func keepTrainsWhere(ctx context.Context, s Selector, v *Narrowed, ref *view.Ref, test view.Test) error {
	e, err := ref.Entries(ctx)
	if err != nil {
		return s.ofRef(err)
	}
	passed, err := test(ctx, e)
	if err != nil {
		return err
	}
	kept := []uint64{}
	for i := range e.Rows.Count {
		if passed.Has(i) {
			kept = append(kept, e.Rows.TrainOf(i))
		}
	}
	v.Run.Trains = slices.Clip(kept)
	return nil
}

// ofRef says which selector a REF failed in. Its kind stays.
func (s Selector) ofRef(err error) error {
	if errors.Is(err, fault.ErrUnreadable) {
		return fmt.Errorf("%s reads its REF where it stands, so selectors for that come before it: %w", s.Text, err)
	}
	return fmt.Errorf("%s: %w", s.Text, err)
}

const (
	whereBlockBytes = 1 << 20
	// whereLeastBlock is small enough to show progress where each value is the sum of a frame.
	whereLeastBlock = 1024
	// whereMostEntries keeps their bits within 128 MiB.
	whereMostEntries = 1 << 30
)

// passing says which scalars pass. Gaps do not.
func passing(ctx context.Context, name string, key whereKey, e labelled.Entries, passes condition) (index.Bits, error) {
	total, size := array.Len(e.Values), int64(e.Values.DType().Size)
	if total > whereMostEntries {
		return nil, fault.New(fault.ErrTooLarge, "%s: its REF has %d entries, and the limit is %d; choose fewer first", name, total, whereMostEntries)
	}
	perBlock := max(1, min(total, whereBlockBytes/max(size, 1), max(whereLeastBlock, int64(whereBlockBytes/e.Reads(8)))))
	return work.Do(ctx, key, work.Job[index.Bits]{
		Name: name, Memory: 2*whereBlockBytes + total/8,
		Run: func(ctx context.Context) (index.Bits, int64, error) {
			passed, block, gaps := index.NewBits(total), make([]byte, perBlock*size), make([]byte, perBlock)
			found := make([]int32, perBlock)
			for first := int64(0); first < total; first += perBlock {
				count := min(perBlock, total-first)
				err := cmp.Or(ctx.Err(), e.Values.Read(ctx, first, block[:count*size]))
				if err == nil && e.Gaps != nil {
					err = e.Gaps.Where.Read(ctx, first, gaps[:count])
				}
				if err != nil {
					return nil, 0, err
				}
				passes(found[:count], block)
				for i, bin := range found[:count] {
					passed.Or(first+int64(i), uint64(bin-bins.None)&^uint64(gaps[i]))
				}
				work.Progress(ctx, first+count, total)
			}
			return passed, total / 8, nil
		},
	})
}
