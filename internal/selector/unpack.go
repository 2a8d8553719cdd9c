package selector

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"runfs/internal/array"
	"runfs/internal/h5"
	"runfs/internal/labelled"
	"runfs/internal/view"
)

func parseUnpack(s Selector) (Func, error) {
	return func(_ context.Context, v *Narrowed) error {
		if slices.ContainsFunc(v.Steps, func(step view.Step) bool { return !step.OnlyCuts }) {
			return s.Invalid(errors.New("it is about the values as they are stored, so it must stand before what changes them"))
		}
		v.Add(view.Step{Elementwise: true, Apply: func(_ context.Context, e labelled.Entries, _ view.Settings) (labelled.Entries, error) {
			return unpack(s, e)
		}})
		return nil
	}, nil
}

func unpack(s Selector, e labelled.Entries) (labelled.Entries, error) {
	if !e.Values.DType().IsReal() {
		return e, s.Invalid(errors.New("only real numbers can be unpacked"))
	}
	label, err := e.Describe()
	if err != nil {
		return e, err
	}
	attributes, ok := label.Attributes.(h5.Attributes)
	if !ok {
		return e, s.Invalid(errors.New("these values have no attributes that say how"))
	}
	packing, marking, err := attributes.Packing(e.Values.DType())
	if err != nil {
		return e, fmt.Errorf("@unpack of %s: %w", e.Title, err)
	}
	e.Values, e.Element = array.Unpack(e.Values, packing, marking), nil
	e.Label = func() (labelled.Label, error) { return attributes.Unpacked(), nil }
	return e, nil
}
