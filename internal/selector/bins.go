package selector

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"runfs/internal/array"
	"runfs/internal/array/bins"
	"runfs/internal/array/reduce"
	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/view"
)

// withBins is a selector that has bins. Too many of them are no fault in its form, so it fails when it is applied.
func (s Selector) withBins(text string, parse func(string) (*bins.Bins, error), use func(*bins.Bins) Func) (Func, error) {
	b, err := parse(text)
	if err != nil && !errors.Is(err, fault.ErrTooLarge) {
		return nil, err
	}
	return func(ctx context.Context, v *Narrowed) error {
		if err != nil {
			return fmt.Errorf("%s: %w", s.Text, err)
		}
		v.Held += b.Weight()
		return use(b)(ctx, v)
	}, nil
}

// binning is a step that puts real numbers in bins. fill is the argument of @fill.
func binning(s Selector, apply func(e labelled.Entries, fill string) (labelled.Entries, error)) view.Step {
	return view.Step{Apply: func(_ context.Context, e labelled.Entries, settings view.Settings) (labelled.Entries, error) {
		if err := reduce.Check(e.Values); err != nil {
			return e, s.Invalid(err)
		}
		e, err := apply(e, settings.Fill)
		if err != nil {
			return e, s.explained(err)
		}
		return e, array.CheckSize(e.Values.DType(), e.Values.Shape())
	}}
}

func parseHistogram(s Selector) (Func, error) {
	parse, isRange := bins.Parse, strings.Count(s.Argument, ":") == 1
	if isRange {
		parse = bins.ParseRange
	}
	return s.withBins(s.Argument, parse, func(b *bins.Bins) Func {
		return adding(binning(s, func(e labelled.Entries, fill string) (labelled.Entries, error) {
			if isRange {
				return e.CountIn(b, fill), nil
			}
			return e.Histogram(b, fill)
		}))
	})
}
