package tree

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"runfs/hdf"
	"runfs/internal/fault"
	"runfs/internal/format"
	"runfs/internal/h5"
	"runfs/internal/inputs"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/report/tables"
	"runfs/internal/selector"
)

// maxTargetLen leaves a symlink's target within what the kernel takes.
const maxTargetLen = 3000

// group is a plain file's group, with the way by which it was reached.
type group struct {
	file   *h5.File // the one that the tree shows
	inputs *inputs.Folders
	object *hdf.Object
	name   string
	parent *group
	// depth counts the folders up to the root of the object's own file. It is -1 behind an
	// external link, where that root is not in the tree.
	depth int
}

// Plain is the root of a plain file.
func Plain(file *h5.File, folders *inputs.Folders) (*Node, error) {
	root, err := file.Root()
	if err != nil {
		return nil, err
	}
	node := (&group{file: file, inputs: folders, object: root}).node()
	node.ModTime = file.Info.ModTime
	return node, nil
}

func (g *group) xattrs(context.Context) ([]Xattr, error) {
	attributes, err := h5.AttributesOf(g.object)
	if err != nil {
		return nil, err
	}
	return labelXattrs(labelled.Label{Attributes: attributes})
}

func (g *group) items() items {
	info := jsonItem("@info.json", func(context.Context) (any, error) {
		info := map[string]any{"hdf5_path": g.object.Path(), "file": g.file.Holder(g.object).Location.String()}
		attributes, err := h5.AttributesOf(g.object)
		addAttributes(info, attributes)
		return info, err
	}).listedIf(false)
	all := items{info, {"@table.csv", names.File, false, g.table}, {"@preview.png", names.File, false, g.preview}}
	if g.parent != nil {
		return all
	}
	datasets := fileItem("@datasets.csv", func(ctx context.Context) (format.Content, error) { return tables.Datasets(ctx, g.file.ID(), g.file) })
	return slices.Concat(fileStatsItems(g.file), all, items{datasets.listedIf(false), {"@original.h5", names.File, false, g.original}})
}

// node shows a named type too, as a group with only attributes.
func (g *group) node() *Node {
	return &Node{Role: RoleGroup, Object: g.object, Lookup: g.lookup, List: g.list, Known: g.known, Xattrs: g.xattrs}
}

func (g *group) list(context.Context) (names.Listing, error) {
	if g.object.Kind() != hdf.KindGroup {
		return names.Entries{}, nil
	}
	links, err := g.object.Links()
	if err != nil {
		return nil, err
	}
	entries := g.items().entries()
	for _, link := range links {
		kind := names.Folder
		if g.symlink(link) != nil {
			kind = names.Symlink
		}
		entries = append(entries, names.Entry{Name: names.Encode(link.Name), Kind: kind})
	}
	return entries.Sorted(), nil
}

func (g *group) lookup(ctx context.Context, name string) (*Node, error) {
	if selector.Is(name) {
		if all := g.items(); all.has(name) {
			return all.lookup(ctx, name)
		}
		return g.stack(ctx, name)
	}
	decoded, ok := names.Decode(name)
	if !ok || g.object.Kind() != hdf.KindGroup {
		return nil, fault.ErrNotFound
	}
	link, err := g.object.Link(decoded)
	if fault.IsAbsent(err) {
		return nil, fault.ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	if node := g.symlink(link); node != nil {
		return node, nil
	}
	object, err := g.object.Follow(link)
	if err != nil {
		return brokenFolder(err)
	}
	return g.child(ctx, link, object)
}

func (g *group) child(ctx context.Context, link hdf.Link, object *hdf.Object) (*Node, error) {
	if object.Kind() == hdf.KindDataset {
		node, err := g.datasetNode(ctx, link.Name, object)
		if err == nil {
			node.Object = object
		}
		return node, err
	}
	if node := g.linkToAncestor(object.File(), object.Address()); node != nil {
		return node, nil
	}
	child := &group{file: g.file, inputs: g.inputs, object: object, name: link.Name, parent: g, depth: -1}
	if root, err := object.File().Root(); err == nil && root.Address() == object.Address() {
		child.depth = 0
	} else if link.Kind == hdf.HardLink && g.depth >= 0 {
		child.depth = g.depth + 1
	}
	return child.node(), nil
}

// symlink is nil for a link that is followed instead.
func (g *group) symlink(link hdf.Link) *Node {
	if link.Kind == hdf.HardLink {
		return g.linkToAncestor(g.object.File(), link.Address)
	}
	levels := 0
	if strings.HasPrefix(link.Target, "/") {
		levels = g.depth
	}
	if link.Kind != hdf.SoftLink || levels < 0 {
		return nil
	}
	// To HDF5, ".." is an ordinary name. It is encoded, so no link leaves the file.
	steps := slices.DeleteFunc(strings.Split(link.Target, "/"), func(step string) bool { return step == "" || step == "." })
	if node := linkUp(levels, names.EncodePath(strings.Join(steps, "/"))); len(node.Target) <= maxTargetLen {
		return node
	}
	return nil
}

// linkToAncestor turns a cycle of groups into a symlink, so that find and tar come to an end.
func (g *group) linkToAncestor(file *hdf.File, address int64) *Node {
	for levels, ancestor := 0, g; ancestor != nil; levels, ancestor = levels+1, ancestor.parent {
		if ancestor.object.File() == file && ancestor.object.Address() == address {
			return linkUp(levels, "")
		}
	}
	return nil
}

// brokenFolder is for a name that is there, but whose object is missing or damaged. It can
// be stat'ed, and going into it fails. Any other failure may pass, and is that of the lookup.
func brokenFolder(cause error) (*Node, error) {
	switch {
	case fault.IsAbsent(cause) || errors.Is(cause, fs.ErrNotExist):
		return refusedFolder(fault.Unreadable(cause)), nil
	case fault.IsMalformed(cause):
		return refusedFolder(cause), nil
	}
	return nil, cause
}
