package blosc2

import (
	"encoding/binary"
	"errors"
	"fmt"

	"runfs/internal/codec"
	"runfs/internal/codec/fault"
	"runfs/internal/codec/inflate"
)

const (
	chunkHeaderSize = 32
	minChunkVersion = 4 // alpha releases wrote other headers
	maxChunkVersion = 6

	flagCopied     = 0x02 // in byte 2
	flagLongHeader = 0x05
	flagUnsplit    = 0x10

	flagDictionary = 0x01 // in byte 31
	flagsNoData    = 0x88 // the blocks are elsewhere, or hold measurements of the compressor

	pluginCodec = 6 // byte 22 then has its number
)

// What a chunk without blocks holds.
const (
	specialZeros = 1 + iota
	specialNaNs
	specialRepeat
	specialUninitialized
)

var (
	zero  = []byte{0}
	nan32 = []byte{0, 0, 0xc0, 0x7f}
	nan64 = []byte{0, 0, 0, 0, 0, 0, 0xf8, 0x7f}
)

// Blosc2 numbers its compressors as Blosc does, but has dropped Snappy.
var expanders = [8]codec.Expander{0: codec.BloscLZ, 1: codec.LZ4, 3: inflate.Zlib, 4: codec.Zstd}

// A chunk is a run of one value, a plain copy, or blocks after a table of their offsets.
type chunk struct {
	size int    // decoded
	run  []byte // the value, if there is only one
	data []byte // with the header

	copied      bool
	split       bool // a whole block has a stream for each byte of its elements
	elementSize int
	blockSize   int
	expand      codec.Expander
	filters     pipeline
}

func (f *Frame) parseChunk(src []byte) (chunk, error) {
	return parseChunk(src, int64(len(src)), f.elementSize)
}

// parseChunk reads the start of a chunk that has at most so many bytes.
func parseChunk(src []byte, most int64, frameElementSize int) (c chunk, err error) {
	if len(src) < chunkHeaderSize {
		return c, fault.ErrTruncated
	}
	le := binary.LittleEndian
	version, flags, stored := src[0], src[2], uint64(le.Uint32(src[12:]))
	c = chunk{
		size:        int(int32(le.Uint32(src[4:]))),
		copied:      flags&flagCopied != 0,
		split:       flags&flagUnsplit == 0,
		elementSize: int(src[3]),
		blockSize:   int(int32(le.Uint32(src[8:]))),
		expand:      expanders[flags>>5],
	}
	switch {
	case version < minChunkVersion || version > maxChunkVersion || flags&flagLongHeader != flagLongHeader ||
		src[30] != 0 || src[31]&flagsNoData != 0:
		return c, fmt.Errorf("a chunk of format %d with flags %#02x, %#02x and %#02x: %w",
			version, flags, src[30], src[31], fault.ErrUnsupported)
	case stored < chunkHeaderSize || stored > uint64(most):
		return c, fault.ErrTruncated
	case c.size < 0 || c.elementSize == 0 || c.blockSize <= 0:
		return c, fmt.Errorf("%d bytes cannot be blocks of %d with elements of %d", c.size, c.blockSize, c.elementSize)
	}
	c.data, c.blockSize = src[:min(stored, uint64(len(src)))], min(c.blockSize, c.size)
	body := c.data[chunkHeaderSize:]
	switch special := src[31] >> 4 & 7; {
	case special != 0:
		if c.run, err = specialValue(special, c.elementSize, body); err == nil && c.size%len(c.run) != 0 {
			err = fmt.Errorf("%d bytes cannot repeat a value of %d", c.size, len(c.run))
		}
	case c.copied:
		if stored-chunkHeaderSize != uint64(c.size) {
			err = fmt.Errorf("holds a copy of %d bytes, not %d", stored-chunkHeaderSize, c.size)
		}
	case src[31]&flagDictionary != 0:
		err = fmt.Errorf("compression with a dictionary: %w", fault.ErrUnsupported)
	case flags>>5 == pluginCodec:
		err = fmt.Errorf("plugin codec %d: %w", src[22], fault.ErrUnsupported)
	case c.expand == nil:
		err = fmt.Errorf("compressor %d: %w", flags>>5, fault.ErrUnsupported)
	default:
		c.filters, err = parsePipeline(src[16:22], src[24:30], c.elementSize, frameElementSize)
	}
	return c, err
}

