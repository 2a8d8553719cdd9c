package format

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

	"runfs/hdf/internal/saturate"
)

const (
	// Undefined is the address of what is not allocated.
	Undefined = -1
	// Unlimited is a size or count without bound.
	Unlimited = -1
)

// cursor reads little-endian fields. After its first failure it returns zeros, and keeps the error.
type cursor struct {
	rest                   []byte
	offsetSize, lengthSize int
	err                    error
}

func (s *Source) cursor(data []byte) *cursor {
	return &cursor{rest: data, offsetSize: s.OffsetSize, lengthSize: s.lengthSize}
}

func (c *cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.rest = nil
}

// require fails as damaged unless ok.
func (c *cursor) require(ok bool, problem string) {
	if !ok && c.err == nil {
		c.fail(Damaged("%s", problem))
	}
}

func (c *cursor) bytes(n int64) []byte {
	if n < 0 || n > int64(len(c.rest)) {
		c.require(false, "a field runs past the end of its structure")
		return nil
	}
	field := c.rest[:n:n]
	c.rest = c.rest[n:]
	return field
}

func (c *cursor) skip(n int) { c.bytes(int64(n)) }

func (c *cursor) u8() int    { return int(c.number(1)) }
func (c *cursor) u16() int   { return int(c.number(2)) }
func (c *cursor) u32() int64 { return c.number(4) }

// number reads an unsigned field of any size, saturated.
func (c *cursor) number(size int) int64 { return number(c.bytes(int64(size))) }

// bound is number, but all ones are Unlimited.
func (c *cursor) bound(size int) int64 { return bound(c.bytes(int64(size))) }

func (c *cursor) address() int64 { return c.bound(c.offsetSize) }
func (c *cursor) length() int64  { return c.number(c.lengthSize) }

// version reads a version byte, which must lie between two others.
func (c *cursor) version(what string, oldest, newest int) int {
	version := c.u8()
	switch {
	case c.err != nil:
	case version < oldest:
		c.fail(Damaged("%s has version %d", what, version))
	case version > newest:
		c.fail(Unsupported("%s of version %d", what, version))
	}
	return version
}

func (c *cursor) signature(want string) {
	if string(c.bytes(int64(len(want)))) != want {
		c.require(false, "its signature is wrong")
	}
}

// text reads a string, its NUL, and padding up to a multiple of align.
func (c *cursor) text(align int64) string {
	n := bytes.IndexByte(c.rest, 0)
	if n < 0 {
		c.require(false, "a name has no end")
		return ""
	}
	return beforeNUL(c.bytes(roundUp(int64(n)+1, align)))
}

func beforeNUL(field []byte) string {
	text, _, _ := bytes.Cut(field, []byte{0})
	return string(text)
}

func number(field []byte) int64 {
	if len(field) == 8 {
		return saturate.Int(binary.LittleEndian.Uint64(field))
	}
	var n uint64
	for i, b := range field {
		if i >= 8 && b != 0 {
			return saturate.Max
		}
		n |= uint64(b) << (8 * i)
	}
	return saturate.Int(n)
}

func bound(field []byte) int64 {
	for _, b := range field {
		if b != math.MaxUint8 {
			return number(field)
		}
	}
	return Unlimited
}

func roundUp(n, align int64) int64 { return saturate.Mul(saturate.CeilDiv(n, align), align) }

func log2(n int64) int { return bits.Len64(uint64(n)|1) - 1 }

func isPowerOfTwo(n int64) bool { return n > 0 && n&(n-1) == 0 }

// bytesFor is the size of a field that holds numbers up to n.
func bytesFor(n int64) int { return log2(n)/8 + 1 }
