package detector

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/index"
	"runfs/internal/labelled"
	"runfs/internal/run"
)

// The names of axes, which are EXtra-data's.
const (
	moduleAxis = "module"
	gainAxis   = "data_gain"
	ssAxis     = "slow_scan"
	fsAxis     = "fast_scan"
)

// key is a key of all modules. One of them gives its type, shape and units.
type key struct {
	detector *Detector
	name     string
	example  labelled.Entries // with no rows
	source   *run.Source      // the example's
}

// Key is run.Backend.Key.
func (d *Detector) Key(name string) (run.Key, error) {
	if d.runs != nil {
		return d.joinedKey(name)
	}
	return d.key(name)
}

func (d *Detector) key(name string) (*key, error) {
	var failure error
	for _, i := range d.examples() {
		if m := d.modules[i]; slices.Contains(m.keys, name) {
			example, err := entriesOf(m.source, name, new(index.Index).All())
			if !fault.IsMalformed(err) {
				return &key{d, name, example, m.source}, err
			}
			failure = cmp.Or(failure, err)
		}
	}
	for _, m := range d.modules {
		failure = cmp.Or(failure, m.broken)
	}
	return nil, cmp.Or(failure, d.refusal, fmt.Errorf("no module of %s has %s", d.source.Name, name))
}

// entriesOf is some rows of a module's key.
func entriesOf(source *run.Source, name string, rows *index.Rows) (labelled.Entries, error) {
	k, err := source.Key(name)
	if err != nil {
		return labelled.Entries{}, err
	}
	all, err := k.Entries(rows)
	if err != nil {
		return labelled.Entries{}, err
	}
	return all[0], nil
}

func (k *key) Varies() bool { return false }

// frameShape is that of a frame in one module.
func (k *key) frameShape() []int64 {
	shape := k.example.EntryShape()
	if len(shape) > 0 && (k.detector.Kind.cellAxis || shape[0] == 1) {
		return shape[1:]
	}
	return shape
}

// WithRawAxis gives a key's images back the axis of length 1 that raw modules store them with.
func (d *Detector) WithRawAxis(e labelled.Entries) (labelled.Entries, error) {
	runs := d.unjoined()
	k, err := runs[max(0, slices.IndexFunc(runs, func(d *Detector) bool { return slices.Contains(d.keys, e.Key) }))].key(e.Key)
	if err != nil || d.Corrected || d.Kind.cellAxis || len(k.frameShape()) < 2 || k.example.EntryShape()[0] != 1 {
		return e, err
	}
	shape := slices.Insert(slices.Clone(e.Values.Shape()), 2, 1)
	return e.Rearrange(func(a array.Array) array.Array { return array.Reshape(a, shape) }), nil
}

// Entries is run.Key.Entries.
func (k *key) Entries(rows *index.Rows) ([]labelled.Entries, error) {
	d := k.detector
	a := &alignment{modules: make([]moduleIndex, len(d.modules))}
	var err error
	if rows.Count > 0 {
		if a, err = d.align(); err != nil {
			return nil, err
		}
	}
	presence := func(there bool, shape []int64) array.Array {
		return d.stack(rows, func(position int) array.Array { return a.presence(position, there, shape) })
	}
	e := labelled.Entries{
		Rows: rows, Element: k.example.Element, Label: k.example.Label, Axes: k.axes(),
		Gaps:    &labelled.Gaps{Where: presence(false, k.frameShape()), AllBits: k.name == d.Kind.MaskKey},
		Vectors: []labelled.Vector{{Name: labelled.Present, Values: presence(true, nil)}},
		Info:    []func(map[string]any) error{func(info map[string]any) error { return k.describe(a, rows, info) }},
	}
	if e.Values, err = k.values(a, rows); err != nil {
		return nil, err
	}
	if e.IsVariable() {
		e.Gaps, e.Refusal = nil, fault.New(fault.ErrUnsupported, "%s is of variable length, so read it from each module", k.name)
	}
	if e.Mask, err = k.mask(a, rows); err != nil {
		return nil, err
	}
	for _, id := range []ID{Pulse, Cell} {
		if slices.Contains(d.keys, d.Kind.keyOf(id)) {
			ids, err := d.ids(a, id, rows)
			if err != nil {
				return nil, err
			}
			e.Vectors = append(e.Vectors, labelled.Vector{Name: id.Vector(), Values: ids})
		}
	}
	return []labelled.Entries{e}, nil
}

