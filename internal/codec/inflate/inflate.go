// Package inflate decompresses a zlib stream (RFC 1950 and 1951) from one buffer into another.
//
// With all of the input and room for all of the output at hand, it needs no
// window and no resumable state, which makes it several times faster than a reader.
package inflate

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"runfs/internal/codec/checksum"
)

var (
	errTruncated = errors.New("the stream ends early")
	errHeader    = errors.New("not a zlib stream")
	errBlock     = errors.New("invalid block header")
	errLengths   = errors.New("invalid code lengths")
	errSymbol    = errors.New("invalid code")
	errDistance  = errors.New("a match starts before the data")
)

const headerSize = 2

const (
	blockStored = iota
	blockFixed
	blockDynamic
)

type decoder struct {
	src, dst []byte
	// in is the next byte to load. It may pass the end of src, after which zeros are loaded.
	in, out int
	bits    uint64 // the next bit is lowest; those above count are zero or the true ones
	count   uint

	inLimit, outLimit int // of the fast loop

	tables  *tables // of the block under way; nil between blocks
	final   bool    // no block follows
	err     error
	dynamic tables
	builder builder
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// Zlib decompresses src into the start of dst, verifies its checksum and returns
// its size. It may write to the rest of dst, and ignores what follows the stream.
// The error is io.ErrShortBuffer if dst is too small.
func Zlib(dst, src []byte) (int, error) {
	if err := checkHeader(src); err != nil {
		return 0, err
	}
	n, rest, err := raw(dst, src[headerSize:])
	if err != nil {
		return 0, err
	}
	return n, verify(dst[:n], rest)
}

func checkHeader(src []byte) error {
	const deflate, maxWindow, presetDictionary = 8, 7, 0x20
	if len(src) < headerSize {
		return errTruncated
	}
	if src[0]&15 != deflate || src[0]>>4 > maxWindow || src[1]&presetDictionary != 0 ||
		binary.BigEndian.Uint16(src)%31 != 0 {
		return errHeader
	}
	return nil
}

// verify compares data with the checksum that follows its stream.
func verify(data, rest []byte) error {
	if len(rest) < 4 {
		return errTruncated
	}
	if stored, sum := binary.BigEndian.Uint32(rest), checksum.Adler32(data); stored != sum {
		return fmt.Errorf("checksum is %#08x, but the data sums to %#08x", stored, sum)
	}
	return nil
}

// raw decompresses a bare DEFLATE stream, and returns what follows it.
func raw(dst, src []byte) (n int, rest []byte, err error) { return start(dst, src).finish() }

func start(dst, src []byte) *decoder {
	d := decoders.Get().(*decoder)
	d.src, d.dst, d.in, d.out, d.bits, d.count = src, dst, 0, 0, 0, 0
	d.tables, d.final, d.err = nil, false, nil
	return d
}

// finish decodes the rest of the stream, and gives the decoder back.
func (d *decoder) finish() (n int, rest []byte, err error) {
	for d.running() {
		d.advance()
	}
	if err = d.err; err == nil {
		d.align()
		n, rest = d.out, d.src[d.in:]
	}
	d.src, d.dst = nil, nil
	decoders.Put(d)
	return n, rest, err
}

func (d *decoder) running() bool { return d.err == nil && (d.tables != nil || !d.final) }

// advance lets the fast loop do nearly all of a block. That leaves the ends of the buffers
// and of the block to be done with care.
func (d *decoder) advance() {
	if d.prepareFastLoop() && !d.fastLoop() {
		d.err = errDistance
		return
	}
	d.step()
}

// prepareFastLoop sets its limits, and reports whether it can run.
func (d *decoder) prepareFastLoop() bool {
	d.inLimit, d.outLimit = len(d.src)-inputMargin, min(len(d.dst)-outputMargin, d.out+maxStretch)
	return d.tables != nil && d.in < d.inLimit && d.out < d.outLimit
}

// step decodes a symbol, or the start of a block.
func (d *decoder) step() {
	d.refill()
	if d.tables == nil {
		d.err = d.startBlock()
	} else {
		d.err = d.symbol()
	}
	if d.overrun() {
		d.err = errTruncated
	}
}

func (d *decoder) startBlock() error {
	d.final = d.take(1) == 1
	switch d.take(2) {
	case blockStored:
		return d.storedBlock()
	case blockFixed:
		d.tables = fixedTables()
		return nil
	case blockDynamic:
		d.tables = &d.dynamic
		return d.readTables()
	}
	return errBlock
}

func (d *decoder) storedBlock() error {
	d.align()
	if d.in+4 > len(d.src) {
		return errTruncated
	}
	header, data := binary.LittleEndian.Uint32(d.src[d.in:]), d.src[d.in+4:]
	n := int(uint16(header))
	switch {
	case uint16(header) != ^uint16(header>>16):
		return errBlock
	case n > len(data):
		return errTruncated
	case n > len(d.dst)-d.out:
		return io.ErrShortBuffer
	}
	d.out += copy(d.dst[d.out:], data[:n])
	d.in += 4 + n
	return nil
}

func (d *decoder) symbol() error {
	switch e := d.tables.literal(d.bits); {
	case e&notLiteral == 0:
		d.take(e.width())
		if e.literals() > len(d.dst)-d.out {
			return io.ErrShortBuffer
		}
		pair := [2]byte{byte(e >> 16), byte(e >> 24)}
		d.out += copy(d.dst[d.out:], pair[:e.literals()])
	case e&special == 0:
		return d.match(d.tables, e)
	case e.value() == endOfBlock.value():
		d.take(e.width())
		d.tables = nil
	default:
		return errSymbol
	}
	return nil
}

func (d *decoder) match(t *tables, e entry) error {
	length := e.number(d.bits)
	d.take(e.width())
	if e = t.distance(d.bits); e&special != 0 {
		return errSymbol
	}
	distance := e.number(d.bits)
	d.take(e.width())
	switch {
	case distance > d.out:
		return errDistance
	case length > len(d.dst)-d.out:
		return io.ErrShortBuffer
	}
	d.out = repeat(d.dst, d.out, distance, length)
	return nil
}

// repeat copies a match exactly, and returns its end. Each pass doubles what an overlapping one can copy.
func repeat(dst []byte, out, distance, length int) int {
	for from, end := out-distance, out+length; out < end; {
		out += copy(dst[out:end], dst[from:out])
	}
	return out
}

// refill makes count at least 56: enough for any length and distance.
func (d *decoder) refill() {
	var word uint64
	if d.in+8 <= len(d.src) {
		word = binary.LittleEndian.Uint64(d.src[d.in:])
	} else {
		for i := len(d.src) - 1; i >= d.in; i-- {
			word = word<<8 | uint64(d.src[i])
		}
	}
	d.bits |= word << (d.count & 63)
	d.in += int(7 - d.count>>3)
	d.count |= 56
}

func (d *decoder) take(n uint) int {
	v := d.bits & (1<<(n&63) - 1)
	d.bits >>= n & 63
	d.count -= n
	return int(v)
}

// align drops the rest of the current byte, and gives back the whole ones.
func (d *decoder) align() {
	d.in -= int(d.count >> 3)
	d.bits, d.count = 0, 0
}

// overrun reports whether bits from beyond the end of src were used.
func (d *decoder) overrun() bool { return d.in-int(d.count>>3) > len(d.src) }
