package tree

import (
	"context"
	"strings"

	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/report/preview"
)

// axesItems is the folder axes/, which opens by name where there are coordinates.
func (f valueFolder) axesItems(e labelled.Entries) items {
	var all items
	for i, axis := range e.NamedAxes() {
		if !axis.HasCoordinates() || axis.Name == "" || strings.Contains(axis.Name, "/") {
			continue
		}
		coordinates := e.CoordinatesOf(i)
		coordinates.FileStem = names.Encode(axis.Name)
		for _, form := range format.Formats {
			if form.File != nil && form.Accepts(coordinates) {
				name := coordinates.FileStem + form.Ending()
				all = append(all, item{name, names.File, form == format.NPYFormat, func(ctx context.Context) (*Node, error) {
					return openFormat(ctx, form, coordinates, f.identity())
				}})
			}
		}
	}
	return all
}

func (f valueFolder) axesFolder(e labelled.Entries) item {
	return item{"axes", names.Folder, false, func(context.Context) (*Node, error) {
		all := f.axesItems(e)
		if all == nil {
			return nil, fault.New(fault.ErrNotFound, "no axis of %s has coordinates", e.Title)
		}
		node := all.folder()
		node.Weight = e.Weight()
		return node, nil
	}}
}

// describeAxes has the name and units of each axis of an entry, or of a plain dataset.
func describeAxes(e labelled.Entries) []map[string]any {
	described, all := []map[string]any{}, e.AllAxes()
	if e.Rows != nil {
		all = all[1:]
	}
	for _, axis := range all {
		described = append(described, map[string]any{"name": orNull(axis.Name), "units": orNull(axis.Units)})
	}
	return described
}

// preview is the plot that the author of a NeXus file meant.
func (g *group) preview(ctx context.Context) (*Node, error) {
	signal, err := g.place().DefaultSignal()
	if err != nil {
		return nil, err
	}
	if signal == nil {
		return nil, fault.New(fault.ErrNotFound, "%s is no NXdata with a signal, and its attribute default leads to none", g.object.Path())
	}
	e, err := signal.Read(ctx)
	if err != nil {
		return nil, err
	}
	if e.Values == nil || tooLarge(e) != nil || !preview.Can(e.Values.DType(), e.Values.Shape()) {
		return nil, fault.New(fault.ErrNotFound, "the signal %s has no preview", e.Title)
	}
	return FileOf(preview.File(e, nil)), nil
}
