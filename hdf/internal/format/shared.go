package format

const (
	sharedInHeap    = 1
	sharedHeapIDLen = 8
	// The library points straight at a shared message. A few more steps do no harm.
	maxSharedSteps = 4
)

// body returns a cursor over a message, wherever it is stored.
func (s *Source) body(m message) *cursor {
	for steps := 0; m.shared; steps++ {
		if steps == maxSharedSteps {
			return &cursor{err: Damaged("shared messages form a cycle")}
		}
		var err error
		if m, err = s.followShared(m); err != nil {
			return &cursor{err: err}
		}
	}
	return s.cursor(m.data)
}

func (s *Source) followShared(m message) (message, error) {
	c := s.cursor(m.data)
	version, where := c.version("a shared message", 1, 3), c.u8()
	if version == 1 {
		c.skip(6 + c.lengthSize)
	} else if where == sharedInHeap {
		data, err := s.sharedHeapObject(m.kind, c.rest)
		return message{kind: m.kind, data: data}, err
	}
	addr := c.address()
	if c.err != nil {
		return m, c.err
	}
	header, err := s.Header(addr)
	if err != nil {
		return m, err
	}
	if found := header.find(m.kind); found != nil {
		return *found, nil
	}
	return m, s.At("object header", addr, Damaged("it lacks the message of type %d that it should share", m.kind))
}

// sharedIndex is an entry of the shared object header message table.
type sharedIndex struct {
	kinds int // a bit for each type of message
	heap  int64
}

func (s *Source) sharedHeapObject(kind int, id []byte) ([]byte, error) {
	if s.sharedIndexes == 0 {
		return nil, Damaged("a message is shared, but the file has no table of them")
	}
	indexes, err := load(s, "shared message table", place{addr: s.sharedTable}, s.parseSharedTable)
	if err != nil {
		return nil, err
	}
	if kind == oldFillMessage {
		kind = fillMessage
	}
	for _, index := range indexes {
		if index.kinds&(1<<kind) != 0 {
			heap, err := s.fractalHeap(index.heap)
			if err != nil {
				return nil, err
			}
			return heap.object(id[:min(len(id), sharedHeapIDLen)])
		}
	}
	return nil, Damaged("the shared message table has no heap for messages of type %d", kind)
}

func (s *Source) parseSharedTable() ([]sharedIndex, int64, error) {
	c := s.checkedFields(s.sharedTable, int64(4+s.sharedIndexes*(14+2*s.OffsetSize)), "SMTB")
	indexes := make([]sharedIndex, s.sharedIndexes)
	for i := range indexes {
		c.version("a shared message index", 0, 0)
		c.skip(1)
		indexes[i].kinds = c.u16()
		c.skip(10 + c.offsetSize) // what a writer needs to find equal messages
		indexes[i].heap = c.address()
	}
	return indexes, 16 * int64(len(indexes)), c.err
}
