package format

import (
	"cmp"
	"slices"
	"strings"

	"runfs/hdf/internal/saturate"
)

// The types of link. Any other is user-defined.
const (
	HardLink     = 0
	SoftLink     = 1
	ExternalLink = 64
)

// Flags of a link message.
const (
	linkOrderFlag   = 1 << 2
	linkKindFlag    = 1 << 3
	linkCharsetFlag = 1 << 4
)

// Link is a name in a group.
type Link struct {
	Name         string
	Kind         int
	Addr         int64
	Target, File string
}

func parseLink(c *cursor) (Link, error) {
	var link Link
	c.version("a link", 1, 1)
	flags := c.u8()
	if flags&linkKindFlag != 0 {
		link.Kind = c.u8()
	}
	if flags&linkOrderFlag != 0 {
		c.skip(8)
	}
	if flags&linkCharsetFlag != 0 {
		c.skip(1)
	}
	link.Name = beforeNUL(c.bytes(c.number(1 << (flags & 3))))
	c.require(link.Name != "", "a link has no name")
	switch link.Kind {
	case HardLink:
		link.Addr = c.address()
	case SoftLink:
		link.Target = beforeNUL(c.bytes(int64(c.u16())))
	case ExternalLink:
		c.rest = c.bytes(int64(c.u16()))
		c.version("an external link", 0, 0)
		link.File, link.Target = c.text(1), c.text(1)
	}
	return link, c.err
}

// Links lists a group, sorted by name.
func (s *Source) Links(group *Header) ([]Link, error) {
	const linkOverhead = 64
	var links []Link
	// Even compressed, a file cannot hold more. Entries that overlap could claim it.
	left := min(saturate.Mul(int64(s.allowance()), 64), MaxBytes)
	collect := func(link Link) error {
		if left -= int64(linkOverhead + len(link.Name) + len(link.Target) + len(link.File)); left < 0 {
			return Unsupported("a group whose links overlap, or take over %d bytes", MaxBytes)
		}
		links = append(links, link)
		return nil
	}
	var err error
	if info := group.find(linkInfoMessage); info != nil {
		err = s.newLinks(group, *info, func([]byte) int { return 0 }, collect)
	} else if table, tableErr := s.oldGroup(group); tableErr != nil {
		err = tableErr
	} else {
		err = table.walk(collect)
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(links, func(a, b Link) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(links); i++ {
		if links[i].Name == links[i-1].Name {
			return nil, Damaged("the group has two links named %q", links[i].Name)
		}
	}
	return links, nil
}

// FindLink searches a group for one name.
func (s *Source) FindLink(group *Header, name string) (link Link, found bool, err error) {
	info := group.find(linkInfoMessage)
	if info == nil {
		table, err := s.oldGroup(group)
		if err != nil {
			return Link{}, false, err
		}
		return table.find(name)
	}
	hash := int64(Checksum([]byte(name)))
	byHash := func(record []byte) int { return cmp.Compare(number(record[:4]), hash) }
	err = s.newLinks(group, *info, byHash, func(candidate Link) error {
		if candidate.Name != name {
			return nil
		}
		link, found = candidate, true
		return errStop
	})
	return link, found, ignoreStop(err)
}

func (s *Source) oldGroup(group *Header) (*symbolTable, error) {
	m := group.find(symbolTableMessage)
	if m == nil {
		return nil, Damaged("the object is not a group")
	}
	return s.symbolTable(*m)
}

// newLinks visits the links in a group's header or, if it is dense, those that compare picks from its index.
func (s *Source) newLinks(group *Header, info message, compare func(record []byte) int, visit func(Link) error) error {
	emit := func(c *cursor) error {
		link, err := parseLink(c)
		if err != nil {
			return err
		}
		return visit(link)
	}
	heap, names, err := s.denseStorage(info, 8, linkNameRecords, 5)
	if err != nil {
		return err
	}
	if heap != nil {
		return names.search(compare, func(record []byte) error {
			data, err := heap.object(record[4:])
			if err != nil {
				return err
			}
			return emit(s.cursor(data))
		})
	}
	for _, m := range group.messages {
		if m.kind == linkMessage {
			if err := emit(s.body(m)); err != nil {
				return err
			}
		}
	}
	return nil
}

// denseStorage opens the heap and name index of a link info or attribute info message.
// The heap is nil if the links or attributes are in the header.
func (s *Source) denseStorage(info message, counterSize, recordKind, recordSize int) (*fractalHeap, *btree2, error) {
	c := s.body(info)
	c.version("a link or attribute info message", 0, 0)
	if tracksOrder := c.u8()&1 != 0; tracksOrder {
		c.skip(counterSize)
	}
	heapAddr, treeAddr := c.address(), c.address()
	if c.err != nil || heapAddr == Undefined {
		return nil, nil, c.err
	}
	heap, err := s.fractalHeap(heapAddr)
	if err != nil {
		return nil, nil, err
	}
	names, err := s.btree2(treeAddr, recordKind, recordSize)
	return heap, names, err
}
