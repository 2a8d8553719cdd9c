package h5

import (
	"context"
	"encoding/binary"
	"errors"

	"runfs/hdf"
	"runfs/internal/array"
	"runfs/internal/fault"
)

const (
	itemBatch = 4096
	// Beyond these, measuring would look like a hang, or one element would fill the memory.
	maxItems       = 100_000_000
	maxElementSize = 1 << 28
)

// Text is the element that is one string of variable length. The Data of such an item is a uint64, its place among the Parts.
var Text = Element{array.DType{Kind: array.Object, Size: 8}, &hdf.Type{Class: hdf.VarString, Size: 8}}.general()

func partOf(handle []byte, parts [][]byte) []byte {
	return parts[binary.LittleEndian.Uint64(handle)]
}

// mayBeTooMany reports whether a read of fewer elements may succeed, because their parts are large.
func mayBeTooMany(err error, count int64) bool {
	return count > 1 && errors.Is(err, hdf.ErrUnsupported)
}

// eachItem visits n elements of an Object array, in batches.
func eachItem(ctx context.Context, a array.Array, first, n int64, visit func(array.Item) error) error {
	batch := make([]array.Item, min(n, itemBatch))
	for n > 0 {
		items := batch[:min(n, int64(len(batch)))]
		if err := array.Items(ctx, a, first, items); mayBeTooMany(err, int64(len(items))) {
			clear(batch)
			batch = batch[:(len(items)+3)/4]
			continue
		} else if err != nil {
			return err
		}
		for _, item := range items {
			if err := visit(item); err != nil {
				return err
			}
		}
		first, n = first+int64(len(items)), n-int64(len(items))
	}
	return nil
}

func checkItemCount(a array.Array) error {
	if array.Len(a) > maxItems {
		return fault.New(fault.ErrTooLarge, "%d values of variable length are more than %d; select a part", array.Len(a), maxItems)
	}
	return nil
}

// FixedType is the NumPy type for a's elements. If they have strings of variable length,
// it reads them all, and each string field is as wide as its longest value.
func (e Element) FixedType(ctx context.Context, a array.Array) (array.DType, error) {
	if a.DType().Kind != array.Object {
		return a.DType(), nil
	}
	if err := checkItemCount(a); err != nil {
		return array.DType{}, err
	}
	widths := make([]int, countStrings(e.Type))
	err := eachItem(ctx, a, 0, array.Len(a), func(item array.Item) error {
		measure(e.Type, item.Data, item.Parts, widths)
		return nil
	})
	if err != nil {
		return array.DType{}, err
	}
	dtype := withWidths(e.Type, widths)
	if dtype.Size > maxElementSize {
		return dtype, fault.New(fault.ErrTooLarge, "elements of %d bytes are too large", dtype.Size)
	}
	return dtype, nil
}

func countStrings(t *hdf.Type) (n int) {
	dtypeOf(t, func() int { n++; return 1 })
	return n
}

// withWidths is the type whose strings have those widths, in member order, and at least one byte.
func withWidths(t *hdf.Type, widths []int) array.DType {
	return dtypeOf(t, func() int { width := widths[0]; widths = widths[1:]; return max(width, 1) })
}

// measure raises the widths of a type's strings, and returns those of the members after it.
func measure(t *hdf.Type, data []byte, parts [][]byte, widths []int) []int {
	switch t.Class {
	case hdf.VarString:
		widths[0] = max(widths[0], len(partOf(data, parts)))
		return widths[1:]
	case hdf.Compound:
		for _, member := range t.Members {
			widths = measure(member.Type, data[member.Offset:], parts, widths)
		}
	case hdf.Array:
		rest := widths
		for at := 0; at < t.Size && t.Variable(); at += t.Base.Size {
			rest = measure(t.Base, data[at:], parts, widths)
		}
		return rest
	default:
	}
	return widths
}

type padded struct {
	source array.Array
	dtype  array.DType
	from   *hdf.Type
}

// As shows a with the type that FixedType gave for it.
func (e Element) As(a array.Array, dtype array.DType) array.Array {
	if a.DType().Kind != array.Object {
		return a
	}
	return &padded{a, dtype, e.Type}
}

func (p *padded) DType() array.DType { return p.dtype }
func (p *padded) Shape() []int64     { return p.source.Shape() }

func (p *padded) Read(ctx context.Context, first int64, dst []byte) error {
	clear(dst)
	return eachItem(ctx, p.source, first, int64(len(dst)/p.dtype.Size), func(item array.Item) error {
		element := dst[:p.dtype.Size]
		dst = dst[p.dtype.Size:]
		return pad(p.from, item.Data, item.Parts, p.dtype, element)
	})
}

func (p *padded) EachUnpadded(ctx context.Context, first, n int64, visit func(*array.DType, []byte)) error {
	widths := make([]int, countStrings(p.from))
	var dtype array.DType
	var element []byte
	return eachItem(ctx, p.source, first, n, func(item array.Item) error {
		clear(widths)
		measure(p.from, item.Data, item.Parts, widths)
		dtype = withWidths(p.from, widths)
		element = append(element[:0], make([]byte, dtype.Size)...)
		err := pad(p.from, item.Data, item.Parts, dtype, element)
		if err == nil {
			visit(&dtype, element)
		}
		return err
	})
}

var errStringGrew = errors.New("a string has grown since it was measured")

func pad(from *hdf.Type, data []byte, parts [][]byte, to array.DType, dst []byte) error {
	switch {
	case !from.Variable():
		copy(dst, data[:from.Size])
	case from.Class == hdf.VarString:
		if text := partOf(data, parts); copy(dst[:to.Size], text) < len(text) {
			return errStringGrew
		}
	default:
		for i, member := range from.Members {
			base, axes := unwrapArrays(member.Type)
			field := to.Fields[i]
			for k := range int(array.Count(axes)) {
				err := pad(base, data[member.Offset+k*base.Size:], parts, field.Type, dst[field.Offset+k*field.Type.Size:])
				if err != nil {
					return err
				}
			}
		}
	}
	return nil
}
