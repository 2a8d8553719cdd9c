package h5

import (
	"bytes"
	"context"
	"errors"

	"runfs/internal/array"
)

// CanTrim says why a region has no tail to drop, if it has not.
func (d *Dataset) CanTrim(region array.Region) error {
	if d.Element.DType.Kind == array.Object {
		return errors.New("values of variable length have no fill value")
	}
	if len(region[:len(d.HDF.Shape())].Shape()) == 0 {
		return errors.New("a scalar has no rows")
	}
	return array.CheckSize(d.Element.DType, region.Shape())
}

// UsedRows is the length of a region's first axis, less the last rows that hold only the
// fill value. It compares bytes, so NaN and -0 are values. See CanTrim.
func (d *Dataset) UsedRows(ctx context.Context, region array.Region) (int64, error) {
	outer := region[:len(d.HDF.Shape())]
	fill := d.HDF.Fill()
	size := int64(len(fill))
	// Blocks start small, because the last value is usually in the last stored chunk.
	block := max(1, (16<<10)/size)
	for end := outer.Len(); end > 0; {
		err := ctx.Err()
		if err != nil {
			return 0, err
		}
		if end, err = d.storedEnd(ctx, outer, end); err != nil {
			return 0, err
		}
		start := max(0, end-block)
		data := make([]byte, (end-start)*size)
		if err := errors.Join(d.HDF.WithContext(ctx).Read(slabs(outer), start, data), d.confirm()); err != nil {
			return 0, err
		}
		for ; end > start; end, data = end-1, data[:int64(len(data))-size] {
			if !bytes.HasSuffix(data, fill) {
				return (end-1)/array.Count(outer.Shape()[1:]) + 1, nil
			}
		}
		block = min(2*block, max(1, (4<<20)/size))
	}
	return 0, nil
}

// storedEnd is the position after the last stored element before end. The index is
// searched forwards only, so this gallops backwards and then bisects.
func (d *Dataset) storedEnd(ctx context.Context, region array.Region, end int64) (int64, error) {
	low, high := int64(0), end // the answer lies between these
	galloping := true
	for reach := int64(1); low < high; {
		probe := low + (high-low)/2
		if galloping {
			probe, reach = max(low, high-reach), 2*reach
		}
		next, err := d.HDF.WithContext(ctx).NextStored(slabs(region), probe, true)
		if err != nil {
			return 0, err
		}
		if next < high {
			low, galloping = next+1, false
		} else {
			high = probe
		}
	}
	return low, nil
}
