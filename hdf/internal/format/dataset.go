package format

import (
	"fmt"

	"runfs/hdf/internal/filter"
)

// Dataset holds the messages that describe a dataset.
type Dataset struct {
	Type     *Datatype
	Space    Dataspace
	Layout   Layout
	Pipeline []filter.Filter
	Fill     []byte // one element as stored; nil for zeros
	External []Segment
	Cost     int64 // roughly, its bytes in memory
}

// Segment is a stretch of an external raw file.
type Segment struct {
	File         string
	Offset, Size int64 // Size is saturated if unlimited
}

// Dataset parses the header of a dataset.
func (s *Source) Dataset(h *Header) (*Dataset, error) {
	d := &Dataset{Cost: 512}
	parts := []struct {
		kind     int
		name     string
		required bool
		parse    func(*cursor)
	}{
		{datatypeMessage, "datatype", true, func(c *cursor) { d.Type, _ = parseDatatype(c) }},
		{dataspaceMessage, "dataspace", true, func(c *cursor) {
			var err error
			if d.Space, err = parseDataspace(c); err != nil {
				c.fail(err)
			}
		}},
		{layoutMessage, "layout", true, func(c *cursor) { d.Layout = parseLayout(c, d) }},
		{pipelineMessage, "filter pipeline", false, func(c *cursor) { d.Pipeline = parsePipeline(c) }},
		{fillKind(h), "fill value", false, func(c *cursor) { d.Fill = parseFill(c, fillKind(h), d.Type.Size) }},
		{externalFilesMessage, "external files", false, func(c *cursor) { d.External = s.parseExternalFiles(c, &d.Cost) }},
	}
	for _, part := range parts {
		m := h.find(part.kind)
		if m == nil {
			if part.required {
				return nil, Damaged("the dataset has no %s message", part.name)
			}
			continue
		}
		c := s.body(*m)
		d.Cost += int64(len(c.rest))
		if part.kind == datatypeMessage {
			d.Cost += parsedTypeGrowth * int64(len(c.rest))
		}
		part.parse(c)
		if c.err != nil {
			return nil, fmt.Errorf("%s message: %w", part.name, c.err)
		}
	}
	return d, nil
}

func fillKind(h *Header) int {
	if h.has(fillMessage) {
		return fillMessage
	}
	return oldFillMessage
}

// parseFill ignores when the value is to be written: unallocated storage has no other to give.
func parseFill(c *cursor, kind, elementSize int) []byte {
	const definedFlag = 1 << 5
	defined := true
	if kind == fillMessage {
		if c.version("a fill value", 1, 3) == 3 {
			defined = c.u8()&definedFlag != 0
		} else {
			c.skip(2)
			defined = c.u8() != 0
		}
	}
	if !defined {
		return nil
	}
	size := int32(c.u32())
	if size <= 0 {
		return nil
	}
	c.require(int(size) == elementSize, "it is not the size of an element")
	return append([]byte(nil), c.bytes(int64(size))...)
}

func parsePipeline(c *cursor) []filter.Filter {
	const maxFilters, firstNamedID = 32, 256
	old := c.version("a filter pipeline", 1, 2) == 1
	count := c.u8()
	c.require(count <= maxFilters, "it has too many filters")
	if old {
		c.skip(6)
	}
	var pipeline []filter.Filter
	for ; count > 0 && c.err == nil; count-- {
		f, nameSize := filter.Filter{ID: uint16(c.u16())}, 0
		if old || f.ID >= firstNamedID {
			nameSize = c.u16()
		}
		c.skip(2) // whether a writer may skip it
		params := c.u16()
		f.Name = beforeNUL(c.bytes(int64(nameSize)))
		for i := 0; i < params && c.err == nil; i++ {
			f.Params = append(f.Params, uint32(c.u32()))
		}
		if old {
			c.skip(4 * (params % 2))
		}
		pipeline = append(pipeline, f)
	}
	return pipeline
}

func (s *Source) parseExternalFiles(c *cursor, cost *int64) []Segment {
	c.version("a list of external files", 1, 1)
	c.skip(5)
	count, heapAddr := c.u16(), c.address()
	if c.err != nil {
		return nil
	}
	heap, err := s.localHeap(heapAddr)
	var segments []Segment
	for ; count > 0 && err == nil && c.err == nil; count-- {
		var name []byte
		name, err = heap.name(c.length())
		c.require(len(name) <= longestName, "a file name is too long")
		segments = append(segments, Segment{string(name), c.length(), c.length()})
		*cost += int64(32 + len(name))
	}
	if err != nil {
		c.fail(err)
	}
	return segments
}
