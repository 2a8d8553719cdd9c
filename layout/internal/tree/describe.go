package tree

import (
	"context"
	"maps"
	"slices"

	"runfs/internal/array"
	"runfs/internal/format"
	"runfs/internal/h5"
	"runfs/internal/labelled"
	"runfs/internal/names"
)

// valueXattrs describes a, which is the values of e, a part of them, or nil.
func valueXattrs(e labelled.Entries, a array.Array, identity []Xattr) func(context.Context) ([]Xattr, error) {
	return func(context.Context) ([]Xattr, error) {
		label, err := e.Describe()
		if err != nil {
			return nil, err
		}
		described, err := labelXattrs(label)
		return slices.Concat(formXattrs(a), identity, described), err
	}
}

func labelXattrs(l labelled.Label) ([]Xattr, error) {
	var xattrs []Xattr
	if l.Units != "" {
		xattrs = append(xattrs, Xattr{"user.units", l.Units})
	}
	if l.UnitsName != "" {
		xattrs = append(xattrs, Xattr{"user.units_name", l.UnitsName})
	}
	if l.Attributes == nil {
		return xattrs, nil
	}
	values, _ := l.Attributes.Values()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		text, _ := l.Attributes.Text(name) // as it is stored, in whatever encoding
		if _, isText := values[name].(string); !isText {
			encoded, err := format.CompactJSON(values[name])
			if err != nil {
				return nil, err
			}
			text = string(encoded)
		}
		xattrs = append(xattrs, Xattr{"user.attr." + names.Printable(name), text})
	}
	return xattrs, nil
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func addAttributes(info map[string]any, attributes labelled.Attributes) {
	if attributes == nil {
		attributes = h5.Attributes{}
	}
	values, failures := attributes.Values()
	info["attributes"] = values
	if len(failures) > 0 {
		info["unreadable_attributes"] = failures
	}
}

// describeEntries adds the label, the form and whatever else the entries say to an info.json.
func describeEntries(ctx context.Context, e labelled.Entries, info map[string]any) error {
	label, err := e.Describe()
	if err != nil {
		return err
	}
	info["units"], info["units_name"] = orNull(label.Units), orNull(label.UnitsName)
	addAttributes(info, label.Attributes)
	info["marked"] = nil
	if e.Marks != nil {
		info["marked"] = orNull(e.Marks.Says)
	}
	if e.Scale.Mixed {
		info["note"] = "unitSI differs between iterations, so the values make one array only under @si"
	}
	for _, add := range e.Info {
		if err := add(info); err != nil {
			return err
		}
	}
	info["axes"] = nil
	if e.Values == nil {
		return nil
	}
	info["axes"] = describeAxes(e)
	if e, err = e.Padded(ctx); err != nil {
		return err
	}
	a := e.Values
	info["dtype"], info["shape"], info["nbytes"] = a.DType().Name(), shapeOf(a), array.ByteLen(a)
	info["entry_shape"] = shapeOf(a)[min(1, len(a.Shape())):]
	if e.IsVariable() || tooLarge(e) != nil {
		info["nbytes"] = nil
	}
	if fields := fieldsOf(a.DType()); fields != nil {
		info["fields"] = fields
	}
	if y, x, ok := e.ImageAxes(); ok {
		info["geometry"] = map[string]any{"file": orNull(e.Geometry), "centre": []float64{y.Beam, x.Beam}, "pixel_size": []float64{y.Pitch, x.Pitch}}
	}
	if e.Element != nil && e.Element.EnumNames() != nil {
		info["enum"] = e.Element.EnumNames()
	}
	for _, f := range format.Formats {
		if f.Info == nil || !f.Accepts(e) {
			continue
		}
		described, err := f.Info(ctx, e)
		if err != nil {
			return err
		}
		if described != nil {
			info[f.Name] = described
		}
	}
	return nil
}

func shapeOf(a array.Array) []int64 { return append([]int64{}, a.Shape()...) }

func formXattrs(a array.Array) []Xattr {
	if a == nil {
		return nil
	}
	shape, _ := format.CompactJSON(shapeOf(a)) // integers always encode
	return []Xattr{{"user.dtype", a.DType().Name()}, {"user.shape", string(shape)}}
}

func fieldsOf(t array.DType) []map[string]any {
	var fields []map[string]any
	for _, field := range t.Fields {
		described := map[string]any{"name": field.Name, "dtype": field.Type.String(), "offset": field.Offset}
		if len(field.Shape) > 0 {
			described["shape"] = field.Shape
		}
		if len(field.Type.Fields) > 0 {
			described["fields"] = fieldsOf(field.Type)
		}
		fields = append(fields, described)
	}
	return fields
}
