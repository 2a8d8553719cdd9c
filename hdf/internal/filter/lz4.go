package filter

import (
	"encoding/binary"
	"errors"

	"runfs/internal/codec"
)

// The lz4 and bitshuffle filters frame their blocks alike, in big-endian: the
// size of the whole, the size of a block, and then each block after its length.
const frameHeaderSize = 12

func cutFrameHeader(src []byte) (total uint64, blockSize uint32, rest []byte, err error) {
	if len(src) < frameHeaderSize {
		return 0, 0, nil, errTruncated
	}
	return binary.BigEndian.Uint64(src), binary.BigEndian.Uint32(src[8:]), src[frameHeaderSize:], nil
}

func decodeLZ4(w *workspace, _ []uint32, src []byte) ([]byte, error) {
	total, blockSize, src, err := cutFrameHeader(src)
	if err != nil {
		return nil, err
	}
	if blockSize == 0 && total > 0 {
		return nil, errors.New("the block size is zero")
	}
	out, err := w.output(total)
	if err != nil {
		return nil, err
	}
	for rest := out; len(rest) > 0; {
		var block []byte
		if block, src, err = codec.CutBlock(src, binary.BigEndian); err != nil {
			return nil, err
		}
		n := min(uint64(blockSize), uint64(len(rest)))
		if err := codec.Expander(codec.LZ4).OrCopy(rest[:n], block); err != nil {
			return nil, err
		}
		rest = rest[n:]
	}
	return out, nil
}
