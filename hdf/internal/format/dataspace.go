package format

import (
	"runfs/hdf/internal/saturate"
)

const (
	maxShapeFlag = 1 << 0
	nullSpace    = 2
)

// Dataspace is the extent of a dataset or attribute.
type Dataspace struct {
	Shape    []int64
	MaxShape []int64 // may hold Unlimited
	Null     bool
}

// Len is the number of elements, saturated.
func (d Dataspace) Len() int64 {
	if d.Null {
		return 0
	}
	return saturate.Product(d.Shape)
}

func parseDataspace(c *cursor) (Dataspace, error) {
	var d Dataspace
	version, rank, flags := c.version("a dataspace", 1, 2), c.u8(), c.u8()
	if version == 1 {
		c.skip(5)
	} else {
		kind := c.u8()
		d.Null = kind == nullSpace
		c.require(kind <= nullSpace && (rank == 0 || kind == 1), "a dataspace is of no known kind")
	}
	if rank > MaxRank {
		return d, Unsupported("%d axes, over the limit of %d", rank, MaxRank)
	}
	d.Shape = make([]int64, rank)
	for i := range d.Shape {
		d.Shape[i] = c.length()
	}
	d.MaxShape = d.Shape
	if flags&maxShapeFlag != 0 {
		d.MaxShape = make([]int64, rank)
		for i := range d.MaxShape {
			d.MaxShape[i] = c.bound(c.lengthSize)
			c.require(d.MaxShape[i] == Unlimited || d.MaxShape[i] >= d.Shape[i], "an axis is longer than its maximum")
		}
	}
	return d, c.err
}
