package zfp

import (
	"encoding/binary"
	"slices"

	"runfs/internal/codec/fault"
)

// Decode fills dst, which has Size bytes, with the array in C order.
func (h *Header) Decode(dst, src []byte) error {
	r, count := bitReader{data: src}, len(order[h.rank])
	var err error
	if h.wide {
		b := blockReader[int64]{bitReader: r, Header: *h, count: count, wordBits: 64, exponentBits: 11}
		err = b.readArray(dst)
	} else {
		b := blockReader[int32]{bitReader: r, Header: *h, count: count, wordBits: 32, exponentBits: 8}
		err = b.readArray(dst)
	}
	for size := h.valueSize(); h.bigEndian && len(dst) > 0; dst = dst[size:] {
		slices.Reverse(dst[:size])
	}
	return err
}

func (b *blockReader[W]) readArray(dst []byte) error {
	nx, ny, nz, nw := b.shape[0], b.shape[1], b.shape[2], b.shape[3]
	for w := 0; w < nw; w += 4 {
		for z := 0; z < nz; z += 4 {
			for y := 0; y < ny; y += 4 {
				for x := 0; x < nx; x += 4 {
					b.readBlock()
					if b.overrun() {
						return fault.ErrTruncated
					}
					b.place(dst, x, y, z, w)
				}
			}
		}
	}
	return nil
}

// place writes the block that starts there, without what lies beyond the array's edges.
func (b *blockReader[W]) place(dst []byte, x, y, z, w int) {
	nx, ny, nz, nw := b.shape[0], b.shape[1], b.shape[2], b.shape[3]
	width := min(4, nx-x)
	for l := range min(4, nw-w) {
		for k := range min(4, nz-z) {
			for j := range min(4, ny-y) {
				at := (((w+l)*nz+z+k)*ny+y+j)*nx + x
				for i, v := range b.values[64*l+16*k+4*j:][:width] {
					if b.wide {
						binary.LittleEndian.PutUint64(dst[8*(at+i):], uint64(v))
					} else {
						binary.LittleEndian.PutUint32(dst[4*(at+i):], uint32(v))
					}
				}
			}
		}
	}
}
