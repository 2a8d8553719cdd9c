// Package hdf5 lays out an HDF5 file whose datasets are contiguous and unfiltered. It uses only
// structures that libhdf5 has read since 1.8: a version 0 superblock, version 1 object headers,
// and groups that hold their links in the header.
package hdf5

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"runfs/internal/array"
	"runfs/internal/fault"
)

// Group is a group to be written.
type Group struct {
	Attributes []Attribute
	Members    []Member
}

// Dataset is a dataset to be written.
type Dataset struct {
	Attributes []Attribute
	Values     array.Array
}

// SoftLink is the path that a link leads to.
type SoftLink string

// Member is a name in a group. Its Object is a Group, a Dataset or a SoftLink.
type Member struct {
	Name   string
	Object any
}

// Attribute is a named string, []string, int64 or Numbers.
type Attribute struct {
	Name  string
	Value any
}

// Numbers is the value of an attribute: a scalar, or a list.
type Numbers struct {
	DType array.DType
	Shape []int64
	Data  []byte
}

// Layout is a file: Header, then the arrays at their offsets, with zeros between.
type Layout struct {
	Header []byte
	Arrays []Placed
}

// Placed is an array and the offset of its first byte.
type Placed struct {
	Offset int64
	Values array.Array
}

const (
	superblockBytes = 96
	undefined       = math.MaxUint64 // the address of nothing
	maxFileBytes    = 1 << 62

	// Each array starts a page, so that one that cannot be read spoils no other.
	pageBytes = 4096
	// libhdf5 reads this much of an object header before it knows its length.
	speculativeBytes = 512
)

var le = binary.LittleEndian

// writer appends metadata to a file's header, members before their groups.
type writer struct {
	out    []byte
	heap   heap
	arrays []unplaced
}

// unplaced is an array whose address has yet to be written at that position of the header.
type unplaced struct {
	position int
	values   array.Array
}

// Lay lays out the file that has this root. It reads no array.
func Lay(root Group) (Layout, error) {
	w := &writer{out: make([]byte, superblockBytes)}
	rootAddress, err := w.group(root)
	if err != nil {
		return Layout{}, err
	}
	layout := Layout{Header: append(w.out, make([]byte, speculativeBytes)...)}
	end := int64(len(layout.Header))
	for _, a := range w.arrays {
		offset := (end + pageBytes - 1) / pageBytes * pageBytes
		if array.ByteLen(a.values) > maxFileBytes-offset {
			return Layout{}, fault.New(fault.ErrTooLarge, "the arrays are too large for one file: select fewer")
		}
		le.PutUint64(layout.Header[a.position:], uint64(offset))
		layout.Arrays = append(layout.Arrays, Placed{offset, a.values})
		end = offset + array.ByteLen(a.values)
	}
	copy(layout.Header, superblock(rootAddress, uint64(end)))
	return layout, nil
}

func superblock(root, end uint64) []byte {
	out := []byte("\x89HDF\r\n\x1a\n")
	out = append(out, 0, 0, 0, 0, 0, 8, 8, 0)  // versions, and the sizes of addresses and lengths
	out = append(out, 4, 0, 16, 0, 0, 0, 0, 0) // the default B-tree ranks, and no flags
	// The base address, free space, the end, the driver's block; the root's name and header.
	return appendLongs(out, 0, undefined, end, undefined, 0, root)
}

func (w *writer) group(g Group) (uint64, error) {
	messages := []message{
		{linkInfoMessage, appendLongs([]byte{0, 0}, undefined, undefined)},
		{groupInfoMessage, []byte{0, 0}},
	}
	for _, member := range g.Members {
		link, err := w.link(member)
		if err != nil {
			return 0, fmt.Errorf("%.100q: %w", member.Name, err)
		}
		messages = append(messages, message{linkMessage, link})
	}
	return w.object(messages, g.Attributes)
}

// link writes a member's object, and returns the message that leads to it.
func (w *writer) link(m Member) ([]byte, error) {
	const (
		flags      = 0x19 // a type and a character set follow, and the name's length has two bytes
		hard, soft = 0, 1
	)
	if m.Name == "" || m.Name == "." || strings.ContainsAny(m.Name, "/\x00") {
		return nil, fault.New(fault.ErrUnsupported, "HDF5 does not allow this name")
	}
	start := func(kind byte) []byte {
		return append(le.AppendUint16([]byte{1, flags, kind, utf8Set}, uint16(len(m.Name))), m.Name...)
	}
	var address uint64
	var err error
	switch object := m.Object.(type) {
	case SoftLink:
		return append(le.AppendUint16(start(soft), uint16(len(object))), object...), nil
	case Group:
		address, err = w.group(object)
	case Dataset:
		address, err = w.dataset(object)
	default:
		err = fmt.Errorf("a group cannot hold a %T", object)
	}
	return le.AppendUint64(start(hard), address), err
}

func (w *writer) dataset(d Dataset) (uint64, error) {
	if !CanHold(d.Values.DType(), d.Values.Shape()) {
		return 0, fault.New(fault.ErrUnsupported, "HDF5 cannot hold this type with the shape %v", d.Values.Shape())
	}
	size := array.ByteLen(d.Values)
	address, err := w.object([]message{
		{layoutMessage, appendLongs([]byte{3, 1}, undefined, uint64(size))}, // version 3, contiguous
		{dataspaceMessage, dataspace(d.Values.Shape())},
		{datatypeMessage, datatype(d.Values.DType())},
		{fillMessage, []byte{2, 2, 2, 1, 0, 0, 0, 0}}, // libhdf5's default
	}, d.Attributes)
	if err == nil && size > 0 {
		w.arrays = append(w.arrays, unplaced{int(address) + objectPrefixBytes + messagePrefixBytes + 2, d.Values})
	}
	return address, err
}

func appendLongs(dst []byte, values ...uint64) []byte {
	for _, value := range values {
		dst = le.AppendUint64(dst, value)
	}
	return dst
}

// padded appends zeros up to a multiple of 8 bytes.
func padded(data []byte) []byte { return append(data, make([]byte, -len(data)&7)...) }
