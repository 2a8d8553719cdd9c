package adios

import (
	"context"
	"encoding/binary"
	"slices"

	"runfs/bp"
	"runfs/internal/array"
	"runfs/internal/datafile"
	"runfs/internal/fault"
	"runfs/internal/h5"
)

// Variable is one variable in one step, as a datafile.Dataset.
type Variable struct {
	*bp.Variable
	File *File
	Step int
}

func dtypeOf(t bp.Type) array.DType {
	kind := array.Complex
	switch {
	case t <= bp.Int64:
		kind = array.Int
	case t <= bp.Uint64:
		kind = array.Uint
	case t <= bp.LongDouble:
		kind = array.Float
	}
	return array.DType{Kind: kind, Size: int(t.Size())}
}

// Form is datafile.Dataset's. The variable must have no Err.
func (v Variable) Form() datafile.Form {
	form := datafile.Form{Element: h5.Text, Shape: v.Shape, Rank: len(v.Shape)}
	if v.Type != bp.String {
		form.Element = datafile.Element{DType: dtypeOf(v.Type)}
	}
	return form
}

// Rows is datafile.Dataset's.
func (v Variable) Rows() int64 { return array.Count(v.Shape[:min(1, len(v.Shape))]) }

// Files names the dataset.
func (v Variable) Files(_, _ int64) []string { return []string{v.File.Location.String()} }

// HasBlocks is false for values, which lie in the metadata.
func (v Variable) HasBlocks() bool { return v.Kind == bp.GlobalArray || v.Kind == bp.LocalArray }

// Select is datafile.Dataset's.
func (v Variable) Select(region array.Region) array.Array {
	if v.HasBlocks() {
		return newSelection(v, region)
	}
	return array.Slice(values{v}, region)
}

// Blocks reads the step's metadata, unless the cache has the variable's blocks.
func (v Variable) Blocks(ctx context.Context) (*bp.Array, error) {
	d, err := v.File.dataset(ctx)
	if err != nil {
		return nil, err
	}
	a, err := d.Array(ctx, v.Step, v.Name)
	if err == nil && (a.Kind != v.Kind || a.Type != v.Type || !slices.Equal(a.Shape, v.Shape)) {
		err = fault.New(fault.ErrChanged, "%s was written anew since it was opened", v.File.Location)
	}
	return a, err
}

// values is the array of a variable that has no blocks.
type values struct{ variable Variable }

func (v values) DType() array.DType { return v.variable.Form().Element.DType }
func (v values) Shape() []int64     { return v.variable.Shape }

func (v values) all(ctx context.Context) ([][]byte, error) {
	if v.variable.Kind == bp.GlobalValue {
		return [][]byte{v.variable.Value}, nil
	}
	a, err := v.variable.Blocks(ctx)
	if err != nil {
		return nil, err
	}
	return a.Values, nil
}

func (v values) Read(ctx context.Context, first int64, dst []byte) error {
	if v.variable.Type == bp.String {
		return fault.New(fault.ErrUnsupported, "%s is text, which has no fixed size", v.variable.Name)
	}
	all, err := v.all(ctx)
	for ; err == nil && len(dst) > 0; first++ {
		dst = dst[copy(dst, all[first]):]
	}
	return err
}

func (v values) Items(ctx context.Context, first int64, dst []array.Item) error {
	all, err := v.all(ctx)
	for i := range dst {
		dst[i] = array.Item{Data: binary.LittleEndian.AppendUint64(nil, uint64(first)+uint64(i)), Parts: all}
	}
	return err
}