// stack takes some rows from an array of all frames for each module, and lays those side by side.
func (d *Detector) stack(rows *index.Rows, layer func(position int) array.Array) array.Array {
	layers := make([]array.Array, len(d.modules))
	for i := range layers {
		all := layer(i)
		layers[i] = array.Take(all, rows.Count, func(entry int64) array.Stretch {
			s := rows.Stretch(entry)
			s.Part = 0 // the index's parts share their rows
			return s
		})
	}
	return array.Stack(layers)
}

// values has zeros for absent modules.
func (k *key) values(a *alignment, rows *index.Rows) (_ array.Array, err error) {
	dtype, shape := k.example.Values.DType(), slices.Concat([]int64{a.frames}, k.frameShape())
	if err := array.CheckSize(dtype, append([]int64{int64(len(a.modules))}, shape...)); err != nil {
		return nil, err
	}
	stacked := k.detector.stack(rows, func(position int) array.Array {
		frames := &moduleFrames{key: k, alignment: a, position: position}
		// The files behind a module must be known before a guest's rights are checked.
		if a.modules[position].rows != nil && k.detector.modules[position].source.Files[0].Eager() {
			if _, failure := frames.read(); !fault.IsMalformed(failure) {
				err = cmp.Or(err, failure)
			}
		}
		return array.Gather(dtype, shape, frames)
	})
	return stacked, err
}

// mask is nil unless the detector has one of the key's shape. A damaged one spoils only what reads it.
func (k *key) mask(a *alignment, rows *index.Rows) (array.Array, error) {
	if !slices.Contains(k.detector.keys, k.detector.Kind.MaskKey) {
		return nil, nil
	}
	mask, err := k.detector.key(k.detector.Kind.MaskKey)
	if fault.IsMalformed(err) {
		return failing(slices.Concat([]int64{rows.Count, int64(len(a.modules))}, k.frameShape()), err), nil
	}
	if err != nil {
		return nil, err
	}
	if t := mask.example.Values.DType(); !t.IsReal() || t.Kind == array.Float || !slices.Equal(mask.frameShape(), k.frameShape()) {
		return nil, nil
	}
	return mask.values(a, rows)
}

func (k *key) axes() []labelled.Axis {
	shape, sensor := k.frameShape(), k.detector.Sensor()
	axes := make([]labelled.Axis, 1+len(shape))
	axes[0].Name = moduleAxis
	if n := len(shape); n >= 2 && shape[n-2] == sensor.SS && shape[n-1] == sensor.FS {
		axes[n-1].Name, axes[n].Name = ssAxis, fsAxis
		if n == 3 && k.detector.Kind.gainPlane {
			axes[1].Name = gainAxis
		}
	}
	return axes
}

// describe adds what the modules say in their own info.json.
func (k *key) describe(a *alignment, rows *index.Rows, info map[string]any) error {
	choice := index.Choice{Trains: make([]uint64, rows.Trains), ValidOnly: k.detector.validOnly}
	for i := range choice.Trains {
		choice.Trains[i] = rows.Train(int64(i))
	}
	files, seen := []string{}, map[string]bool{}
	for i, m := range a.modules {
		if m.index == nil || !slices.Contains(k.detector.modules[i].keys, k.name) {
			continue
		}
		own, err := m.index.Select(context.Background(), choice) // it has no filter, and so reads nothing
		if err != nil {
			return err
		}
		// A module that does not open says why when it is read.
		e, _ := entriesOf(k.detector.modules[i].source, k.name, own)
		described := map[string]any{}
		for _, add := range e.Info {
			if err := add(described); err != nil && !fault.IsMalformed(err) {
				return err
			}
		}
		names, _ := described["files"].([]string)
		for _, name := range names {
			if !seen[name] {
				seen[name], files = true, append(files, name)
			}
		}
	}
	info["files"], info["hdf5_path"] = files, nil
	return nil
}
