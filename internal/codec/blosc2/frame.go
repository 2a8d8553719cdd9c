// Package blosc2 decodes Blosc2's contiguous frames.
//
// A frame is a header, chunks, and an index of those. A chunk is made of blocks, each filtered
// and compressed alone. If the header has a b2nd metalayer, chunks and blocks are tiles of an array.
package blosc2

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"runfs/internal/codec/fault"
)

// The header is MessagePack, and so big-endian, but its fields have fixed places.
const (
	frameMagic = "\xa8b2frame\x00" // at byte 1

	atHeaderSize     = 11
	atFrameSize      = 16
	atFrameFlags     = 25
	atFrameType      = 26
	atDataSize       = 30
	atStoredSize     = 39
	atElementSize    = 48
	atChunkSize      = 58
	atMetalayerCount = 92
	atMetalayers     = 94

	maxFrameVersion = 3
	wideOffsets     = 1 // in the high half of the flags: the index has 64 bits for each chunk
	indexEntrySize  = 8
)

// A Frame has a checked header, and is ready to decode.
type Frame struct {
	chunks      []byte
	index       chunk
	elementSize int
	chunkSize   int    // decoded
	size        uint64 // of the result
	array       array  // of rank 0 without the metalayer
}

// Open reads the header of the frame at the start of src.
func Open(src []byte) (f Frame, err error) {
	if len(src) < atMetalayers {
		return f, fault.ErrTruncated
	}
	be := binary.BigEndian
	headerSize, frameSize := uint64(be.Uint32(src[atHeaderSize:])), be.Uint64(src[atFrameSize:])
	storedSize := be.Uint64(src[atStoredSize:])
	switch flags := src[atFrameFlags]; {
	case !bytes.HasPrefix(src[1:], []byte(frameMagic)):
		return f, errors.New("the data is not a frame")
	case flags&15 > maxFrameVersion || flags>>4 != wideOffsets || src[atFrameType] != 0:
		return f, fmt.Errorf("a frame of type %d with flags %#02x: %w", src[atFrameType], flags, fault.ErrUnsupported)
	case frameSize > uint64(len(src)):
		return f, fault.ErrTruncated
	case headerSize < atMetalayers || headerSize > frameSize || storedSize > frameSize-headerSize:
		return f, fmt.Errorf("a frame of %d bytes has a header of %d and chunks of %d", frameSize, headerSize, storedSize)
	}
	f = Frame{
		chunks:      src[headerSize:][:storedSize],
		elementSize: int(int32(be.Uint32(src[atElementSize:]))),
		chunkSize:   int(int32(be.Uint32(src[atChunkSize:]))),
		size:        be.Uint64(src[atDataSize:]),
	}
	if f.elementSize <= 0 || f.chunkSize <= 0 || f.size > math.MaxInt64 {
		return f, fmt.Errorf("%d bytes cannot be chunks of %d with elements of %d", f.size, f.chunkSize, f.elementSize)
	}
	if f.index, err = f.parseChunk(src[headerSize+storedSize : frameSize]); err != nil {
		return f, fmt.Errorf("the index: %w", err)
	}
	count := (f.size + uint64(f.chunkSize) - 1) / uint64(f.chunkSize)
	if f.index.size%indexEntrySize != 0 || uint64(f.index.size/indexEntrySize) != count {
		return f, fmt.Errorf("an index of %d bytes for %d chunks", f.index.size, count)
	}
	layer, err := findArrayLayer(src[:headerSize])
	if err == nil && layer != nil {
		err = f.readArrayLayer(layer)
	}
	return f, err
}

// findArrayLayer returns the header from the start of the b2nd metalayer, or nil if there is none.
func findArrayLayer(header []byte) ([]byte, error) {
	const offsetSize, prefixSize = 5, 5 // a MessagePack int32, and the start of a bin32
	entries := header[atMetalayers:]
	for range binary.BigEndian.Uint16(header[atMetalayerCount:]) {
		if len(entries) == 0 || len(entries) < 1+int(entries[0]&31)+offsetSize {
			return nil, fault.ErrTruncated
		}
		end := 1 + int(entries[0]&31)
		name, start := entries[1:end], uint64(binary.BigEndian.Uint32(entries[end+1:]))+prefixSize
		entries = entries[end+offsetSize:]
		if string(name) != "b2nd" && string(name) != "caterva" { // its earlier name
			continue
		}
		if start > uint64(len(header)) {
			return nil, fault.ErrTruncated
		}
		return header[start:], nil
	}
	return nil, nil
}

// Size is how many bytes Decode gives.
func (f *Frame) Size() uint64 { return f.size }

// Shape is that of the frame's array. It is empty if the frame holds plain bytes.
func (f *Frame) Shape() []int { return f.array.shape[:f.array.rank] }

// Decode fills dst, which has Size bytes. It grows scratch as it needs to, and refuses
// an index or a block of over limit bytes.
func (f *Frame) Decode(dst []byte, scratch *[]byte, limit uint64) error {
	if largest := max(f.array.blockSize, f.index.size); uint64(largest) > limit {
		return fmt.Errorf("claims a block or index of %d bytes for %d bytes of data", largest, len(dst))
	}
	s := space{buffer: scratch}
	index := s.keep(f.index.size)
	if err := f.index.decode(index, s); err != nil {
		return fmt.Errorf("the index: %w", err)
	}
	if f.array.rank > 0 {
		return f.decodeArray(dst, index, s)
	}
	for ; len(dst) > 0; index = index[indexEntrySize:] {
		c, err := f.chunkAt(index, min(f.chunkSize, len(dst)))
		if err == nil {
			err = c.decode(dst[:c.size], s)
		}
		if err != nil {
			return err
		}
		dst = dst[c.size:]
	}
	return nil
}

// chunkAt finds the chunk of the first entry in index, which must decode to size bytes.
func (f *Frame) chunkAt(index []byte, size int) (chunk, error) {
	offset := binary.LittleEndian.Uint64(index)
	if offset>>63 != 0 { // the chunk is not stored, and the top byte tells its value
		run, err := specialValue(byte(offset>>56)&7, f.elementSize, nil)
		return chunk{size: size, run: run}, err
	}
	if offset > uint64(len(f.chunks)) {
		return chunk{}, fmt.Errorf("a chunk starts at byte %d of %d", offset, len(f.chunks))
	}
	c, err := f.parseChunk(f.chunks[offset:])
	if err == nil && c.size != size {
		err = fmt.Errorf("a chunk of the frame has %d bytes, not %d", c.size, size)
	}
	return c, err
}

// A space hands out parts of a scratch buffer. Parts that were kept stay valid when it grows.
type space struct {
	buffer *[]byte
	used   int
}

// keep returns bytes that no later call on s, or on a copy made after this, returns again.
func (s *space) keep(size int) []byte {
	start := s.used
	if s.used += size; cap(*s.buffer) < s.used {
		*s.buffer = make([]byte, s.used)
	}
	return (*s.buffer)[start:s.used:s.used]
}
