package selector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/view"
)

// adding is a selector that adds a step.
func adding(step view.Step) Func {
	return func(_ context.Context, v *Narrowed) error {
		v.Add(step)
		return nil
	}
}

var dtypeNames = map[string]string{
	"bool": "b1", "int8": "i1", "int16": "i2", "int32": "i4", "int64": "i8",
	"uint8": "u1", "uint16": "u2", "uint32": "u4", "uint64": "u8",
	"float16": "f2", "float32": "f4", "float64": "f8", "complex64": "c8", "complex128": "c16",
}

func parseNumberType(text string) (array.DType, error) {
	for name, code := range dtypeNames {
		if text == name || text == code || text == "<"+code || text == "|"+code {
			size, err := strconv.Atoi(code[1:])
			return array.DType{Kind: array.Kind(code[0]), Size: size}, err
		}
	}
	return array.DType{}, fmt.Errorf("%q is not a little-endian NumPy number type", text)
}

func parseDType(s Selector) (Func, error) {
	dtype, err := parseNumberType(s.Argument)
	return adding(view.Step{Elementwise: true, Apply: func(_ context.Context, e labelled.Entries, _ view.Settings) (labelled.Entries, error) {
		if err := array.CheckConvert(e.Values.DType(), dtype); err != nil {
			return e, s.Invalid(err)
		}
		return e.Convert(dtype), nil
	}}), err
}

func parseSI(s Selector) (Func, error) {
	return func(_ context.Context, v *Narrowed) error {
		v.Add(view.Step{Elementwise: true, ToSI: true, Apply: inSIUnits})
		return needUnitSI(s, v.View)
	}, nil
}

func parseAbsolute(s Selector) (Func, error) {
	inSI, err := parseSI(s)
	return func(ctx context.Context, v *Narrowed) error {
		if err := inSI(ctx, v); err != nil {
			return err
		}
		// The offsets are added to the values as they are stored.
		if slices.ContainsFunc(v.Steps, func(step view.Step) bool { return !step.ToSI }) {
			return s.Invalid(errors.New("it must stand before any selector that changes values; move it there"))
		}
		v.Absolute = true
		return nil
	}, err
}

func inSIUnits(_ context.Context, e labelled.Entries, _ view.Settings) (labelled.Entries, error) {
	if e.Scale.Unitless {
		return e, fault.New(fault.ErrInvalid, "@si: an earlier selector has left these values without units; move it before that one")
	}
	if e.Scale.HasFactor && !e.Scale.Settled && e.Values.DType().IsNumber() {
		e.Values, e.Scale = array.Scale(e.Values, e.Scale.Factor), labelled.Scale{Settled: true}
	}
	return e, nil
}
