package format

import (
	"runfs/hdf/internal/saturate"
	numeric "runfs/internal/codec/number"
)

// The classes of datatype.
const (
	IntegerClass = iota
	FloatClass
	TimeClass
	StringClass
	BitfieldClass
	OpaqueClass
	CompoundClass
	ReferenceClass
	EnumClass
	VariableClass
	ArrayClass
	ComplexClass
)

// How a fixed string ends.
const (
	NULTerminated = iota
	NULPadded
	SpacePadded
)

// parsedTypeGrowth is about how many bytes of memory each byte of a datatype message comes to take.
const parsedTypeGrowth = 24

// Datatype describes elements as they are in the file. Its class says which fields apply.
type Datatype struct {
	Class int
	Size  int

	Integer  numeric.Integer
	Float    numeric.Float
	Padding  int       // of a fixed string
	IsString bool      // of the variable-length class
	RefKind  int       // of a reference
	Base     *Datatype // of an enum, sequence, array or complex number
	Dims     []int64   // of an array
	Members  []Member  // of a compound
	Names    []string  // of an enum,
	Values   []byte    // and their values, in the form of Base
}

// Member is a field of a compound.
type Member struct {
	Name   string
	Offset int
	Type   *Datatype
}

type typeParser struct {
	*cursor
	depth int
}

func parseDatatype(c *cursor) (*Datatype, error) {
	p := typeParser{cursor: c}
	t := p.datatype()
	return t, c.err
}

// datatype never returns nil, even after a failure.
func (p *typeParser) datatype() *Datatype {
	first, flags, size := p.u8(), int(p.number(3)), p.u32()
	t, version := &Datatype{Class: first & 0x0f, Size: int(min(size, MaxBytes))}, first>>4
	p.require(version > 0 && size > 0, "a datatype has no version or no size")
	switch {
	case version > 5:
		p.fail(Unsupported("a datatype of version %d", version))
	case size > MaxBytes:
		p.fail(Unsupported("elements of %d bytes, over the limit of %d", size, MaxBytes))
	case p.depth == maxTypeDepth:
		p.fail(Unsupported("datatypes nested over %d deep", maxTypeDepth))
	}
	if p.err == nil {
		p.depth++
		p.properties(t, version, flags)
		p.depth--
	}
	return t
}

func (p *typeParser) properties(t *Datatype, version, flags int) {
	switch t.Class {
	case IntegerClass, BitfieldClass:
		p.integer(t, flags)
	case FloatClass:
		p.float(t, version, flags)
	case TimeClass:
		p.skip(2)
	case StringClass:
		t.Padding = flags & 0x0f
		p.require(t.Padding <= SpacePadded, "a string has no known padding")
	case OpaqueClass:
		p.skip(flags & 0xff) // its tag
	case CompoundClass:
		p.compound(t, version, flags&0xffff)
	case ReferenceClass:
		t.RefKind = flags & 0x0f
		p.require(t.RefKind <= attributeReference, "a reference is of no known kind")
	case EnumClass:
		p.enum(t, version, flags&0xffff)
	case VariableClass:
		t.IsString, t.Base = flags&0x0f == 1, p.datatype()
		p.require(flags&0x0f <= 1 && t.Size == 8+p.offsetSize, "a variable-length type has the wrong kind or size")
	case ArrayClass:
		p.array(t, version)
	case ComplexClass:
		if homogeneousAndRectangular := flags&7 == 1; !homogeneousAndRectangular {
			p.fail(Unsupported("complex numbers that are polar, or have parts of two types"))
		}
		t.Base = p.datatype()
		p.require(t.Base.Class == FloatClass && t.Size == 2*t.Base.Size, "a complex type is not two floats")
	default:
		p.fail(Unsupported("a datatype of class %d", t.Class))
	}
}

func (p *typeParser) integer(t *Datatype, flags int) {
	t.Integer = numeric.Integer{
		Size: t.Size, BigEndian: flags&1 != 0, Signed: t.Class == IntegerClass && flags&8 != 0,
		Offset: p.u16(), Precision: p.u16(),
	}
	p.checkNumber(t, t.Integer.Valid())
}

