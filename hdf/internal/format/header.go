package format

import "runfs/hdf/internal/saturate"

// The types of header message.
const (
	nilMessage           = 0x00
	dataspaceMessage     = 0x01
	linkInfoMessage      = 0x02
	datatypeMessage      = 0x03
	oldFillMessage       = 0x04
	fillMessage          = 0x05
	linkMessage          = 0x06
	externalFilesMessage = 0x07
	layoutMessage        = 0x08
	pipelineMessage      = 0x0b
	attributeMessage     = 0x0c
	sharedTableMessage   = 0x0f
	continuationMessage  = 0x10
	symbolTableMessage   = 0x11
	driverMessage        = 0x14
	attributeInfoMessage = 0x15
	fileSpaceMessage     = 0x17
	cacheImageMessage    = 0x18
	lastKnownMessage     = cacheImageMessage
)

// Flags of a message.
const (
	sharedFlag        = 1 << 1
	failIfUnknownFlag = 1 << 7
)

// Flags of a version 2 header.
const (
	creationOrderFlag = 1 << 2
	phaseChangeFlag   = 1 << 4
	timesFlag         = 1 << 5
)

const oldHeaderPrefix = 16

type message struct {
	kind   int
	shared bool // data only says where the message is
	data   []byte
}

// Header is an object header: the messages of all its blocks.
type Header struct{ messages []message }

// IsGroup reports whether the object has links.
func (h *Header) IsGroup() bool { return h.has(symbolTableMessage) || h.has(linkInfoMessage) }

// IsDataset reports whether the object has elements.
func (h *Header) IsDataset() bool { return h.has(datatypeMessage) && h.has(dataspaceMessage) }

// IsNamedType reports whether the object is just a datatype.
func (h *Header) IsNamedType() bool { return h.has(datatypeMessage) && !h.has(dataspaceMessage) }

func (h *Header) has(kind int) bool { return h.find(kind) != nil }

func (h *Header) find(kind int) *message {
	for i := range h.messages {
		if h.messages[i].kind == kind {
			return &h.messages[i]
		}
	}
	return nil
}

// Header returns the object header at addr.
func (s *Source) Header(addr int64) (*Header, error) {
	return load(s, "object header", place{addr: addr}, func() (*Header, int64, error) {
		p := headerParser{source: s}
		err := p.parse(addr)
		return &Header{p.messages}, p.size + 40*int64(cap(p.messages)), err
	})
}

type headerParser struct {
	source   *Source
	old      bool // version 1
	flags    int
	messages []message
	pending  []extent // continuation blocks
	size     int64
}

func (p *headerParser) parse(addr int64) error {
	if err := p.parseMessages(p.firstBlock(addr)); err != nil {
		return err
	}
	seen := map[int64]bool{addr: true}
	limit := min(int64(p.source.allowance()), MaxBytes)
	for len(p.pending) > 0 {
		block := p.pending[0]
		p.pending = p.pending[1:]
		if seen[block.addr] || p.size > limit {
			return Damaged("its continuation blocks overlap or form a cycle")
		}
		seen[block.addr] = true
		if err := p.parseMessages(p.continuation(block)); err != nil {
			return p.source.At("continuation", block.addr, err)
		}
	}
	return nil
}

func (p *headerParser) firstBlock(addr int64) *cursor {
	s := p.source
	c := s.fields(addr, 6, "")
	if c.err != nil {
		return c
	}
	if p.old = c.rest[0] == 1; p.old {
		c = s.fields(addr, oldHeaderPrefix, "")
		c.skip(8) // the version, and counts of messages and links
		if size := c.u32(); c.err == nil {
			return s.fields(addr+oldHeaderPrefix, size, "")
		}
		return c
	}
	c.signature("OHDR")
	c.version("an object header", 2, 2)
	p.flags = c.u8()
	sizeAt, sizeSize := int64(6), 1<<(p.flags&3)
	if p.flags&timesFlag != 0 {
		sizeAt += 16
	}
	if p.flags&phaseChangeFlag != 0 {
		sizeAt += 4
	}
	if c.err == nil {
		c = s.fields(addr+sizeAt, int64(sizeSize), "")
	}
	prefix, size := sizeAt+int64(sizeSize), c.number(sizeSize)
	if c.err == nil {
		c = s.checkedFields(addr, saturate.Add(prefix, size), "OHDR")
		c.bytes(prefix - 4)
	}
	return c
}

func (p *headerParser) continuation(block extent) *cursor {
	if p.old {
		return p.source.fields(block.addr, block.size, "")
	}
	return p.source.checkedFields(block.addr, max(block.size-checksumSize, 0), "OCHK")
}

func (p *headerParser) parseMessages(c *cursor) error {
	p.size += int64(len(c.rest))
	kindSize, unused := 1, 0
	if p.old {
		kindSize, unused = 2, 3
	} else if p.flags&creationOrderFlag != 0 {
		unused = 2
	}
	for len(c.rest) >= kindSize+3+unused { // what is left is a gap
		kind, size, flags := int(c.number(kindSize)), c.u16(), c.u8()
		c.skip(unused)
		data := c.bytes(int64(size))
		switch {
		case kind == continuationMessage:
			next := p.source.cursor(data)
			p.pending = append(p.pending, extent{next.address(), next.length()})
			c.require(next.err == nil, "a continuation message is too short")
		case kind > lastKnownMessage && flags&failIfUnknownFlag != 0:
			c.fail(Unsupported("a header message of type %d, which readers must know", kind))
		case kind != nilMessage:
			p.messages = append(p.messages, message{kind, flags&sharedFlag != 0, data})
		}
	}
	return c.err
}
