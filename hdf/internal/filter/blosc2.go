package filter

import (
	"fmt"
	"slices"

	"runfs/internal/codec/blosc2"
)

// Positions of Blosc2's parameters. The last two are there only for chunks of several axes.
const (
	blosc2ChunkSize = 3
	blosc2Rank      = 7
	blosc2Shape     = 8
)

func decodeBlosc2(w *workspace, params []uint32, src []byte) ([]byte, error) {
	frame, err := blosc2.Open(src)
	if err != nil {
		return nil, err
	}
	// A program that writes frames itself can give them the wrong shape or type.
	if shape := frame.Shape(); len(shape) > 0 && len(params) > blosc2ChunkSize {
		same := func(a int, b uint32) bool { return uint32(a) == b }
		if len(params) > blosc2Rank && !slices.EqualFunc(shape, params[blosc2Shape:], same) {
			return nil, fmt.Errorf("holds an array of shape %v, not %v", slices.Clone(shape), params[blosc2Shape:])
		}
		if frame.Size() != uint64(params[blosc2ChunkSize]) {
			return nil, fmt.Errorf("holds an array of %d bytes, not %d", frame.Size(), params[blosc2ChunkSize])
		}
	}
	out, err := w.output(frame.Size())
	if err != nil {
		return nil, err
	}
	return out, frame.Decode(out, &w.blocks, w.limit())
}
