// Package nexus reads how a diffraction experiment was set up from a NeXus file (NXmx).
package nexus

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"runfs/hdf"
	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/h5"
	"runfs/internal/quantity"
)

// maxValues bounds a field, which has at most a value for each image.
const maxValues = 1 << 22

// reader reads fields by their absolute paths. What is absent is empty. What is wrong in the file is empty
// too, and becomes a note.
type reader struct {
	ctx   context.Context // of the one call that it serves
	file  *h5.File
	notes []string
	noted int   // repeats too
	err   error // a failure that may pass, after which nothing that was read counts
}

func (r *reader) note(format string, args ...any) {
	r.noted++
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.notes, text) {
		r.notes = append(r.notes, text)
	}
}

// failed reports whether there is an error, and keeps it.
func (r *reader) failed(err error) bool {
	switch {
	case err == nil, fault.IsAbsent(err):
	case fault.IsMalformed(err):
		r.note("%v", err)
	case r.err == nil:
		r.err = err
	}
	return err != nil
}

func (r *reader) object(at string) *hdf.Object {
	if !path.IsAbs(at) { // below a group that is absent
		return nil
	}
	object, err := r.file.Object(at)
	if r.failed(err) {
		return nil
	}
	return object
}

func (r *reader) attributes(at string) h5.Attributes {
	object := r.object(at)
	if object == nil {
		return nil
	}
	attributes, err := h5.AttributesOf(object)
	r.failed(err)
	return attributes
}

func (r *reader) textAttribute(at, name string) string {
	text, _ := r.attributes(at).Text(name)
	return strings.TrimSpace(text)
}

func (r *reader) names(group string) []string {
	object := r.object(group)
	if object == nil || object.Kind() != hdf.KindGroup {
		return nil
	}
	links, err := object.Links()
	r.failed(err)
	names := make([]string, len(links))
	for i, link := range links {
		names[i] = link.Name
	}
	return names
}

// groups finds the members of a class or, if there is none, the member with the usual name.
func (r *reader) groups(parent, class, usual string) []string {
	var found []string
	for _, name := range r.names(parent) {
		if at := path.Join(parent, name); r.textAttribute(at, "NX_class") == class {
			found = append(found, at)
		}
	}
	if at := path.Join(parent, usual); found == nil && r.object(at) != nil {
		return []string{at}
	}
	return found
}

// group is the only one of groups, or "none", below which nothing is found.
func (r *reader) group(parent, class, usual string) string {
	found := r.groups(parent, class, usual)
	if len(found) > 1 {
		r.note("%s has %d groups of class %s, and runfs does not choose", parent, len(found), class)
	}
	if len(found) != 1 {
		return "none"
	}
	return found[0]
}

// first is the first of the paths that exists.
func (r *reader) first(paths ...string) string {
	if i := slices.IndexFunc(paths, func(at string) bool { return r.object(at) != nil }); i >= 0 {
		return paths[i]
	}
	return "none"
}

func (r *reader) dataset(at string) *h5.Dataset {
	object := r.object(at)
	if object == nil {
		return nil
	}
	dataset, err := r.file.DatasetOf(object)
	if r.failed(err) || r.failed(dataset.CheckSize()) {
		return nil
	}
	return dataset
}

func (r *reader) text(at string) string {
	dataset := r.dataset(at)
	if dataset == nil {
		return ""
	}
	texts, err := dataset.Strings()
	if r.failed(err) || len(texts) != 1 {
		return ""
	}
	return strings.TrimSpace(texts[0])
}

// numbers are all of a field, flattened.
func (r *reader) numbers(at string) []float64 {
	dataset := r.dataset(at)
	if dataset == nil {
		return nil
	}
	t, count := dataset.Element.DType, array.Count(dataset.Shape)
	if !t.IsReal() || count == 0 || count > maxValues || dataset.HDF.Null() {
		r.note("%s is not from 1 to %d numbers", at, maxValues)
		return nil
	}
	data := make([]byte, count*int64(t.Size))
	if r.failed(dataset.Select(array.Whole(dataset.Shape)).Read(r.ctx, 0, data)) {
		return nil
	}
	values := make([]float64, count)
	for i := range values {
		values[i] = array.Float64At(t, data, i)
	}
	return values
}

// measured is numbers in a unit. Assumed is the unit of a field that names none; if it is empty, that is refused.
func (r *reader) measured(at string, unit quantity.Unit, assumed string) []float64 {
	values := r.numbers(at)
	if values == nil {
		return nil
	}
	if named := r.textAttribute(at, "units"); named != "" {
		assumed = named
	}
	return r.converted(at, values, assumed, unit)
}

func (r *reader) converted(at string, values []float64, from string, to quantity.Unit) []float64 {
	factor, err := to.Per(from)
	switch {
	case from == "":
		r.note("%s has no units", at)
		return nil
	case err != nil:
		r.note("%s: %v", at, err)
		return nil
	}
	for i := range values {
		values[i] *= factor
	}
	return values
}

func varies(values []float64) bool {
	return slices.ContainsFunc(values, func(x float64) bool { return x != values[0] })
}

// constant is measured for a field that must be the same for all images: one number, or none.
func (r *reader) constant(at string, unit quantity.Unit, assumed string) []float64 {
	values := r.measured(at, unit, assumed)
	if varies(values) {
		r.note("%s is not the same for all images", at)
		return nil
	}
	return values[:min(1, len(values))]
}
