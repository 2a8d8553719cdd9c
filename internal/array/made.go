package array

import (
	"context"
	"encoding/binary"
	"math/bits"
	"slices"

	"runfs/internal/fault"
)

// maxBytes leaves room in an int64 for a file's header and padding.
const maxBytes = 1 << 62

// CheckSize refuses a shape whose bytes could not be counted.
func CheckSize(dtype DType, shape []int64) error {
	total := uint64(max(dtype.Size, 1))
	for _, extent := range shape {
		high, low := bits.Mul64(total, uint64(max(extent, 1)))
		if extent < 0 || high != 0 || low > maxBytes {
			return fault.New(fault.ErrTooLarge, "an array of shape %v is too large", shape)
		}
		total = low
	}
	return nil
}

type computed struct {
	header
	at func(i int64) (uint64, error)
}

// Compute is a vector of n 8-byte elements, whose bits come from a function.
func Compute(dtype DType, n int64, at func(i int64) (uint64, error)) Array {
	return &computed{header{dtype, []int64{n}}, at}
}

func (c *computed) Read(_ context.Context, first int64, dst []byte) error {
	for ; len(dst) > 0; first, dst = first+1, dst[8:] {
		value, err := c.at(first)
		if err != nil {
			return err
		}
		binary.LittleEndian.PutUint64(dst, value)
	}
	return nil
}

type constant struct {
	header
	element []byte
}

// Constant is the array that has one element everywhere.
func Constant(dtype DType, shape []int64, element []byte) Array {
	return &constant{header{dtype, shape}, element}
}

func (c *constant) Read(_ context.Context, _ int64, dst []byte) error {
	repeat(dst, c.element)
	return nil
}

func (c *constant) Slice(region Region) Array { return Constant(c.dtype, region.Shape(), c.element) }

func repeat(dst, element []byte) {
	const cached = 8 << 10 // a longer source would be fetched from memory again
	for done, source := copy(dst, element), len(element); done < len(dst); {
		if done += copy(dst[done:], dst[:source]); source < cached {
			source = done
		}
	}
}

// Item is one element of an Object array: its fixed part, and the table that this indexes.
type Item struct {
	Data  []byte
	Parts [][]byte
}

// Variable is an array of Kind Object.
type Variable interface {
	Items(ctx context.Context, first int64, dst []Item) error
}

// Items is Variable.Items for an array of Kind Object.
func Items(ctx context.Context, a Array, first int64, dst []Item) error {
	if variable, ok := a.(Variable); ok {
		return variable.Items(ctx, first, dst)
	}
	return fault.New(fault.ErrUnsupported, "%v is not of variable length", a.DType())
}

// IsZero reports whether every byte is zero.
func IsZero(data []byte) bool {
	return !slices.ContainsFunc(data, func(b byte) bool { return b != 0 })
}

// Trimmer is an array of stored values, whose last rows may never have been written.
type Trimmer interface {
	// UsedRows is the length of the first axis, less the last rows that hold only the fill
	// value. It is fault.ErrInvalid where there is no such thing.
	UsedRows(ctx context.Context) (int64, error)
}

// UsedRows is Trimmer.UsedRows for any array.
func UsedRows(ctx context.Context, a Array) (int64, error) {
	if trimmer, ok := a.(Trimmer); ok {
		return trimmer.UsedRows(ctx)
	}
	return 0, fault.New(fault.ErrInvalid, "only values as they are stored have a fill value")
}
