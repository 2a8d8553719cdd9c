package array

import (
	"context"

	"runfs/internal/buffer"
)

// mapScratchBytes bounds what Map holds of its source during one read.
const mapScratchBytes = 1 << 20

type mapped struct {
	source Array
	dtype  DType
	change func(dst, src []byte)
}

// Map changes each element of a into one of another type. change fills dst from as many elements in src.
func Map(a Array, to DType, change func(dst, src []byte)) Array { return &mapped{a, to, change} }

func (m *mapped) DType() DType              { return m.dtype }
func (m *mapped) Shape() []int64            { return m.source.Shape() }
func (m *mapped) Slice(region Region) Array { return Map(Slice(m.source, region), m.dtype, m.change) }

func (m *mapped) Read(ctx context.Context, first int64, dst []byte) error {
	from, to := m.source.DType().Size, m.dtype.Size
	held := buffer.Get(int64(min(len(dst)/to, max(1, mapScratchBytes/from)) * from))
	defer held.Release()
	scratch := held.Bytes
	for len(dst) > 0 {
		count := min(len(dst)/to, len(scratch)/from)
		if err := m.source.Read(ctx, first, scratch[:count*from]); err != nil {
			return err
		}
		m.change(dst[:count*to], scratch[:count*from])
		first, dst = first+int64(count), dst[count*to:]
	}
	return nil
}
