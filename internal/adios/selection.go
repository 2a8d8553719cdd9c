package adios

import (
	"bytes"
	"context"
	"slices"

	"runfs/bp"
	"runfs/internal/array"
	"runfs/internal/buffer"
	"runfs/internal/fault"
)

// selection is a region of a variable. It holds no list of blocks, so that the cache alone decides how long those stay.
type selection struct {
	variable Variable
	region   array.Region
	shape    []int64
	slabs    []bp.Slab
}

func newSelection(v Variable, region array.Region) *selection {
	s := &selection{variable: v, region: region, shape: region.Shape()}
	for _, axis := range region {
		s.slabs = append(s.slabs, bp.Slab{Start: axis.Start, Step: axis.Step, Count: axis.Count})
	}
	return s
}

func (s *selection) DType() array.DType { return dtypeOf(s.variable.Type) }
func (s *selection) Shape() []int64     { return s.shape }

func (s *selection) Slice(region array.Region) array.Array {
	return newSelection(s.variable, s.region.Narrow(region))
}

func (s *selection) Read(ctx context.Context, first int64, dst []byte) error {
	if err := ctx.Err(); err != nil || len(dst) == 0 {
		return err
	}
	blocks, err := s.variable.Blocks(ctx)
	if err != nil {
		return err
	}
	return blocks.Read(ctx, s.slabs, first, dst)
}

func (s *selection) Next(ctx context.Context, first int64, hole bool) (int64, error) {
	blocks, err := s.variable.Blocks(ctx)
	if err != nil {
		return 0, err
	}
	return blocks.Next(s.slabs, first, !hole), nil
}

func (s *selection) Density() float64 {
	blocks, err := s.variable.Blocks(context.Background())
	if err != nil {
		return 1
	}
	return blocks.Density()
}

func (s *selection) Extents(ctx context.Context, first, count int64) ([]array.Extent, bool) {
	blocks, err := s.variable.Blocks(ctx)
	if err != nil {
		return nil, false
	}
	found, ok := blocks.Extents(ctx, s.slabs, first, count)
	if count == 0 {
		return nil, ok
	}
	extents := make([]array.Extent, len(found))
	for i, extent := range found {
		extents[i] = array.Extent(extent)
	}
	return extents, ok
}

// Chunks takes the first block to be like the others. Any part of one with no operator can be read alone.
func (s *selection) Chunks() array.Chunks {
	shape, size := slices.Clone(s.variable.Shape), int64(s.DType().Size)
	if blocks, err := s.variable.Blocks(context.Background()); err == nil && blocks.Blocks() > 0 && blocks.Block(0).HasOperator {
		shape = blocks.Block(0).Count
	} else {
		array.Shrink(shape, array.PlainRunBytes/size)
	}
	return array.Chunks{Shape: shape, Bytes: array.Count(shape) * size}.In(s.region)
}

// UsedRows compares bytes, so NaN and -0 are values. It looks backwards from the end of the last block.
func (s *selection) UsedRows(ctx context.Context) (int64, error) {
	const firstBytes, mostBytes = 16 << 10, 4 << 20
	if len(s.shape) == 0 {
		return 0, fault.New(fault.ErrInvalid, "a scalar has no rows")
	}
	blocks, err := s.variable.Blocks(ctx)
	if err != nil {
		return 0, err
	}
	scratch, size := buffer.Get(mostBytes), int64(s.DType().Size)
	defer scratch.Release()
	reach := firstBytes / size
	for end := blocks.End(s.slabs, array.Len(s)); end > 0; reach = min(2*reach, mostBytes/size) {
		start := max(0, end-reach)
		data := scratch.Bytes[:(end-start)*size]
		if err := blocks.Read(ctx, s.slabs, start, data); err != nil {
			return 0, err
		}
		if used := int64(len(bytes.TrimRight(data, "\x00"))); used > 0 {
			return (start+(used-1)/size)/array.Count(s.shape[1:]) + 1, nil
		}
		end = blocks.End(s.slabs, start)
	}
	return 0, nil
}
