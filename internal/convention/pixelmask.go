package convention

import (
	"context"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/h5"
	"runfs/internal/work"
)

// maskBlockPixels is how much of a mask is decoded and kept at once.
const maskBlockPixels = 1 << 20

// pixelMask is true where a dataset is not 0. Every frame needs it again, so it is kept in the cache.
type pixelMask struct{ dataset *h5.Dataset }

type maskKey struct {
	file           work.ID
	address, block int64
}

func (m pixelMask) DType() array.DType { return array.Boolean }
func (m pixelMask) Shape() []int64     { return m.dataset.Shape }

func (m pixelMask) Read(ctx context.Context, first int64, dst []byte) error {
	d := m.dataset
	for len(dst) > 0 {
		start := first - first%maskBlockPixels
		block, err := work.Load(ctx, d.File.Cache(), maskKey{d.File.ID(), d.HDF.Object().Address(), start}, func() ([]byte, int64, error) {
			block := make([]byte, min(maskBlockPixels, array.Len(m)-start))
			return block, int64(len(block)), array.Convert(d.Select(array.Whole(d.Shape)), array.Boolean).Read(ctx, start, block)
		})
		if err != nil {
			return unknownIfLasting(err)
		}
		n := copy(dst, block[first-start:])
		first, dst = first+int64(n), dst[n:]
	}
	return nil
}

func unknownIfLasting(err error) error {
	if fault.IsLasting(err) {
		return unknownMarks("the detector's pixel_mask", err)
	}
	return err
}
