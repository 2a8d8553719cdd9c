package selector

import (
	"context"
	"errors"
	"slices"

	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/view"
)

// ofStored is a selector that starts again from a dataset's stored numbers.
func ofStored(s Selector, change func(labelled.Entries) (labelled.Entries, error)) Func {
	return func(_ context.Context, v *Narrowed) error {
		if slices.ContainsFunc(v.Steps, func(step view.Step) bool { return !step.OnlyCuts }) {
			return s.Invalid(errors.New("it is about the values as they are stored, so it must stand before what changes them; move it there"))
		}
		step := changing(s, change)
		// A packed dataset can go from one of its forms to the other, and @stored leaves any other alone.
		step.OnlyCuts = v.Dataset.Entries.IsPacked() || s.Name == "stored"
		v.Add(step)
		return nil
	}
}

func parseUnpack(s Selector) (Func, error) {
	return ofStored(s, func(e labelled.Entries) (labelled.Entries, error) {
		if !e.Values.DType().IsReal() {
			return e, fault.New(fault.ErrInvalid, "only real numbers can be unpacked")
		}
		return e.Unpacked()
	}), nil
}

func parseStored(s Selector) (Func, error) {
	return ofStored(s, func(e labelled.Entries) (labelled.Entries, error) { return e.AsStored(), nil }), nil
}
