// Package blosc decodes the chunks of Blosc 1.
package blosc

import (
	"encoding/binary"
	"errors"
	"fmt"

	"runfs/internal/codec"
	"runfs/internal/codec/fault"
	"runfs/internal/codec/inflate"
	"runfs/internal/codec/shuffle"
)

const (
	// HeaderSize is where the offsets of a chunk's blocks start, or its copy of the data.
	HeaderSize = 16
	// Version is a chunk's first byte.
	Version = 2

	flagByteShuffle = 0x01 // flags
	flagCopied      = 0x02
	flagBitShuffle  = 0x04
	flagReserved    = 0x08
	flagUnsplit     = 0x10

	// A block is split into a stream for each byte of its elements only within these.
	maxStreams    = 16
	minStreamSize = 128
)

// expanders is indexed by the top three flags. LZ4HC is LZ4 to a reader.
var expanders = []codec.Expander{codec.BloscLZ, codec.LZ4, codec.Snappy, inflate.Zlib, codec.Zstd}

// A Chunk is a header, and then a copy of the data or the offset of each block and the blocks in any order.
type Chunk struct {
	Size, BlockSize int // decoded
	Copied          bool

	stored      int
	flags       byte
	elementSize int
	expand      codec.Expander
}

// ParseHeader reads the start of a chunk that has at most so many bytes.
func ParseHeader(start []byte, most int64) (c Chunk, err error) {
	if len(start) < HeaderSize {
		return c, fault.ErrTruncated
	}
	le := binary.LittleEndian
	c = Chunk{
		Size: int(le.Uint32(start[4:])), BlockSize: int(le.Uint32(start[8:])), Copied: start[2]&flagCopied != 0,
		stored: int(le.Uint32(start[12:])), flags: start[2], elementSize: int(start[3]),
	}
	switch {
	case start[0] != Version || c.flags&flagReserved != 0:
		err = fmt.Errorf("format %d with flags %#02x: %w", start[0], c.flags, fault.ErrUnsupported)
	case int64(c.stored) > most || c.stored < HeaderSize:
		err = fault.ErrTruncated
	case c.Copied:
		if c.stored-HeaderSize != c.Size {
			err = fmt.Errorf("holds a copy of %d bytes, not %d", c.stored-HeaderSize, c.Size)
		}
	case int(c.flags>>5) >= len(expanders) || start[1] != 1:
		err = fmt.Errorf("version %d of compressor %d: %w", start[1], c.flags>>5, fault.ErrUnsupported)
	case c.elementSize == 0 || c.BlockSize == 0 || c.BlockSize > c.Size:
		err = fmt.Errorf("%d bytes cannot be blocks of %d with elements of %d", c.Size, c.BlockSize, c.elementSize)
	default:
		c.expand = expanders[c.flags>>5]
	}
	return c, err
}

// Decode fills dst, which has Size bytes, from the whole chunk. It grows scratch as it needs to.
func (c *Chunk) Decode(dst, src []byte, scratch *[]byte) error {
	src = src[:c.stored]
	if c.Copied {
		copy(dst, src[HeaderSize:])
		return nil
	}
	r := c.reader(src, scratch)
	for offsets := src[HeaderSize:]; len(dst) > 0; offsets = offsets[4:] {
		if len(offsets) < 4 {
			return fault.ErrTruncated
		}
		start := binary.LittleEndian.Uint32(offsets)
		if start < HeaderSize || uint64(start) > uint64(len(src)) {
			return fmt.Errorf("a block starts at byte %d of %d", start, len(src))
		}
		n := min(c.BlockSize, len(dst))
		if err := r.readBlock(dst[:n], src[start:]); err != nil {
			return err
		}
		dst = dst[n:]
	}
	return nil
}

// DecodeBlock fills dst with the block that starts at src. It grows scratch as it needs to.
func (c *Chunk) DecodeBlock(dst, src []byte, scratch *[]byte) error {
	r := c.reader(src, scratch)
	return r.readBlock(dst, src)
}

type blockReader struct {
	Chunk
	scratch []byte
	unread  int // keeps blocks that share their bytes from multiplying the work
}

func (c *Chunk) reader(src []byte, scratch *[]byte) blockReader {
	if cap(*scratch) < 2*c.BlockSize {
		*scratch = make([]byte, 2*c.BlockSize)
	}
	return blockReader{*c, (*scratch)[:2*c.BlockSize], len(src)}
}

func (r *blockReader) readBlock(out, src []byte) error {
	size, count := r.elementSize, len(out)/r.elementSize
	byBytes := r.flags&flagByteShuffle != 0 && size > 1
	// Blosc gives up on shuffling bits unless the elements come in whole eights.
	byBits := r.flags&flagBitShuffle != 0 && count%8 == 0
	if !byBytes && !byBits {
		return r.readStreams(out, src)
	}
	shuffled := r.scratch[:len(out)]
	if err := r.readStreams(shuffled, src); err != nil {
		return err
	}
	if byBytes {
		shuffle.UndoBytes(out, shuffled, size)
		return nil
	}
	whole := count * size
	shuffle.UndoBits(out[:whole], shuffled[:whole], r.scratch[len(out):], size)
	copy(out[whole:], shuffled[whole:])
	return nil
}

func (r *blockReader) readStreams(out, src []byte) error {
	streamSize := len(out)
	if r.flags&flagUnsplit == 0 && len(out) == r.BlockSize &&
		r.elementSize <= maxStreams && len(out)/r.elementSize >= minStreamSize {
		streamSize /= r.elementSize
		if len(out)%r.elementSize != 0 {
			return fmt.Errorf("a block of %d bytes cannot be split %d ways", len(out), r.elementSize)
		}
	}
	for ; len(out) > 0; out = out[streamSize:] {
		stream, rest, err := codec.CutBlock(src, binary.LittleEndian)
		if err != nil {
			return err
		}
		if r.unread -= len(stream); r.unread < 0 {
			return errors.New("blocks overlap")
		}
		if err := r.expand.OrCopy(out[:streamSize], stream); err != nil {
			return err
		}
		src = rest
	}
	return nil
}
