package selector

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"runfs/internal/array"
	"runfs/internal/labelled"
	"runfs/internal/view"
)

func parseNaN(s Selector) (Func, error) {
	if _, ok := array.ParseElement(array.Float64, s.Argument); !ok && s.Argument != "max" {
		return nil, fmt.Errorf("%q is not a number", s.Argument)
	}
	return adding(view.Step{Elementwise: true, Apply: func(_ context.Context, e labelled.Entries, settings view.Settings) (labelled.Entries, error) {
		t := e.Values.DType()
		if !t.IsReal() || t.Kind == array.Bool {
			return e, s.Invalid(fmt.Errorf("it is for integers and floats, and these values are %s", t.Name()))
		}
		element, ok := array.Largest(t), true
		if s.Argument != "max" {
			element, ok = array.ParseElement(t, s.Argument)
		}
		if !ok {
			return e, s.Invalid(fmt.Errorf("the type %v has no such value; name one that it has, or write @nan=max for its largest, which is how unsigned types store -1", t))
		}
		return e.Remap(settings.Fill, func(a array.Array) array.Array { return array.ToNaN(a, element) }), nil
	}}), nil
}

func parseLevels(s Selector) (Func, error) {
	span, typeName, hasType := strings.Cut(s.Argument, ",")
	if !hasType {
		typeName = "u2"
	}
	to, err := parseNumberType(typeName)
	if err != nil || to.Kind != array.Uint || to.Size > 2 {
		return nil, fmt.Errorf("the type is u1 or u2, not %q", typeName)
	}
	lowText, highText, _ := strings.Cut(span, ":")
	low, lowErr := strconv.ParseFloat(lowText, 64)
	high, highErr := strconv.ParseFloat(highText, 64)
	switch width := high - low; {
	case lowErr != nil || highErr != nil || math.IsNaN(width) || math.IsInf(width, 0):
		return nil, errors.New("LOW and HIGH must be numbers, a finite distance apart")
	case width <= 0:
		return nil, errors.New("LOW must be below HIGH")
	}
	return adding(view.Step{Elementwise: true, Apply: func(_ context.Context, e labelled.Entries, settings view.Settings) (labelled.Entries, error) {
		if t := e.Values.DType(); !t.IsReal() {
			return e, s.Invalid(fmt.Errorf("it is for real numbers, and these values are %s", t.Name()))
		}
		e = e.Remap(settings.Fill, func(a array.Array) array.Array { return array.Levels(a, low, high, to) })
		e.Element, e.Scale.Settled = nil, true
		return e.WithoutUnits(), nil
	}}), nil
}
