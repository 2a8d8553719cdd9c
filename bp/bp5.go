package bp

import (
	"bytes"
	"context"
	"math"
	"math/bits"
)

// recordHeaderSize is a format's ID and a length, padded.
const recordHeaderSize = 24

// recordReader reads the records of one step of BP5: those of each writer's variables, and then those of attributes.
type recordReader struct {
	*stepReader
	record stepRecord
	// subfiles and positions are the step's lists from the index. An outline does without.
	subfiles, positions []byte

	id         formatID
	format     *format
	assemblies map[*format][]*assembly // for each field, once it has been met

	shapes, starts, counts axes
}

func (s *stepReader) readBP5(ctx context.Context, record stepRecord) error {
	r := &recordReader{stepReader: s, record: record, assemblies: map[*format][]*assembly{}}
	if s.only != nil {
		if err := r.readPositions(ctx); err != nil {
			return err
		}
	}
	w, writers := s.window(s.metadata, record.end), int(record.writers)
	defer w.release()
	sizes, err := w.at(ctx, record.start+8, uint64(2*8*writers))
	if err != nil {
		return err
	}
	sizes = bytes.Clone(sizes)
	offset := record.start + 8 + int64(len(sizes))
	var previous []byte // often every writer has the same attributes
	for i := 0; i < writers || i < 2*writers && s.attributes != nil; i++ {
		data, err := w.at(ctx, offset, word(sizes, i))
		switch {
		case err != nil, len(data) == 0:
		case i < writers:
			err = r.readVariables(ctx, data, i)
		case !bytes.Equal(data, previous):
			err, previous = r.readAttributes(ctx, data), append(previous[:0], data...)
		}
		if err != nil {
			return err
		}
		offset += int64(len(data))
	}
	return nil
}

func (r *recordReader) readPositions(ctx context.Context) error {
	size := 8 * r.record.writers * (2*r.record.flushes + 1)
	if size > MaxRecordBytes {
		return r.index.unsupported("step %d has a record of %d bytes, and the limit is %d", r.step, size, MaxRecordBytes)
	}
	r.subfiles, r.positions = make([]byte, 8*r.record.writers), make([]byte, size)
	if err := r.index.read(ctx, r.subfiles, r.record.subfilesAt); err != nil {
		return err
	}
	return r.index.read(ctx, r.positions, r.record.positionsAt)
}

// locate finds a block, whose location counts through the pieces that its writer flushed.
func (r *recordReader) locate(writer int, location uint64) place {
	pieces := r.positions[8*int64(writer)*(2*r.record.flushes+1):]
	for i := int64(0); i < r.record.flushes && location >= word(pieces, 1); i++ {
		location, pieces = location-word(pieces, 1), pieces[16:]
	}
	offset, carry := bits.Add64(word(pieces, 0), location, 0)
	if carry != 0 || word(r.subfiles, writer) > math.MaxUint32 {
		return place{offset: -1}
	}
	return place{subfile: uint32(word(r.subfiles, writer)), offset: int64(offset)}
}

// enter finds a record's format, and returns its struct and what that points to.
func (r *recordReader) enter(ctx context.Context, data []byte) (body region, err error) {
	if len(data) < recordHeaderSize {
		return body, r.damaged("a record has only %d bytes", len(data))
	}
	if id := formatID(data); r.format == nil || id != r.id {
		r.id = id
		r.format, err = r.Dataset.format(ctx, id)
	}
	return newRegion(data[recordHeaderSize:]), err
}

func (r *recordReader) readVariables(ctx context.Context, data []byte, writer int) error {
	body, err := r.enter(ctx, data)
	if err != nil {
		return err
	}
	fields := r.format.variables
	assemblies := r.assemblies[r.format]
	if assemblies == nil {
		assemblies = make([]*assembly, len(fields))
		r.assemblies[r.format] = assemblies
	}
	// The fields of variables that this step lacks hold what an earlier one left there.
	present := body.follow(body.u64(r.format.bitWords), body.u64(r.format.bitCount), 8)
	body.failed = body.failed || fields == nil
	for at := 0; at < len(present)/8 && !body.failed; at++ {
		for left := word(present, at); left != 0 && !body.failed; left &= left - 1 {
			i := 64*at + bits.TrailingZeros64(left)
			if body.failed = i >= len(fields); body.failed || fields[i].kind == 0 {
				continue
			}
			if assemblies[i] == nil {
				assemblies[i] = r.assemblyOf(fields[i].name)
			}
			if assemblies[i] != nil {
				r.readVariable(assemblies[i], &fields[i], &body, writer)
			}
		}
	}
	if body.failed {
		return r.damaged("the variables of writer %d cannot be read", writer)
	}
	return nil
}

