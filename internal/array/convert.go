package array

import (
	"context"
	"math"

	"runfs/internal/buffer"
	"runfs/internal/fault"
)

type converted struct {
	Array
	dtype  DType
	factor float64
}

// CheckConvert refuses a conversion that would drop more than digits.
func CheckConvert(from, to DType) error {
	if !from.IsNumber() {
		return fault.New(fault.ErrInvalid, "only numbers can be converted, and these values are not numbers")
	}
	if from.Kind == Complex && to.Kind != Complex {
		return fault.New(fault.ErrInvalid, "converting %v to %v would drop the imaginary part", from, to)
	}
	return nil
}

// Convert is NumPy's astype, but a value out of range fails the read. See CheckConvert.
func Convert(a Array, to DType) Array {
	if a.DType().Equal(to) {
		return a
	}
	return &converted{a, to, 1}
}

// Widens reports whether every number of one type is in the range of another.
func Widens(from, to DType) bool {
	switch {
	case from.Kind == Bool || to.Kind == Bool:
		return true
	case from.Kind == to.Kind:
		return to.Size >= from.Size
	case to.Kind == Float:
		return to.Size >= 4
	}
	return from.Kind == Uint && to.Kind == Int && to.Size > from.Size
}

// Scaled is the type that Scale gives to numbers of type t.
func Scaled(t DType) DType {
	if t.Kind == Complex {
		return Complex128
	}
	return Float64
}

// Scale converts numbers to double precision, and then multiplies them.
func Scale(a Array, factor float64) Array {
	if factor == 1 {
		return Convert(a, Scaled(a.DType()))
	}
	return &converted{a, Scaled(a.DType()), factor}
}

func (c *converted) DType() DType { return c.dtype }

func (c *converted) Slice(region Region) Array {
	return &converted{Slice(c.Array, region), c.dtype, c.factor}
}

func (c *converted) UsedRows(ctx context.Context) (int64, error) { return UsedRows(ctx, c.Array) }

func (c *converted) Read(ctx context.Context, first int64, dst []byte) error {
	from, to := c.Array.DType(), c.dtype
	scratch := buffer.Get(int64(min(len(dst)/to.Size, (1<<20)/from.Size) * from.Size))
	defer scratch.Release()
	for len(dst) > 0 {
		src := scratch.Bytes[:min(len(scratch.Bytes), len(dst)/to.Size*from.Size)]
		if err := c.Array.Read(ctx, first, src); err != nil {
			return err
		}
		if n := len(src) / from.Size; c.factor == 1 && toFloats(dst, to, src, from) {
			dst, first = dst[n*to.Size:], first+int64(n)
			continue
		}
		for ; len(src) > 0; src, dst, first = src[from.Size:], dst[to.Size:], first+1 {
			n := load(from.Kind, src[:from.Size])
			if c.factor != 1 {
				n = number{kind: Float, re: n.real(8) * c.factor, im: n.im * c.factor}
			}
			if !n.store(to.Kind, dst[:to.Size]) {
				return fault.New(fault.ErrRange, "the value %v is out of the range of %v", n.real(8), to)
			}
		}
	}
	return nil
}

// keepsZero is false for a factor that turns 0 into -0 or NaN.
func (c *converted) keepsZero() bool { return math.Float64bits(0*c.factor) == 0 }

func (c *converted) Next(ctx context.Context, first int64, hole bool) (int64, error) {
	if !c.keepsZero() {
		return NextWithoutHoles(c, first, hole), nil
	}
	return Next(ctx, c.Array, first, hole)
}

func (c *converted) Density() float64 {
	if !c.keepsZero() {
		return 1
	}
	return Density(c.Array)
}
