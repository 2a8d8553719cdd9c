package convention

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"runfs/hdf"
	"runfs/internal/array"
	"runfs/internal/labelled"
)

const (
	noAxis = "."
	// maxDefaults ends a cycle of groups that name each other.
	maxDefaults = 32
)

// nxdataAxes is those against which a NeXus viewer plots a signal.
func (r *reader) nxdataAxes(ctx context.Context, p *Place, shape []int64) []labelled.Axis {
	if !r.hasClass(p.Parent, "NXdata") || !r.isSignal(p) && !slices.Contains(r.texts(p.Parent, "auxiliary_signals"), p.Name) {
		return nil
	}
	return r.plotAxes(ctx, p.Parent, p, shape)
}

// isSignal also knows older files, in which the field itself says so.
func (r *reader) isSignal(p *Place) bool {
	if name := r.attribute(p.Parent, "signal"); name != "" {
		return name == p.Name
	}
	rank, ok := r.wholeNumber(p, "signal")
	return ok && rank == 1
}

// texts is an attribute that is a string, or a list of them.
func (r *reader) texts(p *Place, name string) (texts []string) {
	value := r.attributes(p).Value(name)
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, item := range list {
		text, ok := item.(string)
		if !ok {
			return nil
		}
		texts = append(texts, strings.TrimSpace(text))
	}
	return texts
}

// wholeNumber is an attribute that is one, also as text.
func (r *reader) wholeNumber(p *Place, name string) (int, bool) {
	if numbers, _ := r.attributes(p).Numbers(name); len(numbers) == 1 {
		return int(numbers[0]), float64(int(numbers[0])) == numbers[0]
	}
	n, err := strconv.Atoi(r.attribute(p, name))
	return n, err == nil
}

func (r *reader) axisNames(group, signal *Place) []string {
	names := r.texts(group, "axes")
	if names == nil {
		names = r.texts(signal, "axes")
	}
	if len(names) != 1 || r.has(group, names[0]) {
		return names
	}
	names = strings.Split(strings.ReplaceAll(strings.Trim(names[0], "[]"), ":", ","), ",")
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	return names
}

func (r *reader) plotAxes(ctx context.Context, group, signal *Place, shape []int64) []labelled.Axis {
	names, axes := r.axisNames(group, signal), make([]labelled.Axis, len(shape))
	// An axis that says where it belongs goes before one that is placed by the order of the list.
	for _, stated := range []bool{true, false} {
		for i, name := range names {
			at, hasIndex := r.wholeNumber(group, name+"_indices")
			if !hasIndex {
				at = i
			}
			if hasIndex == stated && name != noAxis && name != "" && at >= 0 && at < len(axes) && axes[at].Name == "" {
				axes[at] = fitted(middles(r.vector(ctx, r.open(group, name), name), shape[at]), shape[at])
			}
		}
	}
	return axes
}

// middles is for an axis with one more step than the signal, which holds the edges of bins.
func middles(axis labelled.Axis, steps int64) labelled.Axis {
	if axis.Coordinates == nil || array.Len(axis.Coordinates) != steps+1 || !axis.Coordinates.DType().IsReal() {
		return axis
	}
	edges := axis.Floats()
	from := func(start int64) array.Array {
		return array.Slice(edges, array.Region{{Start: start, Step: 1, Count: steps}})
	}
	return labelled.Axis{
		Name: axis.Name, Units: axis.Units, Calendar: axis.Calendar,
		Coordinates: array.Scale(array.Zip(from(0), array.Plus, from(1)), 0.5),
	}
}

// signal is the field that an NXdata plots, or nil.
func (r *reader) signal(group *Place) *Place {
	if group.Object.Kind() != hdf.KindGroup || !r.hasClass(group, "NXdata") {
		return nil
	}
	if name := r.attribute(group, "signal"); name != "" {
		return r.open(group, name)
	}
	links, err := group.Object.Links()
	r.failed(err)
	for _, link := range links {
		field := r.open(group, link.Name)
		if rank, ok := r.wholeNumber(field, "signal"); ok && rank == 1 && field.Object.Kind() == hdf.KindDataset {
			return field
		}
	}
	return nil
}

// DefaultSignal follows the attribute default from the group at the place down to an NXdata. It is nil if that leads to no dataset.
func (p *Place) DefaultSignal() (*Place, error) {
	r := new(reader)
	for i := 0; i < maxDefaults && p != nil && p.Object.Kind() == hdf.KindGroup; i++ {
		if signal := r.signal(p); signal != nil && signal.Object.Kind() == hdf.KindDataset {
			return signal, r.err
		}
		name := r.attribute(p, "default")
		if name == "" {
			break
		}
		p = r.open(p, name)
	}
	return nil, r.err
}

// Curve is the length and the axis of the signal, if the group at the place is an NXdata whose signal has one axis. Else the length is -1.
func (p *Place) Curve(ctx context.Context) (int64, labelled.Axis, error) {
	r := new(reader)
	signal := r.signal(p)
	d := r.dataset(signal)
	if d == nil || len(d.Shape) != 1 {
		return -1, labelled.Axis{}, r.err
	}
	axis := r.plotAxes(ctx, p, signal, d.Shape)[0]
	return d.Shape[0], axis, r.err
}
