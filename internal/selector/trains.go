package selector

import (
	"context"
	"slices"
	"strings"

	"runfs/internal/fault"
	"runfs/internal/run"
)

// onTrains is a selector that keeps some of the ascending trains in view.
func onTrains(keep func(trains []uint64) ([]uint64, error)) Func {
	return func(_ context.Context, v *Narrowed) (err error) {
		v.Run.Trains, err = keep(v.Run.Trains)
		return err
	}
}

func inRange(trains []uint64, r Range) []uint64 {
	start, count := r.Over(int64(len(trains)))
	if r.Step == 1 {
		return trains[start : start+count]
	}
	kept := make([]uint64, count)
	for i := range count {
		kept[i] = trains[start+i*r.Step]
	}
	return kept
}

func parseID(s Selector) (Func, error) {
	if strings.Contains(s.Argument, ":") {
		return parseIDRange(s.Argument)
	}
	list, err := parseList(s.Argument, parseTrain)
	slices.Sort(list)
	list = slices.Compact(list)
	return onTrains(func(trains []uint64) ([]uint64, error) {
		return slices.DeleteFunc(slices.Clone(list), func(id uint64) bool {
			_, found := slices.BinarySearch(trains, id)
			return !found
		}), nil
	}), err
}

func parseIDRange(text string) (Func, error) {
	var first, end uint64
	firstText, endText, step, err := splitRange(text)
	if err == nil && firstText != "" {
		first, err = parseTrain(firstText)
	}
	if err == nil && endText != "" {
		end, err = parseTrain(endText)
	}
	return onTrains(func(trains []uint64) ([]uint64, error) {
		start, _ := slices.BinarySearch(trains, first)
		stop := len(trains)
		if endText != "" {
			stop, _ = slices.BinarySearch(trains, end)
		}
		return inRange(trains, Range{Start: int64(start), Stop: int64(stop), Step: step}), nil
	}), err
}

func parseIndex(s Selector) (Func, error) {
	positions, err := parsePositions(s.Argument)
	return onTrains(func(trains []uint64) ([]uint64, error) {
		if positions.List == nil {
			return inRange(trains, positions.Range), nil
		}
		listed, all := positions.Listed(int64(len(trains)))
		if !all {
			return nil, fault.New(fault.ErrNotFound, "%s: out of range, with %d trains in view; positions count from 0, and @id takes train IDs", s.Text, len(trains))
		}
		kept := make([]uint64, len(listed))
		for i, position := range listed {
			kept[i] = trains[position]
		}
		return kept, nil
	}), err
}

func parseValid(Selector) (Func, error) {
	return func(_ context.Context, v *Narrowed) error {
		v.Run.Trains, v.Run.ValidOnly = run.Without(v.Run.Trains, v.Run.Whole.Suspect), true
		return nil
	}, nil
}

func parsePartial(s Selector) (Func, error) {
	return func(_ context.Context, v *Narrowed) error {
		if v.Dataset != nil {
			return partialStack(s, v)
		}
		v.Run.Partial = true
		return nil
	}, nil
}
