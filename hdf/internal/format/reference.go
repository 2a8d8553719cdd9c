package format

// The kinds of reference. The first two are from before HDF5 1.12.
const (
	oldObjectReference = iota
	oldRegionReference
	objectReference
	regionReference
	attributeReference
)

const externalReferenceFlag = 1 << 0

// Reference points to an object, or to a part of one.
type Reference struct {
	Addr      int64  // of the object; Undefined if the reference is null
	File      string // if it is in another
	Attribute string
}

// Reference parses an element of a reference type.
func (h *GlobalHeap) Reference(t *Datatype, element []byte) (Reference, error) {
	c := h.Source.cursor(element)
	switch t.RefKind {
	case oldObjectReference:
	case oldRegionReference:
		if c = h.pointee(c); c == nil {
			return Reference{Addr: Undefined}, nil
		}
	default:
		return h.newReference(c)
	}
	ref := Reference{Addr: c.address()}
	if ref.Addr == 0 {
		ref.Addr = Undefined
	}
	return ref, c.err
}

func (h *GlobalHeap) newReference(c *cursor) (Reference, error) {
	kind, external := c.u8(), c.u8()&externalReferenceFlag != 0
	if kind != objectReference || external { // only the simplest fit in the element
		c.skip(4)
		if c = h.pointee(c); c == nil {
			return Reference{Addr: Undefined}, nil
		}
	}
	c.require(kind >= objectReference && kind <= attributeReference, "a reference is of no known kind")
	ref := Reference{Addr: c.bound(c.u8())}
	if external {
		ref.File = string(c.bytes(int64(c.u16())))
	}
	if kind == attributeReference {
		ref.Attribute = string(c.bytes(int64(c.u16())))
	}
	return ref, c.err
}

// pointee reads a heap ID, and returns its object, or nil if the ID is null.
func (h *GlobalHeap) pointee(c *cursor) *cursor {
	addr, index := c.address(), c.u32()
	if c.err != nil {
		return c
	}
	if addr == 0 || addr == Undefined {
		return nil
	}
	data, err := h.object(addr, index)
	if err != nil {
		return &cursor{err: err}
	}
	return h.Source.cursor(data)
}
