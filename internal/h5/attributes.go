package h5

import (
	"bytes"
	"maps"

	"runfs/hdf"
	"runfs/internal/array"
	"runfs/internal/datafile"
	"runfs/internal/fault"
)

// Attributes are an object's attributes, by name.
type Attributes map[string]hdf.Attribute

// AttributesOf merges the attributes of objects. A later object wins a clash.
func AttributesOf(objects ...*hdf.Object) (Attributes, error) {
	merged := Attributes{}
	for _, object := range objects {
		list, err := object.Attributes()
		if err != nil {
			return nil, err
		}
		for _, attribute := range list {
			// A failure that may pass must not be kept as an attribute that cannot be read.
			if attribute.Err != nil && !fault.IsMalformed(attribute.Err) {
				return nil, attribute.Err
			}
			merged[attribute.Name] = attribute
		}
	}
	return merged, nil
}

// Attributes is AttributesOf for the objects at those paths.
func (f *File) Attributes(paths ...string) (Attributes, error) {
	merged := Attributes{}
	for _, path := range paths {
		object, err := f.Object(path)
		if err != nil {
			return nil, err
		}
		own, err := AttributesOf(object)
		if err != nil {
			return nil, err
		}
		maps.Copy(merged, own)
	}
	return merged, nil
}

// Value is an attribute as a value for JSON, or nil if it is absent, null or unreadable.
func (a Attributes) Value(name string) any {
	attribute, ok := a[name]
	if !ok || attribute.Err != nil || attribute.Null {
		return nil
	}
	return valuesOf(attribute.Values.Type, attribute.Shape, attribute.Values.Data, attribute.Values.Parts)
}

// Unreadable reports whether an attribute is there but cannot be read, or may be one whose name is lost.
func (a Attributes) Unreadable(name string) bool { return a[name].Err != nil || a[""].Err != nil }

// MayHave reports whether an attribute is there, or may be one whose name is lost.
func (a Attributes) MayHave(name string) bool { return a.Has(name) || a.Unreadable(name) }

// Has reports whether an attribute is known to be there.
func (a Attributes) Has(name string) bool { _, has := a[name]; return has }

// Failure is why an attribute that is there cannot be read.
func (a Attributes) Failure(name string) error { return a[name].Err }

// Values returns the attributes that can be read, and why the others cannot.
func (a Attributes) Values() (values map[string]any, failures map[string]string) {
	values, failures = map[string]any{}, map[string]string{}
	for name, attribute := range a {
		if attribute.Err != nil {
			failures[name] = attribute.Err.Error()
		} else {
			values[name] = a.Value(name)
		}
	}
	return values, failures
}

// Text is an attribute that is one string, alone or in a list. Unlike Value, it keeps bytes that are not UTF-8.
func (a Attributes) Text(name string) (string, bool) {
	value := a.Value(name)
	if list, ok := value.([]any); ok && len(list) == 1 {
		value = list[0]
	}
	if _, ok := value.(string); !ok {
		return "", false
	}
	stored := a[name].Values
	t, text := stored.Type, stored.Data
	for t.Class == hdf.Array || t.Class == hdf.Sequence {
		if t.Class == hdf.Sequence {
			text = partOf(text, stored.Parts)
		}
		t = t.Base
	}
	if t.Variable() {
		text = partOf(text, stored.Parts)
	}
	return string(bytes.TrimRight(text, "\x00")), true
}

// Fixed is the type and the bytes of an attribute whose elements have a fixed size.
func (a Attributes) Fixed(name string) (datafile.Element, []byte, bool) {
	attribute, ok := a[name]
	if !ok || attribute.Err != nil || attribute.Null || attribute.Values.Type.Variable() {
		return datafile.Element{}, nil, false
	}
	element, _ := elementOf(attribute.Values.Type)
	return element.general(), attribute.Values.Data, true
}

// Numbers is an attribute of real numbers, flattened.
func (a Attributes) Numbers(name string) ([]float64, bool) {
	element, data, ok := a.Fixed(name)
	if !ok {
		return nil, false
	}
	return array.Float64s(element.DType, data)
}
