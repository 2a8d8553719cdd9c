package bp

import (
	"encoding/binary"
	"math"

	"runfs/internal/codec/number"
)

// Type is that of a variable's or an attribute's values. Numbers are little-endian.
type Type int

// The types, as BP5 numbers them. A char is an Int8.
const (
	Int8 Type = 1 + iota
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	LongDouble // stored as on x86-64, and read as a Float64
	Complex64
	Complex128
	String
	char
	structure
)

var sizes = [String + 1]int64{0, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8, 8, 16, 0}

// Size is the bytes of one number as it is read. It is 0 for a String.
func (t Type) Size() int64 { return sizes[t] }

func (t Type) storedSize() int64 {
	if t == LongDouble {
		return int64(x87.Size)
	}
	return t.Size()
}

// typeOf is false for a number that stands for none of the exported types.
func typeOf(number int) (Type, bool) {
	if Type(number) == char {
		return Int8, true
	}
	return Type(number), number >= int(Int8) && number <= int(String)
}

var x87 = number.Float{Size: 16, SignAt: 79, ExponentAt: 64, ExponentBits: 15, MantissaBits: 64, Bias: 16383}

// appendValues appends stored values as they are read.
func (t Type) appendValues(dst, stored []byte) []byte {
	if t != LongDouble {
		return append(dst, stored...)
	}
	for ; len(stored) >= x87.Size; stored = stored[x87.Size:] {
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(x87.Decode(stored[:x87.Size])))
	}
	return dst
}

// Kind says how the blocks of a variable go together.
type Kind int

// The kinds. A joined array is a GlobalArray to a reader.
const (
	// GlobalArray has a shape, in which each block has its place.
	GlobalArray Kind = 1 + iota
	// LocalArray is the rows of its blocks, one after another.
	LocalArray
	// GlobalValue is one number or string, and has no axes.
	GlobalValue
	// LocalValue has one axis, with a number or string for each block.
	LocalValue
)

// Variable is what a step's Outline says of one.
type Variable struct {
	Name  string
	Kind  Kind
	Type  Type
	Shape []int64 // slowest axis first, whatever the writer's order
	Value []byte  // of a GlobalValue
	// Err is why it cannot be read. All else but its name is then unset.
	Err error
}

// Attribute is numbers or strings under a name. It holds until a later step sets it again.
type Attribute struct {
	Name    string
	Type    Type
	Numbers []byte
	Strings []string
	IsList  bool // false for one number, and for a string that was not written as a list
}

// Outline is what a step has. Both lists are sorted by name.
type Outline struct {
	Variables  []Variable
	Attributes []Attribute // those that this step sets
}
