package format

import (
	"runfs/hdf/internal/saturate"
)

// The kinds of selection.
const (
	SelectNone = iota
	selectPoints
	SelectHyperslab
	SelectAll
)

// Flags of a mapping since HDF5 2, which stores each name once.
const (
	earlierFileFlag = 1 << 0
	earlierPathFlag = 1 << 1
	sameFileFlag    = 1 << 2
)

// Mapping pairs elements of a virtual dataset, in C order, with elements of a source.
type Mapping struct {
	File, Path      string
	Source, Virtual Selection
}

// Selection is a stored selection. A hyperslab has either Pattern or Corners.
type Selection struct {
	Kind    int
	Rank    int
	Pattern []Pattern // for each axis
	Corners []int64   // for each block, its first element and then its last
}

// Pattern is Count blocks along an axis. One of Count and Block may be Unlimited.
type Pattern struct{ Start, Stride, Count, Block int64 }

// Mappings returns those of a virtual dataset, and roughly their bytes in memory.
func (s *Source) Mappings(l *Layout) ([]Mapping, int64, error) {
	if l.Addr == Undefined {
		return nil, 0, nil
	}
	heap := GlobalHeap{Source: s}
	data, err := heap.object(l.Addr, l.heapIndex)
	if err != nil {
		return nil, 0, err
	}
	c := s.verified(data, "")
	version := c.version("a list of mappings", 0, 1)
	var mappings []Mapping
	for count := c.length(); count > 0 && c.err == nil; count-- {
		var m Mapping
		m.parseNames(c, version, mappings)
		m.Source, m.Virtual = parseSelection(c), parseSelection(c)
		mappings = append(mappings, m)
	}
	return mappings, 8 * int64(len(data)), s.At("virtual mappings", l.Addr, c.err)
}

func (m *Mapping) parseNames(c *cursor, version int, earlier []Mapping) {
	flags := 0
	if version > 0 {
		flags = c.u8()
		c.require(flags <= earlierFileFlag|earlierPathFlag|sameFileFlag, "a mapping has unknown flags")
	}
	origin := func() Mapping {
		if i := c.length(); i < int64(len(earlier)) {
			return earlier[i]
		}
		c.require(false, "a mapping takes a name from a later one")
		return Mapping{}
	}
	switch {
	case flags&sameFileFlag != 0:
		m.File = "."
	case flags&earlierFileFlag != 0:
		m.File = origin().File
	default:
		m.File = c.text(1)
	}
	if flags&earlierPathFlag != 0 {
		m.Path = origin().Path
	} else {
		m.Path = c.text(1)
	}
	if n := max(len(m.File), len(m.Path)); n > longestName { // many sources may each get a copy
		c.fail(Unsupported("a source's name of %d bytes, over the limit of %d", n, longestName))
	}
}

func parseSelection(c *cursor) Selection {
	kind, version := c.u32(), c.u32()
	switch {
	case (kind == SelectNone || kind == SelectAll) && version == 1:
		c.skip(8)
	case kind == SelectHyperslab && version >= 1 && version <= 3:
		return parseHyperslab(c, version)
	case kind == selectPoints:
		c.fail(Unsupported("a mapping of single points, which libhdf5 does not read either"))
	default:
		c.fail(Unsupported("a selection of kind %d and version %d", kind, version))
	}
	return Selection{Kind: int(kind)}
}

func parseHyperslab(c *cursor, version int64) Selection {
	regular, size := false, 4
	switch version {
	case 1:
		c.skip(8)
	case 2:
		regular, size = c.u8()&1 != 0, 8
		c.skip(4)
	default:
		regular, size = c.u8()&1 != 0, c.u8()
	}
	rank := c.u32()
	c.require(rank >= 1 && rank <= MaxRank && (size == 2 || size == 4 || size == 8), "a selection has an impossible shape")
	if c.err != nil {
		return Selection{}
	}
	s := Selection{Kind: SelectHyperslab, Rank: int(rank)}
	if regular {
		for range rank {
			s.Pattern = append(s.Pattern, Pattern{c.number(size), c.number(size), c.bound(size), c.bound(size)})
		}
		return s
	}
	corners := c.bytes(saturate.Mul(c.number(size), 2*rank*int64(size)))
	s.Corners = make([]int64, len(corners)/size)
	for i := range s.Corners {
		s.Corners[i] = number(corners[i*size:][:size])
	}
	return s
}
