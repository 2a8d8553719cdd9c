package blosc2

import (
	"fmt"

	"runfs/internal/codec/fault"
)

// ChunkHeaderSize is where the offsets of a chunk's blocks start, or its copy of the data.
const ChunkHeaderSize = chunkHeaderSize

// A Chunk is one that stands alone, outside any frame, and whose blocks are read one by one.
type Chunk struct {
	Size, BlockSize int // decoded
	Copied          bool
	Run             []byte // the value, if there is only one
	chunk           chunk
}

// ParseChunk reads the start of a chunk that has at most so many bytes. That must include the value of a run.
func ParseChunk(start []byte, most int64) (*Chunk, error) {
	if len(start) < chunkHeaderSize {
		return nil, fault.ErrTruncated
	}
	c, err := parseChunk(start, most, int(start[3]))
	if err == nil && c.filters.deltaSize > 0 {
		err = fmt.Errorf("the delta filter: %w", fault.ErrUnsupported)
	}
	return &Chunk{Size: c.size, BlockSize: c.blockSize, Copied: c.copied, Run: c.run, chunk: c}, err
}

// DecodeBlock fills dst with the block that starts at src. It grows scratch as it needs to.
func (c *Chunk) DecodeBlock(dst, src []byte, scratch *[]byte) error {
	return c.chunk.unfilter(dst, src, space{buffer: scratch})
}