func (p *typeParser) float(t *Datatype, version, flags int) {
	const vaxFlag, impliedNorm = 1 << 6, 2
	p.skip(4) // the offset and precision, which the fields repeat
	t.Float = numeric.Float{
		Size: t.Size, BigEndian: flags&1 != 0, VAX: version >= 3 && flags&vaxFlag != 0,
		Implied: flags>>4&3 == impliedNorm, SignAt: flags >> 8 & 0xff,
		ExponentAt: p.u8(), ExponentBits: p.u8(), MantissaAt: p.u8(), MantissaBits: p.u8(), Bias: p.u32(),
	}
	p.checkNumber(t, t.Float.Valid() && flags>>4&3 <= impliedNorm)
}

func (p *typeParser) checkNumber(t *Datatype, valid bool) {
	if t.Size > numeric.MaxSize {
		p.fail(Unsupported("numbers of %d bytes, over the limit of %d", t.Size, numeric.MaxSize))
	}
	p.require(valid, "the bits of a number do not fit its size")
}

// name reads the name of a member, which is padded in older versions.
func (p *typeParser) name(version int) string {
	if version < 3 {
		return p.text(8)
	}
	return p.text(1)
}

func (p *typeParser) compound(t *Datatype, version, count int) {
	p.require(count > 0, "a compound has no members")
	offsetSize := 4
	if version >= 3 {
		offsetSize = bytesFor(int64(t.Size))
	}
	names, total := map[string]bool{}, 0
	for ; count > 0 && p.err == nil; count-- {
		m := Member{Name: p.name(version), Offset: int(min(p.number(offsetSize), MaxBytes))}
		if version == 1 {
			m.Type = p.oldMember()
		} else {
			m.Type = p.datatype()
		}
		p.require(m.Type.Size <= t.Size-max(m.Offset, total), "the members of a compound do not fit in it")
		p.require(!names[m.Name], "two members of a compound have one name")
		names[m.Name], total = true, total+m.Type.Size
		t.Members = append(t.Members, m)
	}
}

// oldMember reads a member from before the array class, when members had axes of their own.
func (p *typeParser) oldMember() *Datatype {
	rank := p.u8()
	p.skip(11)
	dims := p.dims(4)
	base := p.datatype()
	p.require(rank <= len(dims), "a member has too many axes")
	if rank == 0 || p.err != nil {
		return base
	}
	size := saturate.Mul(saturate.Product(dims[:rank]), int64(base.Size))
	p.require(size > 0 && size <= MaxBytes, "a member has an impossible size")
	return &Datatype{Class: ArrayClass, Size: int(min(size, MaxBytes)), Dims: dims[:rank], Base: base}
}

func (p *typeParser) dims(rank int) []int64 {
	dims := make([]int64, rank)
	for i := range dims {
		dims[i] = p.u32()
	}
	return dims
}

func (p *typeParser) enum(t *Datatype, version, count int) {
	t.Base = p.datatype()
	p.require(t.Base.Integer.Size == t.Size, "an enum is not an integer")
	for ; count > 0 && p.err == nil; count-- {
		t.Names = append(t.Names, p.name(version))
	}
	t.Values = p.bytes(int64(len(t.Names)) * int64(t.Size))
}

func (p *typeParser) array(t *Datatype, version int) {
	rank := p.u8()
	if rank > MaxRank {
		p.fail(Unsupported("an array type with %d axes, over the limit of %d", rank, MaxRank))
	}
	if version < 3 {
		p.skip(3)
	}
	t.Dims = p.dims(rank)
	if version < 3 {
		p.skip(4 * rank) // a permutation that was never used
	}
	t.Base = p.datatype()
	p.require(rank > 0 && saturate.Mul(saturate.Product(t.Dims), int64(t.Base.Size)) == int64(t.Size), "an array type has the wrong size")
}
