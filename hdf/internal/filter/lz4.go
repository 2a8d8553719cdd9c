package filter

import (
	"encoding/binary"
	"errors"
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

// cutBlock splits off a block that follows its 32-bit length.
func cutBlock(src []byte, order binary.ByteOrder) (block, rest []byte, err error) {
	if len(src) < 4 {
		return nil, nil, errTruncated
	}
	n, src := order.Uint32(src), src[4:]
	if uint64(n) > uint64(len(src)) {
		return nil, nil, errTruncated
	}
	return src[:n], src[n:], nil
}

// expandOrCopy is for formats that store a block as it is if it does not shrink.
func expandOrCopy(expand expander, dst, block []byte) error {
	if len(block) == len(dst) {
		copy(dst, block)
		return nil
	}
	return expand.exactly(dst, block)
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
		if block, src, err = cutBlock(src, binary.BigEndian); err != nil {
			return nil, err
		}
		n := min(uint64(blockSize), uint64(len(rest)))
		if err := expandOrCopy(expandLZ4, rest[:n], block); err != nil {
			return nil, err
		}
		rest = rest[n:]
	}
	return out, nil
}
