package selector

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"runfs/hdf"
	"runfs/internal/array"
	"runfs/internal/convention"
	"runfs/internal/fault"
	"runfs/internal/h5"
	"runfs/internal/inputs"
	"runfs/internal/labelled"
	"runfs/internal/names"
	"runfs/internal/run/detector"
	"runfs/internal/view"
)

// maxRowIDs is as many as @by makes groups.
const maxRowIDs = 1_000_000

// idNames is the datasets that may say which entries each row of /data is for.
var idNames = []string{"cell_id", "pulse_id", "entry"}

func npyOperand(ctx context.Context, v view.View, name string) (operand, error) {
	file, err := v.Inputs.Find(ctx, names.Unescape(name), "")
	if err != nil {
		return nil, err
	}
	values, err := file.NPY(ctx)
	if err != nil {
		return nil, err
	}
	return wholeOperand(file, file.Kept(array.Convert(values, array.Float64))), nil
}

// wholeOperand is an array that goes with every entry of a key, or with all of a dataset.
func wholeOperand(file inputs.File, values array.Array) operand {
	return func(_ context.Context, e labelled.Entries) (labelled.Entries, error) {
		shape := e.Values.Shape()
		if e.Rows != nil {
			shape = e.EntryShape()
		}
		return labelled.Entries{Values: values}, checkBroadcast(file.Location.String(), values.Shape(), shape)
	}
}

func hdf5Operand(ctx context.Context, v *Narrowed, name string) (operand, error) {
	file, err := v.Inputs.Find(ctx, names.Unescape(name), "")
	if err != nil {
		return nil, err
	}
	t, err := readTable(ctx, file)
	if fault.IsMalformed(err) {
		err = refuse("%w", err)
	}
	switch {
	case err != nil:
		return nil, err
	case t.idName == "":
		return wholeOperand(file, t.values), nil
	}
	idsOf, err := idsNamed(v.View, t.idName)
	if err != nil {
		return nil, refuse("%s has /%s: %w", file.Location, t.idName, err)
	}
	v.Held += 16 * int64(len(t.rows))
	return func(_ context.Context, e labelled.Entries) (labelled.Entries, error) {
		ids := idsOf(e)
		if ids == nil {
			return e, refuse("%s has /%s, and these entries have none", file.Location, t.idName)
		}
		if err := checkBroadcast("a row of "+file.Location.String(), t.values.Shape()[1:], e.EntryShape()); err != nil {
			return e, err
		}
		rows := labelled.Entries{Values: t.values}.Lookup(array.Recent(array.Map(ids, array.Int64, t.findRows)), true)
		return labelled.Entries{Values: labelled.AlongEntries(rows.AsFloats(), len(e.Values.Shape()))}, nil
	}, nil
}

// idsNamed returns what gives each entry's ID of that kind in 8 bytes, or nil.
func idsNamed(v view.View, name string) (func(labelled.Entries) array.Array, error) {
	if name == "entry" {
		return func(e labelled.Entries) array.Array {
			if len(e.Values.Shape()) == 0 {
				return nil
			}
			return e.EntryPositions()
		}, nil
	}
	if v.Key == nil {
		return nil, errors.New("a dataset has no such IDs")
	}
	id, own := detector.Cell, labelled.OwnCellIDs
	if name == "pulse_id" {
		id, own = detector.Pulse, labelled.OwnPulseIDs
	}
	return func(e labelled.Entries) array.Array { return cmp.Or(e.Vector(id.Vector()), e.Vector(own)) }, detector.CheckIDs(v.Source, v.Key.Name, id)
}

// table is the /data of an input, and perhaps the ID of each of its rows.
type table struct {
	values array.Array
	idName string
	rows   []idRow // by ID
}

type idRow struct {
	id  uint64
	row int64
}

func (t table) findRows(dst, ids []byte) {
	rows := array.View[int64](dst)
	for i, id := range array.View[uint64](ids) {
		at, found := slices.BinarySearchFunc(t.rows, id, func(r idRow, id uint64) int { return cmp.Compare(r.id, id) })
		rows[i] = array.NoRow
		if found {
			rows[i] = t.rows[at].row
		}
	}
}

func readTable(ctx context.Context, file inputs.File) (t table, _ error) {
	opened, err := file.HDF5()
	if err != nil {
		return t, err
	}
	data, err := ownDataset(ctx, opened, "data")
	if err != nil {
		return t, err
	}
	t.values = file.Kept(data.AsFloats())
	for _, name := range idNames {
		switch has, err := opened.Has(name); {
		case err != nil:
			return t, err
		case has && t.idName != "":
			return t, refuse("%s has both /%s and /%s, and only one may say which row an entry takes", file.Location, t.idName, name)
		case has:
			t.idName = name
		}
	}
	if t.idName == "" {
		return t, nil
	}
	ids, err := ownDataset(ctx, opened, t.idName)
	if err == nil {
		t.rows, err = readRowIDs(ctx, file.Location.String()+": /"+t.idName, ids.Values, t.values.Shape())
	}
	return t, err
}

// ownDataset is a dataset of real numbers that lie in the file itself, marked and unpacked as the tree would show it.
func ownDataset(ctx context.Context, file *h5.File, name string) (e labelled.Entries, _ error) {
	d, err := file.Dataset("/" + name)
	switch {
	case fault.IsAbsent(err):
		return e, refuse("%s has no dataset /%s of its own", file.Location, name)
	case err != nil:
		return e, err
	case d.HDF.Storage().Layout == hdf.Virtual || len(d.HDF.RawFiles()) > 0:
		return e, refuse("%s has its values elsewhere, and an input may name no other file", d)
	}
	root, err := file.Root()
	if err != nil {
		return e, err
	}
	e, err = (&convention.Place{File: file, Object: root}).Child(name, d.HDF.Object()).Entries(ctx, d)
	switch {
	case err != nil:
		return e, err
	case e.Values == nil || !e.Values.DType().IsReal():
		return e, refuse("%s holds no real numbers", d)
	}
	return e, array.CheckSize(array.Float64, e.Values.Shape())
}

func readRowIDs(ctx context.Context, title string, ids array.Array, dataShape []int64) ([]idRow, error) {
	switch kind := ids.DType().Kind; {
	case len(dataShape) == 0 || !slices.Equal(ids.Shape(), dataShape[:1]):
		return nil, refuse("%s has the shape %v, and needs one ID for each row of /data, which has %v", title, ids.Shape(), dataShape)
	case kind != array.Int && kind != array.Uint:
		return nil, refuse("%s has values of type %v, not integers", title, ids.DType())
	case dataShape[0] > maxRowIDs:
		return nil, fault.New(fault.ErrTooLarge, "%s has more IDs than the limit of a million", title)
	}
	data, rows := make([]byte, 8*dataShape[0]), make([]idRow, dataShape[0])
	err := array.Convert(ids, array.Uint64).Read(ctx, 0, data)
	if errors.Is(err, fault.ErrRange) {
		err = refuse("%s has a negative ID", title)
	}
	if err != nil {
		return nil, err
	}
	for i, id := range array.View[uint64](data) {
		rows[i] = idRow{id, int64(i)}
	}
	slices.SortFunc(rows, func(a, b idRow) int { return cmp.Compare(a.id, b.id) })
	for i := 1; i < len(rows); i++ {
		if rows[i].id == rows[i-1].id {
			return nil, refuse("%s has %d twice", title, rows[i].id)
		}
	}
	return rows, nil
}
