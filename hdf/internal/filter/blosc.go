package filter

import (
	"encoding/binary"
	"errors"
	"fmt"

	"runfs/hdf/internal/filter/inflate"
	"runfs/hdf/internal/filter/shuffle"
)

const (
	bloscHeaderSize = 16
	bloscVersion    = 2

	bloscByteShuffle = 0x01 // flags
	bloscCopied      = 0x02
	bloscBitShuffle  = 0x04
	bloscReserved    = 0x08
	bloscUnsplit     = 0x10

	// A block is split into a stream for each byte of its elements only within these.
	bloscMaxStreams    = 16
	bloscMinStreamSize = 128
)

// bloscExpanders is indexed by the top three flags. LZ4HC is LZ4 to a reader.
var bloscExpanders = []expander{expandBloscLZ, expandLZ4, expandSnappy, inflate.Zlib, expandZstd}

// A bloscFrame is a header, the offset of each block, and the blocks in any order.
type bloscFrame struct {
	data        []byte
	flags       byte
	elementSize int
	blockSize   int
	expand      expander
	unread      int // keeps blocks that share their bytes from multiplying the work
}

func decodeBlosc(w *workspace, _ []uint32, src []byte) ([]byte, error) {
	if len(src) < bloscHeaderSize {
		return nil, errTruncated
	}
	version, flags, elementSize := src[0], src[2], int(src[3])
	total := binary.LittleEndian.Uint32(src[4:])
	blockSize := binary.LittleEndian.Uint32(src[8:])
	stored := binary.LittleEndian.Uint32(src[12:])
	switch {
	case version != bloscVersion || flags&bloscReserved != 0:
		return nil, fmt.Errorf("format %d with flags %#02x: %w", version, flags, ErrUnsupported)
	case uint64(stored) > uint64(len(src)) || stored < bloscHeaderSize:
		return nil, errTruncated
	case flags&bloscCopied != 0:
		if stored-bloscHeaderSize != total {
			return nil, fmt.Errorf("holds a copy of %d bytes, not %d", stored-bloscHeaderSize, total)
		}
		return src[bloscHeaderSize:stored], nil
	case int(flags>>5) >= len(bloscExpanders) || src[1] != 1:
		return nil, fmt.Errorf("version %d of compressor %d: %w", src[1], flags>>5, ErrUnsupported)
	case elementSize == 0 || blockSize == 0 || blockSize > total:
		return nil, fmt.Errorf("%d bytes cannot be blocks of %d with elements of %d", total, blockSize, elementSize)
	}
	out, err := w.output(uint64(total))
	if err != nil {
		return nil, err
	}
	frame := bloscFrame{src[:stored], flags, elementSize, int(blockSize), bloscExpanders[flags>>5], int(stored)}
	return out, frame.readBlocks(out, resize(&w.blocks, 2*frame.blockSize))
}

func (f *bloscFrame) readBlocks(out, scratch []byte) error {
	for offsets := f.data[bloscHeaderSize:]; len(out) > 0; offsets = offsets[4:] {
		if len(offsets) < 4 {
			return errTruncated
		}
		start := binary.LittleEndian.Uint32(offsets)
		if start < bloscHeaderSize || uint64(start) > uint64(len(f.data)) {
			return fmt.Errorf("a block starts at byte %d of %d", start, len(f.data))
		}
		n := min(f.blockSize, len(out))
		if err := f.readBlock(out[:n], f.data[start:], scratch); err != nil {
			return err
		}
		out = out[n:]
	}
	return nil
}

func (f *bloscFrame) readBlock(out, src, scratch []byte) error {
	size, count := f.elementSize, len(out)/f.elementSize
	byBytes := f.flags&bloscByteShuffle != 0 && size > 1
	// Blosc gives up on shuffling bits unless the elements come in whole eights.
	byBits := f.flags&bloscBitShuffle != 0 && count%8 == 0
	if !byBytes && !byBits {
		return f.readStreams(out, src)
	}
	shuffled := scratch[:len(out)]
	if err := f.readStreams(shuffled, src); err != nil {
		return err
	}
	if byBytes {
		shuffle.UndoBytes(out, shuffled, size)
		return nil
	}
	whole := count * size
	shuffle.UndoBits(out[:whole], shuffled[:whole], scratch[len(out):], size)
	copy(out[whole:], shuffled[whole:])
	return nil
}

func (f *bloscFrame) readStreams(out, src []byte) error {
	streamSize := len(out)
	if f.flags&bloscUnsplit == 0 && len(out) == f.blockSize &&
		f.elementSize <= bloscMaxStreams && len(out)/f.elementSize >= bloscMinStreamSize {
		streamSize /= f.elementSize
		if len(out)%f.elementSize != 0 {
			return fmt.Errorf("a block of %d bytes cannot be split %d ways", len(out), f.elementSize)
		}
	}
	for ; len(out) > 0; out = out[streamSize:] {
		stream, rest, err := cutBlock(src, binary.LittleEndian)
		if err != nil {
			return err
		}
		if f.unread -= len(stream); f.unread < 0 {
			return errors.New("blocks overlap")
		}
		if err := expandOrCopy(f.expand, out[:streamSize], stream); err != nil {
			return err
		}
		src = rest
	}
	return nil
}
