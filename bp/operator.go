package bp

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"runfs/internal/codec"
	"runfs/internal/codec/fault"
	"runfs/internal/codec/zfp"
)

// operator is what the metadata says that a block has been through: its number, and one more.
type operator byte

const (
	noOperator      operator = 0
	unknownOperator operator = 254
	namedByBlock    operator = 255 // BP5 says only that there is one
)

// The first byte of a stored block.
const (
	idBlosc = 0
	idBzip2 = 1
	idZFP   = 7
)

var operatorNames = map[byte]string{
	idBlosc: "blosc", idBzip2: "bzip2", 2: "libpressio", 3: "mgard", 4: "png", 5: "sirius", 6: "sz", idZFP: "zfp",
	8: "mgardplus", 9: "bigwhoop", 11: "sz3", 53: "plugin", 127: "null",
}

func operatorNamed(name []byte) operator {
	for id, known := range operatorNames {
		if string(name) == known {
			return operator(id + 1)
		}
	}
	return unknownOperator
}

// operatorHeaderBytes is enough for the header of any block that an operator's own parameters describe.
const operatorHeaderBytes = 4 << 10

// pieces reads a block's header, and returns pieces that follow each other and make all of the block.
func (b codedBlock) pieces(ctx context.Context) ([]piece, error) {
	p := b.places[b.block]
	// Nothing is allocated for a size that the file does not have.
	if _, err := b.bytes(ctx, p.size-1, 1); err != nil {
		return nil, err
	}
	header, err := b.bytes(ctx, 0, operatorHeaderBytes)
	if err != nil {
		return nil, err
	}
	c := &cursor{rest: header}
	id, version := byte(c.u8()), c.number(3)
	if p.operator == idBlosc+1 && id == 0 && version == 0 { // before ADIOS2 2.8, there was no such header
		return b.bloscPieces(ctx, 0)
	}
	if p.operator != namedByBlock && (p.operator != operator(id+1) || version != 1) {
		id, version = byte(p.operator-1), 0
	}
	var pieces []piece
	switch name := operatorNames[id]; {
	case name == "":
		err = fmt.Errorf("an unknown operator: %w", fault.ErrUnsupported)
	case id != idBlosc && id != idBzip2 && id != idZFP:
		err = fmt.Errorf("the operator %s: %w", name, fault.ErrUnsupported)
	case version != 1:
		err = fmt.Errorf("another version of the operator %s than that of ADIOS2 2.8 and later: %w", name, fault.ErrUnsupported)
	case id == idZFP:
		pieces, err = b.zfpPieces(c, int64(len(header)))
	case c.u64() != uint64(b.decodedSize(b.block)):
		err = fmt.Errorf("%s does not give the %d bytes of the block", name, b.decodedSize(b.block))
	case id == idBzip2:
		pieces, err = b.bzip2Pieces(c)
	default:
		return b.bloscPieces(ctx, 4+8+3) // the last are Blosc's version
	}
	return pieces, b.explain(err)
}

func (b codedBlock) bzip2Pieces(c *cursor) (pieces []piece, err error) {
	var done int64
	for streams := c.u64(); streams > 0; streams-- {
		from, size := int64(c.u32()), int64(c.u32())
		p := piece{from: from, to: from + size, offset: int64(c.u32()), size: int64(c.u32()), decode: codec.Expander(codec.Bzip2).Exactly}
		if c.failed || from != done || p.offset+p.size > b.places[b.block].size {
			return nil, fmt.Errorf("stream %d of bzip2 has no valid place", len(pieces))
		}
		pieces, done = append(pieces, p), p.to
	}
	if done != b.decodedSize(b.block) {
		return nil, fmt.Errorf("the streams of bzip2 have %d bytes, not %d", done, b.decodedSize(b.block))
	}
	return pieces, nil
}

func (b codedBlock) zfpPieces(c *cursor, headerSize int64) ([]piece, error) {
	var stated, lengths []int
	for axes := (cursor{rest: c.takeEach(c.u64(), 8)}); len(axes.rest) > 0; {
		stated = append(stated, int(axes.u64()))
	}
	for _, e := range b.box(b.block) {
		lengths = append(lengths, int(e.to-e.from))
	}
	t := Type(c.u32())
	c.take(3) // the version of zfp
	parameters := map[string]string{}
	for range c.u8() {
		name := strings.ToLower(string(c.take(c.u8())))
		parameters[name] = string(c.take(c.u8()))
	}
	// A column-major writer has them the other way round.
	if !slices.Equal(stated, lengths) {
		slices.Reverse(lengths)
	}
	if c.failed || t != b.Type || !slices.Equal(stated, lengths) {
		return nil, fmt.Errorf("zfp holds the shape %v, or a type, that is not the block's", stated)
	}
	// ADIOS2 gives zfp its slowest axis as the fastest. That compresses worse, but moves no value.
	shape := slices.DeleteFunc(stated, func(length int) bool { return length == 1 })
	if len(shape) == 0 || len(shape) > 3 || !slices.Contains([]Type{Int32, Int64, Float32, Float64}, t) {
		return nil, fmt.Errorf("zfp on complex numbers, or on %d axes: %w", len(shape), fault.ErrUnsupported)
	}
	header := zfp.NewHeader(t == Float32 || t == Float64, t.Size() == 8, shape)
	offset := headerSize - int64(len(c.rest))
	whole := piece{to: b.decodedSize(b.block), offset: offset, size: b.places[b.block].size - offset, decode: header.Decode}
	return []piece{whole}, setZFPMode(&header, parameters)
}

func setZFPMode(header *zfp.Header, parameters map[string]string) error {
	const largest = 1 << 16 // of a rate or a precision
	for _, mode := range []string{"accuracy", "rate", "precision"} {
		text, given := parameters[mode]
		if !given {
			continue
		}
		switch value, err := strconv.ParseFloat(strings.TrimSpace(text), 64); {
		case err == nil && mode == "accuracy":
			header.SetAccuracy(value)
		case err != nil || !(value >= 0 && value <= largest):
			return fmt.Errorf("zfp has the %s %q", mode, text)
		case mode == "rate":
			header.SetRate(value)
		default:
			header.SetPrecision(int(value))
		}
		return nil
	}
	// Damage to the name of the mode must not pass for its absence.
	delete(parameters, "backend")
	if len(parameters) > 0 {
		return fmt.Errorf("zfp with parameters, but no accuracy, rate or precision: %w", fault.ErrUnsupported)
	}
	return nil
}