func specialValue(kind byte, elementSize int, body []byte) ([]byte, error) {
	switch {
	case kind == specialZeros:
		return zero, nil
	case kind == specialNaNs && elementSize == len(nan32):
		return nan32, nil
	case kind == specialNaNs && elementSize == len(nan64):
		return nan64, nil
	case kind == specialRepeat && len(body) > 0:
		return body, nil
	case kind == specialUninitialized:
		return nil, errors.New("the values were never set")
	}
	return nil, fmt.Errorf("no special value %d exists for elements of %d bytes", kind, elementSize)
}

func (c *chunk) hasBlocks() bool { return c.run == nil && !c.copied }

// decode fills dst with the whole chunk.
func (c *chunk) decode(dst []byte, s space) error {
	step := len(dst)
	if c.hasBlocks() {
		step = c.blockSize
	}
	for at := 0; at < len(dst); at += step {
		if err := c.decodeBlock(dst[at:min(at+step, len(dst))], at, dst, s); err != nil {
			return err
		}
	}
	return nil
}

// decodeBlock fills dst with the block that starts at that byte of the chunk.
// The delta filter needs first, the decoded first block, for the others.
func (c *chunk) decodeBlock(dst []byte, at int, first []byte, s space) error {
	switch {
	case c.run != nil:
		if len(dst)%len(c.run) != 0 {
			return fmt.Errorf("%d bytes cannot repeat a value of %d", len(dst), len(c.run))
		}
		repeat(dst, c.run)
		return nil
	case c.copied:
		copy(dst, c.data[chunkHeaderSize+at:])
		return nil
	}
	src, err := c.streamsOf(at / c.blockSize)
	if err != nil {
		return err
	}
	if err = c.unfilter(dst, src, s); err == nil && c.filters.deltaSize > 0 {
		undoDelta(dst, first, at == 0, c.filters.deltaSize)
	}
	return err
}

// unfilter decodes the streams of a block, and undoes every filter but delta.
func (c *chunk) unfilter(dst, src []byte, s space) error {
	// The filters go back and forth between two buffers, and must end in dst.
	from, to := dst, s.keep(min(c.filters.count, 1)*len(dst))
	if c.filters.count%2 == 1 {
		from, to = to, from
	}
	if err := c.readStreams(from, src); err != nil {
		return err
	}
	for i := c.filters.count - 1; i >= 0; i-- {
		c.filters.stages[i].undo(to, from, s)
		from, to = to, from
	}
	return nil
}

func (c *chunk) streamsOf(block int) ([]byte, error) {
	le := binary.LittleEndian
	if block >= (len(c.data)-chunkHeaderSize)/4 {
		return nil, fault.ErrTruncated
	}
	start := uint64(le.Uint32(c.data[chunkHeaderSize+4*block:]))
	if start < chunkHeaderSize || start > uint64(len(c.data)) {
		return nil, fmt.Errorf("a block starts at byte %d of %d", start, len(c.data))
	}
	return c.data[start:], nil
}

func (c *chunk) readStreams(dst, src []byte) error {
	size := len(dst)
	if c.split && size == c.blockSize {
		if size%c.elementSize != 0 {
			return fmt.Errorf("a block of %d bytes cannot be split %d ways", size, c.elementSize)
		}
		size /= c.elementSize
	}
	for ; len(dst) > 0; dst = dst[size:] {
		used, err := c.readStream(dst[:size:size], src)
		if err != nil {
			return err
		}
		src = src[used:]
	}
	return nil
}

// readStream reads a length and what follows it. Zero stands for zeros, and -n for a run of the byte n.
func (c *chunk) readStream(dst, src []byte) (used int, err error) {
	if len(src) < 4 {
		return 0, fault.ErrTruncated
	}
	n, body := int(int32(binary.LittleEndian.Uint32(src))), src[4:]
	switch {
	case n == 0:
		clear(dst)
	case n > len(body) || len(body) == 0:
		return 0, fault.ErrTruncated
	case n < -255 || n < 0 && body[0]&1 == 0:
		return 0, fmt.Errorf("a stream has length %d and token %#02x", n, body[0])
	case n < 0:
		repeat(dst, []byte{byte(-n)})
		n = 1
	case n > len(dst): // which also keeps blocks that share their bytes from multiplying the work
		return 0, fmt.Errorf("a stream of %d bytes is stored in %d", len(dst), n)
	case n == len(dst):
		copy(dst, body)
	default:
		err = c.expand.Exactly(dst, body[:n])
	}
	return 4 + n, err
}

func repeat(dst, value []byte) {
	for n := copy(dst, value); n < len(dst); {
		n += copy(dst[n:], dst[:n])
	}
}
