package convention

import (
	"cmp"
	"context"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/h5"
	"runfs/internal/labelled"
)

// packing is how the stored numbers stand for physical values, whose label they have from the file.
func (v *variable) packing(stored func() (labelled.Label, error)) labelled.Packing {
	p := labelled.Packing{Packing: array.NoPacking, Label: func() (labelled.Label, error) {
		label, err := stored()
		attributes, _ := label.Attributes.(h5.Attributes)
		return attributes.Unpacked(), err
	}}
	if p.IsPacked = v.attributes.IsScaled() || v.isUnsigned(); !p.IsPacked {
		p.Packing, p.IsPacked, p.Err = v.scaling(v.ctx, v.Place)
		return p
	}
	var scaleErr, offsetErr error
	p.Scale, scaleErr = v.oneNumber("scale_factor", 1)
	p.Offset, offsetErr = v.oneNumber("add_offset", 0)
	p.Err = cmp.Or(scaleErr, offsetErr)
	return p
}

func (v *variable) oneNumber(name string, otherwise float64) (float64, error) {
	if !v.attributes.MayHave(name) {
		return otherwise, nil
	}
	if numbers, _ := v.attributes.Numbers(name); len(numbers) == 1 {
		return numbers[0], nil
	}
	return 0, cmp.Or(v.attributes[name].Err, v.attributes[""].Err, fault.New(fault.ErrInvalid, "the attribute %s is not one number", name))
}

// scaling is what the members of an NXdata beside a field say of it.
func (r *reader) scaling(ctx context.Context, field *Place) (p array.Packing, isScaled bool, err error) {
	p = array.Packing{Scale: 1, OffsetFirst: true}
	for _, part := range []struct {
		name   string
		number *float64
	}{{field.Name + "_scaling_factor", &p.Scale}, {field.Name + "_offset", &p.Offset}} {
		if !r.has(field.Parent, part.name) || !r.hasClass(field.Parent, "NXdata") {
			continue
		}
		isScaled = true
		if numbers := r.numbers(ctx, r.dataset(r.open(field.Parent, part.name)), 1); len(numbers) == 1 {
			*part.number = numbers[0]
		} else {
			err = fault.New(fault.ErrInvalid, "%s is not one number", part.name)
		}
	}
	if !isScaled {
		return array.NoPacking, false, nil
	}
	return p, true, err
}

func (r *reader) isScaledAlike(ctx context.Context, a, b *Place) bool {
	first, _, firstErr := r.scaling(ctx, a)
	other, _, otherErr := r.scaling(ctx, b)
	return first == other && (firstErr == nil) == (otherErr == nil)
}

// numbers is nil unless a dataset, which may be nil, has at most so many real numbers.
func (r *reader) numbers(ctx context.Context, d *h5.Dataset, most int64) []float64 {
	if d == nil || !d.Element.DType.IsReal() || array.Count(d.Shape) > most {
		return nil
	}
	data := make([]byte, 8*array.Count(d.Shape))
	if r.failed(array.Convert(d.Select(array.Whole(d.Shape)), array.Float64).Read(ctx, 0, data)) {
		return nil
	}
	return array.View[float64](data)
}
