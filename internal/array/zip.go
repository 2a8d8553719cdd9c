package array

import (
	"context"
	"math"

	"runfs/internal/buffer"
)

// Operator is one of the four of arithmetic.
type Operator byte

// The operators. Over gives NaN for a divisor of 0, since an infinity would spoil every mean.
const (
	Plus  Operator = '+'
	Minus Operator = '-'
	Times Operator = '*'
	Over  Operator = '/'
)

// zipBlock is how many elements of the second array are held at a time. They fit a core's cache.
const zipBlock = 32 << 10

type zipped struct {
	left     Array
	operator Operator
	right    Array // float64, in the shape of left
}

// Zip combines two arrays of real numbers, element by element, in float64. The second is
// broadcast to the shape of the first, which Broadcasts must allow.
func Zip(left Array, operator Operator, right Array) Array {
	if t := left.DType(); t.Kind == Bool || t.Kind == Float && t.Size == 2 {
		left = Convert(left, Float64)
	}
	return &zipped{left, operator, Broadcast(Convert(right, Float64), left.Shape())}
}

func (z *zipped) DType() DType   { return Float64 }
func (z *zipped) Shape() []int64 { return z.left.Shape() }
func (z *zipped) Chunks() Chunks { return ChunksOf(z.left) }

func (z *zipped) Slice(region Region) Array {
	return &zipped{Slice(z.left, region), z.operator, Slice(z.right, region)}
}

// Alike covers the holes of either side too.
func (z *zipped) Alike(ctx context.Context, first int64) (int64, bool, error) {
	rightEnd, alike, err := (&mapped{source: z.right}).Alike(ctx, first)
	if err != nil || !alike {
		return rightEnd, false, err
	}
	end, alike, err := (&mapped{source: z.left}).Alike(ctx, first)
	return min(end, rightEnd), alike, err
}

func (z *zipped) Read(ctx context.Context, first int64, dst []byte) error {
	t := z.left.DType()
	// The left side is read at once, so that its chunks stay whole. It goes to the
	// end of dst, where the results overtake none of its elements.
	left := dst[len(dst)-len(dst)/8*t.Size:]
	if err := z.left.Read(ctx, first, left); err != nil {
		return err
	}
	held := buffer.Get(int64(min(len(dst), 8*zipBlock)))
	defer held.Release()
	scratch := held.Bytes
	for len(dst) > 0 {
		n := min(len(dst)/8, zipBlock)
		if err := z.right.Read(ctx, first, scratch[:8*n]); err != nil {
			return err
		}
		z.operator.onType(View[float64](dst[:8*n]), t, left[:n*t.Size], View[float64](scratch[:8*n]))
		first, dst, left = first+int64(n), dst[8*n:], left[n*t.Size:]
	}
	return nil
}

func (o Operator) onType(results []float64, t DType, left []byte, right []float64) {
	done := o.inVectors(results, t, left, right)
	results, left, right = results[done:], left[done*t.Size:], right[done:]
	switch t.String()[1:] {
	case "i1":
		operate(o, results, View[int8](left), right)
	case "i2":
		operate(o, results, View[int16](left), right)
	case "i4":
		operate(o, results, View[int32](left), right)
	case "i8":
		operate(o, results, View[int64](left), right)
	case "u1":
		operate(o, results, left, right)
	case "u2":
		operate(o, results, View[uint16](left), right)
	case "u4":
		operate(o, results, View[uint32](left), right)
	case "u8":
		operate(o, results, View[uint64](left), right)
	case "f4":
		operate(o, results, View[float32](left), right)
	default:
		operate(o, results, View[float64](left), right)
	}
}

func operate[T Real](o Operator, results []float64, left []T, right []float64) {
	results, right = results[:len(left)], right[:len(left)]
	switch o {
	case Plus:
		for i, x := range left {
			results[i] = float64(x) + right[i]
		}
	case Minus:
		for i, x := range left {
			results[i] = float64(x) - right[i]
		}
	case Times:
		for i, x := range left {
			results[i] = float64(x) * right[i]
		}
	case Over:
		for i, x := range left {
			results[i] = float64(x) / right[i]
			if right[i] == 0 {
				results[i] = math.Float64frombits(0x7ff8 << 48) // NumPy's NaN
			}
		}
	}
}
