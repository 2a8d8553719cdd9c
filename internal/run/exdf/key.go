package exdf

import (
	"path"
	"slices"
	"strings"

	"runfs/cache"
	"runfs/hdf"
	"runfs/internal/array"
	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/h5"
	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/run"
	"runfs/internal/work"
)

// key takes its attributes from its first file, and its form from the first that has rows of it.
type key struct {
	source *source
	path   string
	first  *h5.File
	formed *h5.File
	form   run.Form
}

func (s *source) Key(name string) (run.Key, error) {
	k, err := s.key(name)
	if err != nil {
		return nil, err
	}
	return run.Stored{Parts: k, Source: s.name, Name: name, Eager: k.first.Eager()}, nil
}

func (s *source) key(name string) (*key, error) {
	list, err := s.keyList()
	if err != nil {
		return nil, err
	}
	relative, isOdd := list.paths[name]
	if !isOdd {
		relative = strings.ReplaceAll(name, ".", "/")
	}
	k := &key{source: s, path: s.path() + "/" + relative}
	d, err := fromFirst(s, func(f *File) (*h5.Dataset, error) {
		k.first = f.File
		return keyDataset(f.File, k.path)
	})
	if fault.IsAbsent(err) {
		err = fault.Unreadable(err)
	}
	if err != nil {
		return nil, err
	}
	part, err := k.firstWithRows(s.GroupOf(name))
	if k.formed = k.file(part); err == nil && k.formed != k.first {
		d, err = k.dataset(part)
	}
	if err != nil {
		return nil, err
	}
	k.form = run.Form{Element: d.Form().Element, Shape: d.Shape[1:]}
	return k, nil
}

type formKey struct {
	source work.ID
	path   string
}

// firstWithRows passes over files that began before the device sent anything, which have
// a placeholder of any shape and type. It is index.NoPart if no file has rows.
func (k *key) firstWithRows(group string) (int, error) {
	s := k.source
	if len(s.files) == 1 {
		return index.NoPart, nil
	}
	return cache.Load(s.cache(), cache.Metadata, formKey{s.id, k.path}, func() (int, int64, error) {
		for part, f := range s.files {
			own, err := f.spans(listed{s.section, s.name, group}.indexPath())
			if err == nil && slices.ContainsFunc(own.spans, func(span index.Span) bool { return span.Count > 0 }) {
				var d *h5.Dataset
				if d, err = k.dataset(part); err == nil && d.Rows() > 0 {
					return part, int64(len(k.path)), nil
				}
			}
			if err != nil && !fault.IsMalformed(err) {
				return index.NoPart, 0, err
			}
		}
		return index.NoPart, int64(len(k.path)), nil
	})
}

func keyDataset(f *h5.File, path string) (*h5.Dataset, error) {
	d, err := f.Dataset(path)
	if err != nil {
		return nil, err
	}
	if len(d.HDF.Shape()) == 0 {
		return nil, f.Damaged("%s has no axis for its entries", path)
	}
	return d, d.CheckSize()
}

func (k *key) Varies() bool      { return false }
func (k *key) Form(int) run.Form { return k.form }

func (k *key) File(part int) datafile.File { return k.file(part) }

func (k *key) file(part int) *h5.File {
	if part == index.NoPart {
		return k.first
	}
	return k.source.files[part].File
}

func (k *key) dataset(part int) (*h5.Dataset, error) { return keyDataset(k.file(part), k.path) }

func (k *key) Dataset(part int) (datafile.Dataset, error) {
	d, err := k.dataset(part)
	if d == nil {
		return nil, err
	}
	return d, err
}

func (k *key) Open(part int) (array.Array, error) {
	d, err := k.dataset(part)
	if err != nil {
		return nil, err
	}
	if !d.Form().Element.Equal(k.form.Element) || !slices.Equal(d.Shape[1:], k.form.Shape) {
		return nil, d.File.Damaged("%s has entries of %v %v, but %s has %v %v",
			k.path, d.Element.DType, d.Shape[1:], k.formed.Name(), k.form.Element.DType, k.form.Shape)
	}
	return d.Select(array.Whole(d.Shape)), nil
}

func (k *key) Describe(int) (run.Description, error) {
	attributes, err := k.attributes(k.first)
	if err == nil && len(attributes) == 0 {
		attributes = k.mappedAttributes()
	}
	description := run.Description{Path: k.path, Label: labelled.Label{Attributes: attributes}}
	if attributes.Unreadable("metricPrefixSymbol") || attributes.Unreadable("metricPrefixName") {
		return description, err // without its prefix, μJ would pass for J
	}
	if symbol, ok := attributes.Text("unitSymbol"); ok {
		prefix, _ := attributes.Text("metricPrefixSymbol")
		if prefix == "u" {
			prefix = "μ"
		}
		description.Units = prefix + symbol
	}
	if name, ok := attributes.Text("unitName"); ok {
		prefix, _ := attributes.Text("metricPrefixName")
		description.UnitsName = prefix + name
	}
	return description, err
}

func (k *key) attributes(f *h5.File) (h5.Attributes, error) {
	if k.source.section == control && path.Base(k.path) == "value" {
		return f.Attributes(k.path, path.Dir(k.path))
	}
	return f.Attributes(k.path)
}

// mappedAttributes is for overview files, which leave attributes to the files that they map.
func (k *key) mappedAttributes() h5.Attributes {
	d, err := k.dataset(index.NoPart)
	if err != nil || d.HDF.Storage().Layout != hdf.Virtual {
		return nil
	}
	sources, _ := d.HDF.Sources(0, d.Rows())
	for _, mapped := range sources {
		if f, err := d.File.OpenLinked(mapped.File); err == nil {
			if attributes, err := k.attributes(f); err == nil {
				return attributes
			}
		}
	}
	return nil
}
