package detector

import (
	"context"
	"encoding/binary"

	"runfs/internal/array"
	"runfs/internal/buffer"
)

// flagged is true where a mask of integers has any of the bits.
type flagged struct {
	array.Array
	bits uint64
}

func (f *flagged) DType() array.DType { return array.Boolean }

func (f *flagged) Slice(region array.Region) array.Array {
	return &flagged{array.Slice(f.Array, region), f.bits}
}

func (f *flagged) Read(ctx context.Context, first int64, dst []byte) error {
	size := f.Array.DType().Size
	scratch := buffer.Get(int64(len(dst) * size))
	defer scratch.Release()
	mask := scratch.Bytes
	if err := f.Array.Read(ctx, first, mask); err != nil {
		return err
	}
	if size == 4 { // as every real mask is
		done := flagInVectors(dst, mask, uint32(f.bits))
		flagWords(dst[done:], mask[4*done:], uint32(f.bits))
		return nil
	}
	for i := range dst {
		var value [8]byte
		copy(value[:size], mask[size*i:])
		dst[i] = byte(min(binary.LittleEndian.Uint64(value[:])&f.bits, 1))
	}
	return nil
}

// flagWords passes over eight good pixels at once, which most are.
func flagWords(dst, mask []byte, bits uint32) {
	le, both := binary.LittleEndian, uint64(bits)<<32|uint64(bits)
	clear(dst)
	for i := 0; i < len(dst); i += 8 {
		if i+8 <= len(dst) {
			if m := (*[32]byte)(mask[4*i:]); (le.Uint64(m[:])|le.Uint64(m[8:])|le.Uint64(m[16:])|le.Uint64(m[24:]))&both == 0 {
				continue
			}
		}
		for j := i; j < min(i+8, len(dst)); j++ {
			dst[j] = byte(min(le.Uint32(mask[4*j:])&bits, 1))
		}
	}
}
