package bp

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
)

// What a shape may have in place of a length.
const (
	joinedAxis     = math.MaxUint64 - 1
	localValueAxis = math.MaxUint64 - 2
)

// maxBytes leaves room for an offset to be added to the size of an array.
const maxBytes = 1 << 61

// Outline reads all the metadata of a step, and keeps none of it.
func (d *Dataset) Outline(ctx context.Context, step int) (Outline, error) {
	s := &stepReader{Dataset: d, step: step, attributes: map[string]Attribute{}}
	if err := s.read(ctx); err != nil {
		return Outline{}, err
	}
	isTooLong := func(name string) bool { return len(name) > MaxNameBytes }
	variables, attributes := slices.Sorted(maps.Keys(s.variables)), slices.Sorted(maps.Keys(s.attributes))
	if slices.ContainsFunc(variables, isTooLong) || slices.ContainsFunc(attributes, isTooLong) {
		return Outline{}, d.metadata.unsupported("step %d has a name of more than %d bytes", step, MaxNameBytes)
	}
	var outline Outline
	for _, name := range variables {
		outline.Variables = append(outline.Variables, s.variables[name].variable())
	}
	for _, name := range attributes {
		outline.Attributes = append(outline.Attributes, s.attributes[name])
	}
	return outline, nil
}

// stepReader goes through the metadata of a step, for its outline or for the blocks of some variables.
type stepReader struct {
	*Dataset
	step       int
	only       map[string]*Array    // nil for an outline
	attributes map[string]Attribute // nil but for an outline
	variables  map[string]*assembly
}

func (s *stepReader) read(ctx context.Context) error {
	if s.step < 0 || s.step >= s.Steps() {
		return fmt.Errorf("%s has %d steps, so none has the number %d", s.Name, s.Steps(), s.step)
	}
	records, read := s.records[s.step:][:1], s.readBP5
	if s.flatten {
		records = s.records
	}
	if s.Engine == 4 {
		read = s.readBP4
	}
	s.variables = map[string]*assembly{}
	for _, record := range records {
		if err := read(ctx, record); err != nil {
			return err
		}
	}
	return nil
}

func (s *stepReader) damaged(format string, args ...any) error {
	return s.metadata.damaged("step %d: %s", s.step, fmt.Sprintf(format, args...))
}

// assemblyOf is nil for a variable that is not wanted.
func (s *stepReader) assemblyOf(name []byte) *assembly {
	array := s.only[string(name)]
	if s.only != nil && array == nil {
		return nil
	}
	a := s.variables[string(name)]
	if a == nil {
		a = &assembly{Variable: Variable{Name: string(name)}, step: s, array: array, joined: -1}
		s.variables[a.Name] = a
	}
	return a
}

// assembly puts a variable together from what its writers say.
type assembly struct {
	Variable
	step   *stepReader
	array  *Array // takes the blocks; nil for an outline
	joined int    // the axis along which blocks follow each other, or -1
	blocks int    // that have elements
}

func (a *assembly) damaged(format string, args ...any) {
	if a.Err == nil {
		a.Err = a.step.damaged("%s %s", a.Name, fmt.Sprintf(format, args...))
	}
}

func (a *assembly) unsupported(format string, args ...any) {
	if a.Err == nil {
		a.Err = a.step.metadata.unsupported("step %d: %s %s", a.step.step, a.Name, fmt.Sprintf(format, args...))
	}
}

// declare reports whether a writer agrees with those before it.
func (a *assembly) declare(kind Kind, t Type, axes int) bool {
	// BP4 cannot tell an empty global array from an empty local one.
	if a.Kind == 0 || a.Kind == LocalArray && a.blocks == 0 {
		a.Kind, a.Type, a.Shape, a.joined = kind, t, make([]int64, axes), -1
	}
	if a.Kind != kind || a.Type != t || len(a.Shape) != axes {
		a.damaged("differs in kind, type or rank between its blocks")
	}
	return a.Err == nil
}

func (a *assembly) countBlock() bool {
	if a.blocks++; a.blocks > MaxBlocks {
		a.unsupported("has more than %d blocks", MaxBlocks)
	}
	return a.Err == nil
}

func (a *assembly) addValue(kind Kind, t Type, stored []byte) {
	if kind == GlobalValue {
		if a.declare(kind, t, 0) && a.Value == nil {
			a.Value = t.appendValues([]byte{}, stored)
		}
	} else if a.declare(kind, t, 1) && a.countBlock() {
		a.Shape[0]++
		if a.array != nil {
			a.array.Values = append(a.array.Values, t.appendValues(nil, stored))
		}
	}
}

// addShape takes what a writer says of a global array, and reports whether its blocks must be added too.
func (a *assembly) addShape(t Type, shape []uint64) bool {
	isFirst := a.Kind != GlobalArray
	if !a.declare(GlobalArray, t, len(shape)) {
		return false
	}
	if joined := slices.Index(shape, joinedAxis); isFirst {
		a.joined = joined
	} else if joined != a.joined {
		a.damaged("is joined along different axes")
	}
	for axis, length := range shape {
		if axis != a.joined {
			a.Shape[axis] = max(a.Shape[axis], int64(min(length, maxBytes+1)))
		}
	}
	return a.Err == nil && (a.array != nil || a.joined >= 0)
}

// addLocalBlock adds rows to a local array.
func (a *assembly) addLocalBlock(t Type, count []uint64, where place) {
	if slices.Contains(count, 0) && a.Kind != 0 || !a.declare(LocalArray, t, len(count)) {
		return
	}
	for axis := 1; axis < len(count); axis++ {
		if length := int64(min(count[axis], maxBytes+1)); a.blocks == 0 {
			a.Shape[axis] = length
		} else if length != a.Shape[axis] {
			a.unsupported("is a local array whose blocks have rows of different shapes")
		}
	}
	a.joined = 0
	a.addBlock(nil, count, where)
}

// addBlock ignores the start of a block that follows the one before it.
func (a *assembly) addBlock(start, count []uint64, where place) {
	if slices.Contains(count, 0) || !a.countBlock() {
		return
	}
	for axis, length := range count {
		var from uint64
		if axis == a.joined {
			from = uint64(a.Shape[axis])
		} else if a.joined < 0 {
			from = start[axis]
		}
		if max(from, length) > maxBytes {
			a.damaged("has a block of %d values from %d on", length, from)
			return
		}
		if axis == a.joined {
			a.Shape[axis] += int64(length)
		}
		if a.array != nil {
			a.array.edges = append(a.array.edges, edge{int64(from), int64(from + length)})
		}
	}
	if a.array != nil {
		a.array.places = append(a.array.places, where)
	}
}

// variable is the result, once every writer has had its say.
func (a *assembly) variable() Variable {
	if a.Kind == 0 {
		a.damaged("has no block")
	}
	total := uint64(max(1, a.Type.storedSize()))
	for _, length := range a.Shape {
		var high uint64
		if high, total = bits.Mul64(total, uint64(max(1, length))); high != 0 || total > maxBytes {
			a.unsupported("has the shape %v, which is too large", a.Shape)
		}
	}
	if a.Err != nil {
		return Variable{Name: a.Name, Err: a.Err}
	}
	return a.Variable
}

// axes is a number for each axis of an array.
type axes [MaxAxes]uint64

// read takes every stride-th word, and puts the slowest axis first.
func (a *axes) read(words []byte, rank, stride int, columnMajor bool) []uint64 {
	for axis := range rank {
		a[axis] = word(words, axis*stride)
	}
	if columnMajor {
		slices.Reverse(a[:rank])
	}
	return a[:rank]
}
