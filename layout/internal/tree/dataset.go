package tree

import (
	"context"
	"path"
	"slices"

	"runfs/hdf"
	"runfs/internal/convention"
	"runfs/internal/fault"
	"runfs/internal/h5"
	"runfs/internal/labelled"
	"runfs/internal/nexus"
	"runfs/internal/view"
)

func (g *group) datasetNode(ctx context.Context, name string, object *hdf.Object) (*Node, error) {
	d, err := g.file.DatasetOf(object)
	if fault.IsMalformed(err) {
		return unreadableDataset(object, err), nil
	}
	if err != nil {
		return nil, err
	}
	e, err := g.place().Child(name, object).Entries(ctx, d)
	if err != nil {
		return nil, err
	}
	var stored h5.Stored
	if e.Values == nil || slices.Equal(e.Values.Shape(), d.Shape) { // unlike an empty MATLAB array
		stored = h5.Stored{Rank: len(d.HDF.Shape()), Datasets: []*h5.Dataset{d}}
	}
	return valueNode(g.viewOf(view.Dataset{Entries: g.onGrid(e, name), Stored: stored})), nil
}

// place is the group as the conventions see it.
func (g *group) place() *convention.Place {
	if g.parent == nil {
		return &convention.Place{File: g.file, Object: g.object}
	}
	return g.parent.place().Child(g.name, g.object)
}

// onGrid adds what a NeXus file says of the images that start with the member of that name.
func (g *group) onGrid(e labelled.Entries, name string) labelled.Entries {
	return e.OnGrid(nexus.Grid(g.file.Holder(g.object), path.Join(g.object.Path(), name)))
}

// unreadableDataset still lists, and has its attributes.
func unreadableDataset(object *hdf.Object, cause error) *Node {
	e := labelled.Entries{Label: func() (labelled.Label, error) { return h5.LabelOf(object) }}
	node := append(refusedArrays(cause, true), jsonItem("info.json", func(ctx context.Context) (any, error) {
		info := map[string]any{"hdf5_path": object.Path(), "error": cause.Error()}
		return info, describeEntries(ctx, e, info)
	})).folder()
	node.Role, node.Xattrs = RoleDataset, valueXattrs(e, nil, nil)
	return node
}
