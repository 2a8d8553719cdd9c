package array

import (
	"context"
	"math"
)

// Packing is how a file stores physical values as other numbers: stored * Scale + Offset.
type Packing struct {
	Scale, Offset float64
	// OffsetFirst makes that (stored + Offset) * Scale, as NeXus has it.
	OffsetFirst bool
}

// NoPacking leaves numbers as they are.
var NoPacking = Packing{Scale: 1}

// Unpack gives real numbers, read as the marking's Type, as physical values in float64: NaN where they are marked.
func Unpack(a Array, p Packing, m Marking) Array {
	nan, _ := ParseElement(Float64, "nan")
	return unpacked{&mapped{a, Float64, func(dst, src []byte) {
		if !toFloats(dst, Float64, src, m.Type) {
			for i := range len(dst) / 8 {
				storeFloat(dst[8*i:][:8], Float64At(m.Type, src, i))
			}
		}
		for rest := dst; len(rest) > 0 && p != NoPacking; rest = rest[8:] {
			le.PutUint64(rest, math.Float64bits(p.physical(math.Float64frombits(le.Uint64(rest)))))
		}
		m.overwrite(dst, src, nan)
	}}}
}

func (p Packing) physical(x float64) float64 {
	switch {
	case p.Offset == 0:
		return x * p.Scale
	case p.OffsetFirst:
		return (x + p.Offset) * p.Scale
	}
	return float64(x*p.Scale) + p.Offset // the conversion rules out a fused multiply-add
}

// unpacked keeps the tail that was never written known.
type unpacked struct{ *mapped }

func (u unpacked) Slice(region Region) Array {
	return unpacked{&mapped{Slice(u.source, region), u.dtype, u.change}}
}

func (u unpacked) UsedRows(ctx context.Context) (int64, error) { return UsedRows(ctx, u.source) }
