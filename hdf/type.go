package hdf

import "slices"

// Class is the kind of a value in memory.
type Class int

// The classes. The last three are 8 bytes: a little-endian index into Values.Parts.
const (
	Int       Class = iota + 1 // little-endian, sign-extended to Size: 1, 2, 4 or 8
	Uint                       // bitfields too
	Float                      // IEEE of Size 2, 4 or 8; every other float becomes 8
	Complex                    // HDF5 2's own class: two Floats. (r, i) pairs stay Compound
	String                     // fixed size, padded with NULs
	Opaque                     // times too, as they are stored
	Enum                       // held as Base
	Compound                   // packed, in member order
	Array                      // Dims of Base
	VarString                  // text of any length
	Sequence                   // any number of Base
	Reference                  // the path of an object
)

// Type describes elements as they are returned, whatever their form in the file.
type Type struct {
	Class   Class
	Size    int
	Members []Member    // Compound
	Base    *Type       // Enum, Array, Sequence
	Dims    []int64     // Array
	Names   []EnumValue // Enum
}

// Member is a field of a Compound.
type Member struct {
	Name   string
	Offset int
	Type   *Type
}

// EnumValue is one name of an Enum.
type EnumValue struct {
	Name  string
	Value int64 // the bits of it, if Base is a Uint
}

// Variable reports whether the type has a VarString, Sequence or Reference in it.
func (t *Type) Variable() bool {
	return t.Class >= VarString || t.Class == Array && t.Base.Variable() ||
		slices.ContainsFunc(t.Members, func(m Member) bool { return m.Type.Variable() })
}

func (t *Type) equal(other *Type) bool {
	if t == nil || other == nil {
		return t == other
	}
	return t.Class == other.Class && t.Size == other.Size && t.Base.equal(other.Base) &&
		slices.Equal(t.Dims, other.Dims) && slices.Equal(t.Names, other.Names) &&
		slices.EqualFunc(t.Members, other.Members, func(a, b Member) bool { return a.Name == b.Name && a.Type.equal(b.Type) })
}

// Values are elements together with their variable-length parts.
type Values struct {
	Type *Type
	Data []byte
	// Parts has a string's bytes, a sequence's elements (which may index Parts again), or
	// the path that a reference leads to (empty if it is null).
	Parts [][]byte
}
