package selector

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"runfs/internal/diffraction"
	"runfs/internal/format/cbf"
	"runfs/internal/inputs"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/view"
)

func parseRGB(s Selector) (Func, error) {
	return adding(view.Step{OnlyCuts: true, Apply: func(_ context.Context, e labelled.Entries, _ view.Settings) (labelled.Entries, error) {
		shape := e.Values.Shape()
		if e.Rows != nil {
			shape = e.EntryShape()
		}
		if len(shape) < 3 || shape[len(shape)-1] != 3 || !e.Values.DType().IsReal() {
			return e, s.Invalid(fmt.Errorf("it needs real numbers whose last axes are rows, columns and 3 colours, not %v of shape %v",
				e.Values.DType().Name(), shape))
		}
		e.Colour = true
		return e, nil
	}}), nil
}

func parseHeader(s Selector) (Func, error) {
	return func(ctx context.Context, v *Narrowed) error {
		file, err := v.Inputs.Find(ctx, names.Unescape(s.Argument), ".yml", ".yaml")
		if err != nil {
			return fmt.Errorf("%s: %w", s.Text, err)
		}
		own, err := inputs.Parse(ctx, file, cbf.MaxYAMLBytes, func(_ context.Context, r io.Reader) (diffraction.Experiment, int64, error) {
			data, err := io.ReadAll(r)
			if err != nil {
				return diffraction.Experiment{}, 0, err
			}
			own, err := cbf.ParseYAML(file.Location.String(), data)
			return own, 2048 + int64(len(data)), err
		})
		v.Add(view.Step{OnlyCuts: true, Apply: func(_ context.Context, e labelled.Entries, _ view.Settings) (labelled.Entries, error) {
			e.Header = new(cmp.Or(e.Header, new(diffraction.New())).With(own))
			return e, nil
		}})
		return err
	}, nil
}
