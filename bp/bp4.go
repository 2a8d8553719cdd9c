package bp

import (
	"context"
	"slices"
)

var typesOfBP4 = map[uint64]Type{
	0: Int8, 1: Int16, 2: Int32, 4: Int64, 50: Uint8, 51: Uint16, 52: Uint32, 54: Uint64, 55: Int8,
	5: Float32, 6: Float64, 7: LongDouble, 9: String, 10: Complex64, 11: Complex128, stringsOfBP4: String,
}

const stringsOfBP4 = 12

// The items that describe a block.
const (
	itemValue        = 0
	itemMinimum      = 1
	itemMaximum      = 2
	itemHeaderOffset = 3
	itemAxes         = 4
	itemOffset       = 6
	itemSubfile      = 7
	itemStep         = 8
	itemOperator     = 11
	itemExtremes     = 12
)

// axisBytes is a count, a shape and a start.
const axisBytes = 24

func (s *stepReader) readBP4(ctx context.Context, record stepRecord) error {
	w := s.window(s.metadata, record.end)
	defer w.release()
	writers, err := w.at(ctx, record.start, uint64(min(record.variablesAt-record.start, 1<<17)))
	if err != nil {
		return err
	}
	c := cursor{rest: writers}
	c.take(8 + 8 + 2) // their count and length, and the length of the first
	c.take(c.u16())   // its name
	order := c.u8()
	if order != 'y' && order != 'n' {
		return s.damaged("its list of writers cannot be read")
	}
	err = s.eachElement(ctx, w, record.variablesAt, record.attributesAt, func(e element) bool { return s.addBlocks(e, order == 'y') })
	if err != nil || s.attributes == nil {
		return err
	}
	return s.eachElement(ctx, w, record.attributesAt, record.end, s.addAttribute)
}

// element is a variable or an attribute.
type element struct {
	name   []byte
	Type   Type
	isList bool // of strings
	blocks cursor
}

// eachElement goes through a part of a step. visit reports whether the element could be read.
func (s *stepReader) eachElement(ctx context.Context, w *window, offset, end int64, visit func(element) bool) error {
	const headerSize, lengthSize = 4 + 8, 4
	for offset += headerSize; offset < end; {
		data, err := w.at(ctx, offset, lengthSize)
		if err == nil {
			data, err = w.at(ctx, offset+lengthSize, (&cursor{rest: data}).u32())
		}
		if err != nil {
			return err
		}
		c := cursor{rest: data}
		c.u32()         // its ID
		c.take(c.u16()) // its group
		name := c.take(c.u16())
		c.take(2)
		code := c.u8()
		c.u64() // the count of its blocks, which may be wrong
		t, known := typesOfBP4[code]
		if !known || c.failed || !visit(element{name, t, code == stringsOfBP4, c}) {
			return s.damaged("the variable or attribute at byte %d cannot be read", offset)
		}
		offset += lengthSize + int64(len(data))
	}
	if offset != end {
		return s.damaged("a list of variables or attributes goes beyond byte %d", end)
	}
	return nil
}

// items is what the metadata says of one block.
type items struct {
	axes     []byte
	value    []byte // numbers, or strings with their lengths
	hasValue bool
	place    place
	located  int // how many of the subfile and the offset were given
}

func (b *items) rank() int { return len(b.axes) / axisBytes }

// nextBlock is false for one that cannot be read. Items have no length, so none can be skipped unknown.
func (e *element) nextBlock() (b items, ok bool) {
	e.blocks.u8() // the count of items
	c, size := cursor{rest: e.blocks.take(e.blocks.u32())}, uint64(e.Type.storedSize())
	for len(c.rest) > 0 {
		switch c.u8() {
		case itemValue:
			b.value, b.hasValue = e.takeValues(&c, b.axes), true
		case itemMinimum, itemMaximum:
			c.take(size)
		case itemHeaderOffset:
			c.u64()
		case itemAxes:
			b.axes = takeAxes(&c)
		case itemOffset:
			b.place.offset, b.located = int64(c.u64()), b.located+1
		case itemSubfile:
			b.place.subfile, b.located = uint32(c.u32()), b.located+1
		case itemStep:
			c.u32()
		case itemOperator:
			b.place.operator = operatorNamed(c.take(c.u8()))
			c.u8() // the type
			takeAxes(&c)
			sizes := cursor{rest: c.take(c.u16())}
			sizes.u64() // decoded
			b.place.size = int64(sizes.u64())
		case itemExtremes:
			parts := c.u16()
			c.take(2 * size)
			if parts > 1 {
				c.take(1 + 8 + 2*uint64(b.rank()) + 2*parts*size)
			}
		default:
			return b, false
		}
	}
	return b, !c.failed && !e.blocks.failed && b.rank() <= MaxAxes
}

func takeAxes(c *cursor) []byte {
	rank := c.u8()
	c.u16() // their length
	return c.take(rank * axisBytes)
}

func (e *element) takeValues(c *cursor, axes []byte) []byte {
	count := uint64(1)
	if len(axes) > 0 && word(axes, 1) != localValueAxis && (e.Type != String || e.isList) {
		count = word(axes, 0)
	}
	if e.Type != String {
		return c.takeEach(count, uint64(e.Type.storedSize()))
	}
	all := c.rest
	for ; count > 0 && !c.failed; count-- {
		c.take(c.u16())
	}
	return all[:len(all)-len(c.rest)]
}

func (s *stepReader) addBlocks(e element, columnMajor bool) bool {
	a := s.assemblyOf(e.name)
	var counts, shapes, starts axes
	for a != nil && len(e.blocks.rest) > 0 {
		b, ok := e.nextBlock()
		if !ok {
			return false
		}
		if b.hasValue {
			if !b.addValueTo(a, e.Type) {
				return false
			}
			continue
		}
		if b.rank() == 0 || b.located != 2 || e.Type == String {
			return false
		}
		count, shape := counts.read(b.axes, b.rank(), 3, columnMajor), shapes.read(b.axes[8:], b.rank(), 3, columnMajor)
		if slices.Max(shape) == 0 {
			a.addLocalBlock(e.Type, count, b.place)
		} else if a.addShape(e.Type, shape) {
			a.addBlock(starts.read(b.axes[16:], b.rank(), 3, columnMajor), count, b.place)
		}
	}
	return true
}

func (b *items) addValueTo(a *assembly, t Type) bool {
	kind, value := GlobalValue, b.value
	if b.rank() == 1 && word(b.axes, 1) == localValueAxis {
		kind = LocalValue
	}
	if t == String && len(value) >= 2 {
		value = value[2:]
	} else if int64(len(value)) != t.storedSize() {
		return false
	}
	a.addValue(kind, t, value)
	return true
}

func (s *stepReader) addAttribute(e element) bool {
	b, ok := e.nextBlock()
	a := Attribute{Name: string(e.name), Type: e.Type, IsList: e.isList}
	if e.Type == String {
		for c := (cursor{rest: b.value}); len(c.rest) > 0; {
			a.Strings = append(a.Strings, string(c.take(c.u16())))
		}
	} else {
		a.Numbers, a.IsList = e.Type.appendValues(nil, b.value), int64(len(b.value)) != e.Type.storedSize()
	}
	s.attributes[a.Name] = a
	return ok && b.hasValue
}
