package format

import "runfs/hdf/internal/saturate"

// Flags of an attribute message.
const (
	sharedTypeFlag  = 1 << 0
	sharedSpaceFlag = 1 << 1
)

// Attribute is an attribute message. With Err, it has at most a Name.
type Attribute struct {
	Name  string
	Type  *Datatype
	Space Dataspace
	Data  []byte // must not be changed
	Cost  int64  // roughly, its bytes in memory
	Err   error
}

// Attributes visits an object's attributes, in no particular order, until visit fails.
func (s *Source) Attributes(object *Header, visit func(Attribute) error) error {
	if info := object.find(attributeInfoMessage); info != nil {
		heap, names, err := s.denseStorage(*info, 2, attributeNameRecords, 17)
		if err != nil {
			return err
		}
		if heap != nil {
			return names.walk(func(record []byte) error { return visit(s.denseAttribute(heap, record)) })
		}
	}
	for _, m := range object.messages {
		if m.kind == attributeMessage {
			if err := visit(s.parseAttribute(s.body(m))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Source) denseAttribute(heap *fractalHeap, record []byte) Attribute {
	var data []byte
	var err error
	if id, flags := record[:8], record[8]; flags&sharedFlag != 0 {
		data, err = s.sharedHeapObject(attributeMessage, id)
	} else {
		data, err = heap.object(id)
	}
	if err != nil {
		return Attribute{Err: err}
	}
	return s.parseAttribute(s.cursor(data))
}

func (s *Source) parseAttribute(c *cursor) Attribute {
	a := Attribute{Cost: int64(len(c.rest))}
	version, flags := c.version("an attribute", 1, 3), c.u8()
	nameSize, typeSize, spaceSize := c.u16(), c.u16(), c.u16()
	align := int64(1)
	switch version {
	case 1:
		align, flags = 8, 0
	case 3:
		c.skip(1) // the name's character set
	}
	field := func(size int) []byte { return c.bytes(roundUp(int64(size), align)) }
	a.Name = beforeNUL(field(nameSize))
	typeMessage := message{datatypeMessage, flags&sharedTypeFlag != 0, field(typeSize)}
	spaceMessage := message{dataspaceMessage, flags&sharedSpaceFlag != 0, field(spaceSize)}
	if a.Err = c.err; a.Err != nil {
		return a
	}
	typeBody := s.body(typeMessage)
	a.Cost += parsedTypeGrowth * int64(len(typeBody.rest))
	if a.Type, a.Err = parseDatatype(typeBody); a.Err != nil {
		return a
	}
	if a.Space, a.Err = parseDataspace(s.body(spaceMessage)); a.Err != nil {
		return a
	}
	a.Data = c.bytes(saturate.Mul(a.Space.Len(), int64(a.Type.Size)))
	a.Err = c.err
	return a
}
