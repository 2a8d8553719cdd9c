package bp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"runfs/internal/buffer"
	"runfs/internal/codec/blosc"
	"runfs/internal/codec/blosc2"
	"runfs/internal/codec/fault"
	"runfs/internal/stride"
)

const (
	// plainPieceBytes is for values that Blosc left as they are.
	plainPieceBytes = 256 << 10
	maxPieces       = 1 << 20
	// chunkStartBytes is enough for a chunk's header and the value of a run.
	chunkStartBytes = blosc2.ChunkHeaderSize + 255
)

// bloscReader cuts a block into Blosc's own blocks, so that a read of a few values decodes little.
type bloscReader struct {
	codedBlock
	pieces []piece
	done   int64 // decoded bytes
}

// bloscPieces reads a list of chunks that starts at an offset.
func (b codedBlock) bloscPieces(ctx context.Context, offset int64) ([]piece, error) {
	const countsSize = 8
	header, err := b.bytes(ctx, offset, countsSize)
	if err != nil {
		return nil, err
	}
	r, c := &bloscReader{codedBlock: b}, cursor{rest: header}
	size, end := b.decodedSize(b.block), b.places[b.block].size
	offset += countsSize
	switch format, chunks := c.u32(), c.u32(); {
	case c.failed || format != 0:
		return nil, b.explain(errors.New("its list of Blosc chunks cannot be read"))
	case chunks == 0 && end-offset == size:
		err = r.addPlain(offset, size)
		return r.pieces, err
	}
	for offset < end && r.done < size {
		stored, err := r.addChunk(ctx, offset)
		if err != nil {
			return nil, err
		}
		offset += stored
	}
	if r.done != size {
		return nil, b.explain(fmt.Errorf("its Blosc chunks have %d bytes, not %d", r.done, size))
	}
	return r.pieces, nil
}

// bloscChunk is what the two versions of Blosc have in common.
type bloscChunk struct {
	size, blockSize, headerSize int64
	copied                      bool
	run                         []byte
	decodeBlock                 func(dst, src []byte, scratch *[]byte) error
}

func parseBloscChunk(start []byte, most int64) (bloscChunk, error) {
	if start[0] == blosc.Version {
		c, err := blosc.ParseHeader(start, most)
		return bloscChunk{int64(c.Size), int64(c.BlockSize), blosc.HeaderSize, c.Copied, nil, c.DecodeBlock}, err
	}
	c, err := blosc2.ParseChunk(start, most)
	if err != nil {
		return bloscChunk{}, err
	}
	return bloscChunk{int64(c.Size), int64(c.BlockSize), blosc2.ChunkHeaderSize, c.Copied, c.Run, c.DecodeBlock}, nil
}

// addChunk returns the stored size of the chunk at an offset.
func (r *bloscReader) addChunk(ctx context.Context, offset int64) (stored int64, err error) {
	start, err := r.bytes(ctx, offset, chunkStartBytes)
	if err != nil {
		return 0, err
	}
	c, err := parseBloscChunk(start, r.places[r.block].size-offset)
	if err == nil && (c.size == 0 || c.size > r.decodedSize(r.block)-r.done) {
		err = fmt.Errorf("a Blosc chunk claims %d bytes", c.size)
	}
	if err != nil {
		return 0, r.explain(err)
	}
	stored = int64((&cursor{rest: start[12:]}).u32())
	switch {
	case c.run != nil:
		fill := func(dst, _ []byte) error { stride.Fill(dst, c.run); return nil }
		return stored, r.add(c.size, plainPieceBytes*int64(len(c.run)), func(int64, int64) piece { return piece{decode: fill} })
	case c.copied:
		return stored, r.addPlain(offset+c.headerSize, c.size)
	}
	return stored, r.addBlocks(ctx, c, offset, stored)
}

// add cuts size decoded bytes into pieces. stored says where the piece with a number and a length is.
func (r *bloscReader) add(size, pieceSize int64, stored func(i, length int64) piece) error {
	if (size-1)/pieceSize >= int64(maxPieces-len(r.pieces)) {
		return r.explain(fmt.Errorf("more than %d of Blosc's blocks: %w", maxPieces, fault.ErrUnsupported))
	}
	for i := int64(0); i*pieceSize < size; i++ {
		length := min(pieceSize, size-i*pieceSize)
		p := stored(i, length)
		p.from, p.to = r.done, r.done+length
		r.pieces, r.done = append(r.pieces, p), p.to
	}
	return nil
}

func (r *bloscReader) addPlain(offset, size int64) error {
	return r.add(size, plainPieceBytes, func(i, length int64) piece {
		return piece{offset: offset + i*plainPieceBytes, size: length, decode: func(dst, src []byte) error { copy(dst, src); return nil }}
	})
}

// addBlocks reads a chunk's table of offsets. Its blocks lie in any order, and each ends where another starts.
func (r *bloscReader) addBlocks(ctx context.Context, c bloscChunk, offset, stored int64) error {
	count := (c.size-1)/c.blockSize + 1
	table, err := r.bytes(ctx, offset+c.headerSize, 4*min(count, maxPieces))
	if err != nil {
		return err
	}
	var starts []int64
	for entries := (cursor{rest: table}); int64(len(starts)) < min(count, maxPieces); {
		start := int64(entries.u32())
		if start < c.headerSize+4*count || start >= stored {
			return r.explain(fmt.Errorf("a block of Blosc starts at byte %d of %d", start, stored))
		}
		starts = append(starts, start)
	}
	ends := append(slices.Sorted(slices.Values(starts)), stored)
	decode := func(dst, src []byte) error {
		scratch := buffer.Get(2 * c.blockSize)
		defer scratch.Release()
		space := scratch.Bytes
		return c.decodeBlock(dst, src, &space)
	}
	if c.blockSize > MaxDecodedBytes || len(slices.Compact(slices.Clone(ends))) != len(ends) {
		return r.explain(errors.New("the blocks of a Blosc chunk overlap, or are too large"))
	}
	return r.add(c.size, c.blockSize, func(i, _ int64) piece {
		next, _ := slices.BinarySearch(ends, starts[i]+1)
		return piece{offset: offset + starts[i], size: ends[next] - starts[i], decode: decode}
	})
}
