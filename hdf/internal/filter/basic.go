package filter

import (
	"encoding/binary"
	"fmt"

	"runfs/internal/codec/checksum"
	"runfs/internal/codec/inflate"
	"runfs/internal/codec/shuffle"
)

const fletcherSize = 4

func decodeGzip(w *workspace, _ []uint32, src []byte) ([]byte, error) {
	return w.fill(src, inflate.Zlib)
}

func decodeShuffle(w *workspace, params []uint32, src []byte) ([]byte, error) {
	if len(params) != 1 || params[0] == 0 {
		return nil, fmt.Errorf("parameters %v are not an element size", params)
	}
	out, err := w.output(uint64(len(src)))
	if err != nil {
		return nil, err
	}
	shuffle.UndoBytes(out, src, int(params[0]))
	return out, nil
}

func decodeFletcher32(_ *workspace, _ []uint32, src []byte) ([]byte, error) {
	if len(src) < fletcherSize {
		return nil, fmt.Errorf("%d bytes cannot hold a checksum", len(src))
	}
	data := src[:len(src)-fletcherSize]
	stored := binary.LittleEndian.Uint32(src[len(data):])
	sum := checksum.Fletcher32(data)
	// Before 1.6.3, libhdf5 on little-endian machines swapped the bytes of each half.
	legacy := sum&0x00ff00ff<<8 | sum>>8&0x00ff00ff
	if stored != sum && stored != legacy {
		return nil, fmt.Errorf("checksum is %#08x, but the data sums to %#08x", stored, sum)
	}
	return data, nil
}
