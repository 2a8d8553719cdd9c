package filter

import (
	"runfs/internal/codec"
	"runfs/internal/codec/blosc"
)

func decodeBzip2(w *workspace, _ []uint32, src []byte) ([]byte, error) {
	return w.fill(src, codec.Bzip2)
}

func decodeZstd(w *workspace, _ []uint32, src []byte) ([]byte, error) {
	return w.fill(src, codec.Zstd)
}

func decodeLZF(w *workspace, _ []uint32, src []byte) ([]byte, error) {
	return w.fill(src, codec.LZF)
}

func decodeBlosc(w *workspace, _ []uint32, src []byte) ([]byte, error) {
	chunk, err := blosc.ParseHeader(src, int64(len(src)))
	if err != nil {
		return nil, err
	}
	out, err := w.output(uint64(chunk.Size))
	if err != nil {
		return nil, err
	}
	return out, chunk.Decode(out, src, &w.blocks)
}
