package format

import (
	"context"

	"runfs/internal/fault"
	"runfs/internal/labelled"
	"runfs/internal/names"
)

func hasZarr(e labelled.Entries) bool {
	return e.HasArray() && (e.IsVariable() || CanZarr(e.Values.DType()))
}

func zarrFolder(e labelled.Entries) (Output, error) {
	if !CanZarr(e.Values.DType()) {
		return Output{}, fault.New(fault.ErrUnsupported, "%s: Zarr cannot hold the type %v", e.Title, e.Values.DType())
	}
	c, err := encodingOf(e)
	if err != nil {
		return Output{}, err
	}
	attributes := map[string]any{}
	for name, text := range map[string]string{"units": c.Units, "units_name": c.UnitsName, "marked": c.marked, "long_name": e.Title} {
		if text != "" {
			attributes[name] = text
		}
	}
	spec := ZarrSpec{Data: e.Values, TrainIDs: e.TrainIDs(), Unbounded: e.Unbounded, Attrs: attributes, Encoding: c.zarrAttributes()}
	spec.Axes, spec.Coordinates = zarrCoordinates(e)
	group := NewZarr(spec)
	return Output{
		Values: e.Values, Weight: 1024 * int64(len(e.Values.DType().Fields)), Listing: group.Root(),
		Lookup: func(_ context.Context, name string) (Output, error) {
			if variable, ok := group.Variable(name); ok {
				return variable.folder(), nil
			}
			return fileIf(group.RootFile(name))
		},
	}, nil
}

func (v *ZarrVariable) folder() Output {
	return Output{
		Listing: names.Generate(v.Len(), names.File, v.Name),
		Lookup:  func(_ context.Context, name string) (Output, error) { return fileIf(v.File(name)) },
	}
}

func fileIf(content Content, found bool) (Output, error) {
	if !found {
		return Output{}, fault.ErrNotFound
	}
	return Output{Content: content}, nil
}