func (r *recordReader) readVariable(a *assembly, f *variableField, body *region, writer int) {
	switch {
	case f.array == nil && f.Type == String:
		a.addValue(f.kind, f.Type, body.text(body.u64(f.offset)))
	case f.array == nil:
		a.addValue(f.kind, f.Type, body.list(f.offset, 1, uint64(f.Type.storedSize())))
	case f.Type == structure || f.Type == String:
		a.unsupported("is an array of structs or strings")
	default:
		r.readArray(a, f, body, writer)
	}
}

func (r *recordReader) readArray(a *assembly, f *variableField, body *region, writer int) {
	field := func(offset uint64) uint64 { return body.u64(f.offset + offset) }
	axes, shapeAt := field(f.array.rank), field(f.array.shape)
	if axes == 0 || axes > MaxAxes {
		a.unsupported("has %d axes, and 1 to %d are read", axes, MaxAxes)
		return
	}
	rank, isGlobal := int(axes), f.kind == GlobalArray && shapeAt != 0
	if isGlobal {
		shape := body.follow(shapeAt, axes, 8)
		if body.failed || !a.addShape(f.Type, r.shapes.read(shape, rank, 1, r.columnMajor)) {
			return
		}
	}
	blocks := field(f.array.blocks)
	counts, locations := body.follow(field(f.array.counts), blocks, 8*axes), body.follow(field(f.array.locations), blocks, 8)
	var starts, sizes []byte
	if isGlobal && a.joined < 0 {
		starts = body.follow(field(f.array.starts), blocks, 8*axes)
	}
	if f.array.hasOperator {
		sizes = body.follow(field(f.array.sizes), blocks, 8)
	}
	for i := 0; i < int(blocks) && !body.failed; i++ {
		var where place
		if r.only != nil {
			where = r.locate(writer, word(locations, i))
		}
		if sizes != nil {
			where.operator, where.size = namedByBlock, int64(word(sizes, i))
		}
		var start []uint64
		if starts != nil {
			start = r.starts.read(starts[8*rank*i:], rank, 1, r.columnMajor)
		}
		if count := r.counts.read(counts[8*rank*i:], rank, 1, r.columnMajor); isGlobal {
			a.addBlock(start, count, where)
		} else {
			a.addLocalBlock(f.Type, count, where)
		}
	}
}

// attributeList names the fields of a list of attributes, and of its items.
type attributeList struct{ count, pointer, item, length string }

var (
	numberAttributes = attributeList{"PrimAttrCount", "PrimAttrs", "PrimAttr", "TotalElementSize"}
	stringAttributes = attributeList{"StrAttrCount", "StrAttrs", "StrAttr", "ElementCount"}
)

func (r *recordReader) readAttributes(ctx context.Context, data []byte) error {
	body, err := r.enter(ctx, data)
	if err != nil {
		return err
	}
	if kind := r.format.structs[0].name; string(kind) != "GenericAttributes" {
		return r.metadata.unsupported("step %d has attributes in a record of the kind %q", r.step, kind)
	}
	if !r.readList(&body, numberAttributes) || !r.readList(&body, stringAttributes) {
		return r.damaged("its attributes cannot be read")
	}
	return nil
}

func (r *recordReader) readList(body *region, list attributeList) bool {
	// A name's first byte is '0' and the type, and this much more for a list.
	const listCode = 18
	var countAt, pointerAt, nameAt, lengthAt, valuesAt uint64
	item := r.format.layout([]byte(list.item))
	if !r.format.structs[0].offsets([]string{list.count, list.pointer}, &countAt, &pointerAt) ||
		!item.offsets([]string{"name", list.length, "Values"}, &nameAt, &lengthAt, &valuesAt) {
		return false
	}
	for at, count := body.u64(pointerAt), body.u64(countAt); count > 0 && !body.failed; at, count = at+item.size, count-1 {
		name, length, values := body.text(body.u64(at+nameAt)), body.u64(at+lengthAt), body.u64(at+valuesAt)
		if len(name) == 0 {
			return false
		}
		code := int(name[0]) - '0'
		t, known := typeOf(code % listCode)
		a := Attribute{Name: string(name[1:]), Type: t, IsList: code > listCode}
		switch {
		case !known || (t == String) != (list == stringAttributes):
			return false
		case t == String:
			for pointers := (cursor{rest: body.follow(values, length, 8)}); len(pointers.rest) > 0; {
				a.Strings = append(a.Strings, string(body.text(pointers.u64())))
			}
			a.IsList = a.IsList || length != 1
		case length%uint64(t.storedSize()) != 0:
			return false
		default:
			a.Numbers, a.IsList = t.appendValues(nil, body.follow(values, length, 1)), length != uint64(t.storedSize())
		}
		r.attributes[a.Name] = a
	}
	return !body.failed
}
