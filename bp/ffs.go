package bp

import (
	"bytes"
	"context"
	"encoding/binary"
	"strconv"

	"runfs/cache"
)

// BP5's metadata is in FFS: each record is a C struct, and names a format that says where its fields lie.

type formatID [12]byte

// formats is where the formats of a dataset are. A writer that keeps adding variables makes many, each longer than the last.
type formats struct {
	file
	places map[formatID]formatPlace
}

type formatPlace struct{ offset, size int64 }

// listFormats stops at the first that is not whole. A step that needs a later one then says so.
func (d *Dataset) listFormats(ctx context.Context) (err error) {
	const prefixSize = 8 + 8 + int64(len(formatID{}))
	f := &d.formats
	if f.file, err = d.open(ctx, FormatsFile); err != nil {
		return err
	}
	f.places = map[formatID]formatPlace{}
	w := d.window(f.file, f.size)
	defer w.release()
	for offset := int64(0); f.size-offset >= prefixSize; {
		prefix, err := w.at(ctx, offset, uint64(prefixSize))
		if err != nil {
			return err
		}
		id, size := formatID(prefix[16:]), word(prefix, 1)
		if offset += prefixSize; word(prefix, 0) != uint64(len(id)) || size > uint64(f.size-offset) || size < 8+structHeaderSize {
			break
		}
		if len(f.places) == 0 {
			if err := f.checkWriter(ctx, offset); err != nil {
				return err
			}
		}
		f.places[id] = formatPlace{offset, int64(size)}
		offset += int64(size)
	}
	return nil
}

// The header of a struct's description.
const (
	structHeaderSize = 26
	atVersion        = 2
	atPointerSize    = 16
	atFieldsStart    = 17

	structVersion = 2
)

// checkWriter refuses what the first format shows to be another layout.
func (f *formats) checkWriter(ctx context.Context, offset int64) error {
	var header [structHeaderSize]byte
	switch err := f.read(ctx, header[:], offset+8); {
	case err != nil:
		return err
	case header[atVersion] < structVersion:
		return f.unsupported("it is BP5 from before ADIOS2 2.9; adios2_reorganize of that release can rewrite it as BP4")
	case header[atPointerSize] == 4:
		return f.unsupported("it is BP5 from a 32-bit writer")
	}
	return nil
}

// format is the structs of a kind of record, with the record's own first.
type format struct {
	structs            []layout
	variables          []variableField // if it is a record of variables
	bitCount, bitWords uint64          // the offsets of the list that says which of those a step has
}

type layout struct {
	name   []byte
	size   uint64
	fields []field
}

type field struct {
	name, typ    []byte
	size, offset uint64
}

// offsets finds fields by name, and is false if one is missing.
func (l *layout) offsets(names []string, into ...*uint64) bool {
	found := 0
	for i, name := range names {
		for _, f := range l.fields {
			if string(f.name) == name {
				*into[i], found = f.offset, found+1
				break
			}
		}
	}
	return found == len(names)
}

func (f *format) layout(name []byte) *layout {
	for i := range f.structs {
		if bytes.Equal(f.structs[i].name, name) {
			return &f.structs[i]
		}
	}
	return &layout{}
}

type formatKey struct {
	dataset uint64
	id      formatID
}

func (d *Dataset) format(ctx context.Context, id formatID) (*format, error) {
	return cache.LoadContext(ctx, d.Cache, cache.Bulk, formatKey{d.id, id}, func() (*format, int64, error) {
		place, ok := d.formats.places[id]
		if !ok {
			return nil, 0, d.formats.damaged("it lacks the format %x, which %s uses", id, MetadataFile)
		}
		if place.size > MaxRecordBytes {
			return nil, 0, d.formats.unsupported("a format has %d bytes, and the limit is %d", place.size, MaxRecordBytes)
		}
		body := make([]byte, place.size)
		if err := d.formats.read(ctx, body, place.offset); err != nil {
			return nil, 0, err
		}
		f, ok := parseFormat(body)
		if !ok {
			return nil, 0, d.formats.damaged("the format at byte %d cannot be read", place.offset)
		}
		return f, place.size + int64(1024+160*len(f.structs[0].fields)), nil
	})
}

