package filter

import (
	"encoding/binary"
	"fmt"

	"runfs/internal/codec"
	"runfs/internal/codec/shuffle"
)

// Positions of bitshuffle's parameters. The last two may be absent.
const (
	bitshuffleElementSize = 2
	bitshuffleBlockCount  = 3 // elements in a block
	bitshuffleCompressor  = 4
)

var bitshuffleExpanders = map[uint32]codec.Expander{0: nil, 2: codec.LZ4, 3: codec.Zstd}

func optionalParam(params []uint32, index int) uint32 {
	if index < len(params) {
		return params[index]
	}
	return 0
}

func checkBitshuffle(params []uint32) error {
	compressor := optionalParam(params, bitshuffleCompressor)
	if _, ok := bitshuffleExpanders[compressor]; !ok {
		return fmt.Errorf("compressor %d: %w", compressor, ErrUnsupported)
	}
	return nil
}

func decodeBitshuffle(w *workspace, params []uint32, src []byte) ([]byte, error) {
	size := uint64(optionalParam(params, bitshuffleElementSize))
	if size == 0 {
		return nil, fmt.Errorf("parameters %v have no element size", params)
	}
	total, blockCount := uint64(len(src)), uint64(optionalParam(params, bitshuffleBlockCount))
	expand := bitshuffleExpanders[optionalParam(params, bitshuffleCompressor)]
	if expand != nil {
		stated, blockSize, rest, err := cutFrameHeader(src)
		if err != nil {
			return nil, err
		}
		total, blockCount, src = stated, uint64(blockSize)/size, rest
	}
	if blockCount == 0 {
		blockCount = max(8192/size&^7, 128) // the default is part of the format
	}
	if total%size != 0 || blockCount%8 != 0 {
		return nil, fmt.Errorf("%d bytes cannot be blocks of %d elements of %d bytes", total, blockCount, size)
	}
	out, err := w.output(total)
	if err != nil {
		return nil, err
	}
	// Up to seven elements at the end are stored as they are.
	shuffled := total - total%(8*size)
	if shuffled > 0 {
		src, err = unshuffleBlocks(w, out[:shuffled], src, int(size), int(min(blockCount*size, shuffled)), expand)
		if err != nil {
			return nil, err
		}
	}
	if copy(out[shuffled:], src) < len(out[shuffled:]) {
		return nil, errTruncated
	}
	return out, nil
}

// unshuffleBlocks fills out, and returns what is left of src.
func unshuffleBlocks(w *workspace, out, src []byte, size, blockSize int, expand codec.Expander) ([]byte, error) {
	scratch := resize(&w.blocks, 2*blockSize)
	for len(out) > 0 {
		n := min(blockSize, len(out))
		rows := scratch[blockSize:][:n]
		if expand == nil {
			rows, src = src[:n], src[n:]
		} else {
			block, rest, err := codec.CutBlock(src, binary.BigEndian)
			if err != nil {
				return nil, err
			}
			if err := expand.Exactly(rows, block); err != nil {
				return nil, err
			}
			src = rest
		}
		shuffle.UndoBits(out[:n], rows, scratch[:n], size)
		out = out[n:]
	}
	return src, nil
}
