package selector

import (
	"context"
	"fmt"
	"io"
	"slices"

	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/inputs"
	"runfs/internal/lists"
	"runfs/internal/names"
	"runfs/internal/run"
	"runfs/internal/run/detector"
)

func parseListName(s Selector) (Func, error) {
	return func(ctx context.Context, v *Narrowed) error {
		file, err := v.Inputs.Find(ctx, names.Unescape(s.Argument), ".csv", ".txt", ".lst")
		if err != nil {
			return fmt.Errorf("%s: %w", s.Text, err)
		}
		list, err := inputs.Parse(ctx, file, lists.MaxBytes, func(ctx context.Context, text io.Reader) (*lists.List, int64, error) {
			list, err := lists.Read(ctx, text)
			if err != nil {
				return nil, 0, fmt.Errorf("%s: %w", file.Location, err)
			}
			return list, list.Weight(), nil
		})
		if err == nil && list.Within != "" {
			err = keepWithin(v, list)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.Text, err)
		}
		v.Run.Trains = slices.DeleteFunc(slices.Clone(v.Run.Trains), func(train uint64) bool {
			_, listed := slices.BinarySearch(list.Trains, train)
			return !listed
		})
		return nil
	}, nil
}

// keepWithin narrows each train to the entries or frames that a list has for it.
func keepWithin(v *Narrowed, list *lists.List) error {
	if v.Source == nil || v.Key == nil && !detector.HasFrames(v.Source) {
		return fault.New(fault.ErrInvalid, "the list has the column %s, so it belongs in the folder of a key, a module or a detector", list.Within)
	}
	v.Held += list.Weight()
	has := func(train, number uint64) bool {
		_, listed := slices.BinarySearch(list.Of(train), number)
		return listed
	}
	if list.Within == lists.Entry {
		return v.Narrow(byPosition(v.Key == nil, list))
	}
	id, key := detector.Pulse, ""
	if list.Within == lists.CellID {
		id = detector.Cell
	}
	if v.Key != nil {
		key = v.Key.Name
	}
	if err := detector.CheckIDs(v.Source, key, id); err != nil {
		return fmt.Errorf("the list has the column %s: %w", list.Within, err)
	}
	return v.Narrow(detector.ByID(id, has))
}

// byPosition keeps the listed entries. In a module they are frames, so its other index groups are left alone.
func byPosition(framesOnly bool, list *lists.List) run.Filter {
	filter := &index.Filter{Depends: index.OnTrain, Keep: func(_ context.Context, t index.Train, kept index.Picks) (index.Picks, error) {
		return kept.Among(list.Of(t.ID)), nil
	}}
	return run.Filter{ByPosition: true, For: func(source *run.Source, group string) (*index.Filter, error) {
		if framesOnly && !detector.IsFrameGroup(source, group) {
			return nil, nil
		}
		return filter, nil
	}}
}