func parseFormat(body []byte) (*format, bool) {
	const fieldSize = 16
	f, rest := &format{structs: make([]layout, int(body[4])+1)}, cursor{rest: body[8:]}
	for i := range f.structs {
		if len(rest.rest) < structHeaderSize {
			return nil, false
		}
		header, be := rest.rest, binary.BigEndian
		r := newRegion(rest.take(uint64(be.Uint16(header)) | uint64(be.Uint16(header[24:]))<<16))
		c := cursor{rest: header[4:]}
		name, count, size := r.text(c.u32()), c.u32(), c.u32()
		l := layout{name: name, size: size}
		for c = (cursor{rest: r.list(uint64(header[atFieldsStart]), count, fieldSize)}); len(c.rest) > 0; {
			l.fields = append(l.fields, field{name: r.text(c.u32()), typ: r.text(c.u32()), size: c.u32(), offset: c.u32()})
		}
		if r.failed || header[atVersion] != structVersion || header[atPointerSize] != 8 {
			return nil, false
		}
		f.structs[i] = l
	}
	return f, string(f.structs[0].name) != "MetaData" || f.findVariables()
}

// variableField is where a record has a variable.
type variableField struct {
	name   []byte
	kind   Kind // 0 for a variable that is derived from others
	Type   Type
	offset uint64
	array  *arrayLayout // nil for a value
}

// arrayLayout is the offsets of an array's fields.
type arrayLayout struct {
	rank, blocks, shape, counts, starts, locations, sizes uint64
	hasOperator                                           bool
}

var kindsByLetter = map[byte]Kind{'G': GlobalArray, 'J': GlobalArray, 'L': LocalArray, 'g': GlobalValue, 'l': LocalValue}

func (f *format) findVariables() bool {
	const fixedFields = 3 // the last is DataBlockSize
	own, arrays := &f.structs[0], map[string]*arrayLayout{}
	if len(own.fields) < fixedFields || !own.offsets([]string{"BitFieldCount", "BitField"}, &f.bitCount, &f.bitWords) {
		return false
	}
	f.variables = make([]variableField, len(own.fields)-fixedFields)
	for i, field := range own.fields[fixedFields:] {
		if len(field.name) < 4 || kindsByLetter[field.name[2]] == 0 {
			return false
		}
		if field.name[3] == '-' {
			continue
		}
		v := variableField{name: field.name[4:], kind: kindsByLetter[field.name[2]], offset: field.offset}
		var ok bool
		if v.kind == GlobalValue || v.kind == LocalValue {
			v.Type, ok = valueTypes[valueType{string(field.typ), field.size}]
		} else {
			if arrays[string(field.typ)] == nil {
				arrays[string(field.typ)] = f.layout(field.typ).asArray()
			}
			v.array = arrays[string(field.typ)]
			ok = v.array != nil && v.splitName()
		}
		if !ok {
			return false
		}
		f.variables[i] = v
	}
	return true
}

func (l *layout) asArray() *arrayLayout {
	a := &arrayLayout{}
	a.hasOperator = l.offsets([]string{"DataBlockSize"}, &a.sizes)
	if !l.offsets([]string{"Dims", "BlockCount", "Shape", "Count", "Offset", "DataBlockLocation"},
		&a.rank, &a.blocks, &a.shape, &a.counts, &a.starts, &a.locations) {
		return nil
	}
	return a
}

// splitName takes the type from an array's name, which is SIZE_TYPE_NAME.
func (v *variableField) splitName() (ok bool) {
	separator := []byte("_")
	size, rest, _ := bytes.Cut(v.name, separator)
	code, name, found := bytes.Cut(rest, separator)
	number, _ := strconv.Atoi(string(code)) // 0 is no type
	if Type(number) == structure {
		_, v.name, ok = bytes.Cut(name, separator) // after the ID of its format
		v.Type = structure
		return ok
	}
	v.name = name
	v.Type, ok = typeOf(number)
	return ok && found && (v.Type == String || string(size) == strconv.FormatInt(v.Type.storedSize(), 10))
}

type valueType struct {
	name string
	size uint64
}

var valueTypes = map[valueType]Type{
	{"integer", 1}: Int8, {"integer", 2}: Int16, {"integer", 4}: Int32, {"integer", 8}: Int64, {"char", 1}: Int8,
	{"unsigned integer", 1}: Uint8, {"unsigned integer", 2}: Uint16, {"unsigned integer", 4}: Uint32, {"unsigned integer", 8}: Uint64,
	{"float", 4}: Float32, {"float", 8}: Float64, {"float", 16}: LongDouble,
	{"complex4", 8}: Complex64, {"complex8", 16}: Complex128, {"string", 8}: String,
}
