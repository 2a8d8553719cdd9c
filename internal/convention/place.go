// Package convention knows what the conventions of netCDF, NeXus, MATLAB and European XFEL say of
// stored values: which are no data, how they are packed, and what their axes are.
package convention

import (
	"fmt"
	"slices"
	"strings"

	"runfs/hdf"
	"runfs/internal/fault"
	"runfs/internal/h5"
)

// maxSoftLinks ends a cycle of them.
const maxSoftLinks = 40

// Place is an object of a plain file, with the groups through which it was reached. They give it its meaning.
type Place struct {
	File   *h5.File // the one that the tree shows
	Object *hdf.Object
	Name   string
	Parent *Place // nil for a file's root
}

// Child is the place of a member.
func (p *Place) Child(name string, object *hdf.Object) *Place { return &Place{p.File, object, name, p} }

// path is the way to the place, from the root of the tree's file or of one that it names.
func (p *Place) path() string {
	if p.Parent == nil {
		return p.Object.File().Name() + ":"
	}
	return p.Parent.path() + "/" + p.Name
}

// Open follows a path, which may be absolute. A soft link leads to the place of its target.
func (p *Place) Open(path string) (*Place, error) { return p.open(path, new(0)) }

func (p *Place) open(path string, links *int) (_ *Place, err error) {
	if strings.HasPrefix(path, "/") {
		if p, err = p.root(); err != nil {
			return nil, err
		}
	}
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." {
			continue
		}
		if p, err = p.member(name, links); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *Place) member(name string, links *int) (*Place, error) {
	link, err := p.Object.Link(name)
	if err != nil {
		return nil, err
	}
	if link.Kind != hdf.SoftLink {
		object, err := p.Object.Follow(link)
		return p.Child(name, object), err
	}
	if *links++; *links > maxSoftLinks {
		return nil, fmt.Errorf("%w: the soft links from %s form a cycle", hdf.ErrNotFound, p.Object.Path())
	}
	return p.open(link.Target, links)
}

// root is that of the object's own file.
func (p *Place) root() (*Place, error) {
	root, err := p.Object.File().Root()
	if err != nil {
		return nil, err
	}
	for at := p; at != nil; at = at.Parent {
		if isSameObject(at.Object, root) {
			return at, nil
		}
	}
	return &Place{File: p.File, Object: root}, nil
}

func isSameObject(a, b *hdf.Object) bool { return a.File() == b.File() && a.Address() == b.Address() }

// A reader looks around a dataset. What is absent or damaged is empty, and so is all that is found from there.
type reader struct {
	err   error // a failure that may pass, after which nothing that was read counts
	known map[*hdf.Object]h5.Attributes
}

func (r *reader) failed(err error) bool {
	if r.err == nil && err != nil && !fault.IsLasting(err) {
		r.err = err
	}
	return err != nil
}

func (r *reader) open(p *Place, path string) *Place {
	if p == nil {
		return nil
	}
	found, err := p.Open(path)
	if r.failed(err) {
		return nil
	}
	return found
}

// has reports whether a group has a link of that name, wherever it leads.
func (r *reader) has(group *Place, name string) bool {
	if group == nil || group.Object.Kind() != hdf.KindGroup {
		return false
	}
	_, err := group.Object.Link(name)
	return !r.failed(err)
}

func (r *reader) attributes(p *Place) h5.Attributes {
	if p == nil {
		return nil
	}
	attributes, isKnown := r.known[p.Object]
	if isKnown {
		return attributes
	}
	attributes, err := h5.AttributesOf(p.Object)
	if r.failed(err) {
		attributes = h5.Attributes{"": {Err: err}} // any may be among those that are lost
	}
	if r.known == nil {
		r.known = map[*hdf.Object]h5.Attributes{}
	}
	r.known[p.Object] = attributes
	return attributes
}

func (r *reader) attribute(p *Place, name string) string {
	text, _ := r.attributes(p).Text(name)
	return strings.TrimSpace(text)
}

func (r *reader) hasClass(p *Place, classes ...string) bool {
	return slices.Contains(classes, r.attribute(p, "NX_class"))
}

// dataset is nil unless there is one with values.
func (r *reader) dataset(p *Place) *h5.Dataset {
	if p == nil || p.Object.Kind() != hdf.KindDataset {
		return nil
	}
	d, err := p.File.DatasetOf(p.Object)
	if r.failed(err) || r.failed(d.CheckSize()) || d.HDF.Null() {
		return nil
	}
	return d
}

// text is a dataset of one string.
func (r *reader) text(p *Place) string {
	if d := r.dataset(p); d != nil {
		if texts, err := d.Strings(); !r.failed(err) && len(texts) == 1 {
			return strings.TrimSpace(texts[0])
		}
	}
	return ""
}

// members is those of a NeXus class or, if there is none, the one with the usual name. It opens no other file for a class.
func (r *reader) members(group *Place, class, usual string) (found []*Place) {
	if group == nil || group.Object.Kind() != hdf.KindGroup {
		return nil
	}
	links, err := group.Object.Links()
	r.failed(err)
	for _, link := range links {
		if link.Kind != hdf.HardLink && link.Kind != hdf.SoftLink {
			continue
		}
		if member := r.open(group, link.Name); member != nil && member.Object.Kind() == hdf.KindGroup && r.hasClass(member, class) {
			found = append(found, member)
		}
	}
	if found != nil {
		return found
	}
	if member := r.open(group, usual); member != nil {
		return []*Place{member}
	}
	return nil
}
