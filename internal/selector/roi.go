package selector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"runfs/internal/array"
	"runfs/internal/labelled"
	"runfs/internal/view"
)

// Item is what a NumPy index has for one axis: a Range, unless it is one of the others.
type Item struct {
	Range    Range
	Single   bool // the position Range.Start
	Ellipsis bool
}

func isEllipsis(item Item) bool { return item.Ellipsis }

func parseItem(text string) (Item, error) {
	if text == "..." {
		return Item{Ellipsis: true}, nil
	}
	if strings.Contains(text, ":") {
		r, err := parseRange(text)
		return Item{Range: r}, err
	}
	position, err := parseInt(text)
	return Item{Range: Range{Start: position}, Single: true}, err
}

func parseROI(s Selector) (Func, error) {
	items, err := parseList(s.Argument, parseItem)
	if i := slices.IndexFunc(items, isEllipsis); i >= 0 && slices.ContainsFunc(items[i+1:], isEllipsis) {
		return nil, errors.New("there can be only one ellipsis")
	}
	return adding(view.Step{OnlyCuts: true, Apply: func(_ context.Context, e labelled.Entries, _ view.Settings) (labelled.Entries, error) {
		region := array.Whole(e.Values.Shape())
		indexed := region
		if e.Rows != nil {
			indexed = region[1:]
		}
		if err := narrow(indexed, items); err != nil {
			return e, s.Invalid(err)
		}
		return e.Slice(region), nil
	}}), err
}

// narrow indexes a region that keeps everything, in place.
func narrow(kept array.Region, items []Item) error {
	given := len(items)
	if slices.ContainsFunc(items, isEllipsis) {
		given--
	}
	switch {
	case given > 0 && len(kept) == 0:
		return errors.New("a scalar has no axis to index")
	case given > len(kept):
		return fmt.Errorf("%d indices are too many for the shape %v", given, kept.Shape())
	}
	skipped := len(kept) - given
	for _, item := range items {
		if item.Ellipsis {
			kept = kept[skipped:]
			continue
		}
		if err := item.narrow(&kept[0]); err != nil {
			return err
		}
		kept = kept[1:]
	}
	return nil
}

func (item Item) narrow(axis *array.Axis) error {
	if item.Single {
		found, ok := Positions{List: []int64{item.Range.Start}}.Listed(axis.Count)
		if !ok {
			return fmt.Errorf("%d is outside an axis of length %d", item.Range.Start, axis.Count)
		}
		*axis = array.Axis{Start: found[0], Step: 1, Count: 1, Dropped: true}
		return nil
	}
	start, count := item.Range.Over(axis.Count)
	step := int64(1)
	if count > 1 { // a step that is never taken may be vast
		step = item.Range.Step
	}
	*axis = array.Axis{Start: start, Step: step, Count: count}
	return nil
}
