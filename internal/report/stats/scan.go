// Package stats reduces an array to a few numbers, in bounded memory.
package stats

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"runfs/internal/array"
	"runfs/internal/work"
)

const (
	// Reads start small, so that a pass which ends early is cheap.
	firstBlockBytes = 64 << 10
	blockBytes      = 4 << 20
	// batchValues is how many values are converted at once; they fit the processor's cache.
	batchValues = 4096
)

// A scanner is given all of an array in order: elements that were read, and ones that are known to repeat.
type scanner struct {
	data     func(elements []byte) error
	repeated func(element []byte, count int64) error
	// The array may be one of several in a pass.
	done, total int64

	buffer []byte
	limit  int64 // of the next read, in bytes
}

func scan(ctx context.Context, a array.Array, data func(elements []byte) error, repeated func(element []byte, count int64) error) error {
	return (&scanner{data: data, repeated: repeated, total: array.Len(a)}).scan(ctx, a)
}

func (s *scanner) scan(ctx context.Context, a array.Array) error {
	length := array.Len(a)
	defer func() { s.done += length }()
	for position := int64(0); position < length; {
		start, err := array.Next(ctx, a, position, false)
		if err != nil {
			return err
		}
		if start > position {
			if err := s.repeated(make([]byte, a.DType().Size), start-position); err != nil || start >= length {
				return err
			}
		}
		end, err := array.Next(ctx, a, start, true)
		if err != nil {
			return err
		}
		for position, end = start, max(end, start+1); position < end; {
			if position, err = s.step(ctx, a, position, end); err != nil {
				return err
			}
			work.Progress(ctx, s.done+position, s.total)
		}
	}
	return nil
}

// step passes on a block, or a long run of one element, and returns where that ends.
func (s *scanner) step(ctx context.Context, a array.Array, first, end int64) (int64, error) {
	size := int64(a.DType().Size)
	s.limit = min(max(2*s.limit, firstBlockBytes), blockBytes)
	stop, runEnd := min(end, first+max(1, s.limit/size)), first
	for at := first; at < stop; {
		next, alike, err := array.Alike(ctx, a, at)
		if err != nil {
			return 0, err
		}
		if next = min(next, end); alike && next-at >= batchValues {
			stop = at
			if at == first {
				stop, runEnd = first+1, next
			}
		}
		at = next
	}
	s.buffer = slices.Grow(s.buffer[:0], int((stop-first)*size))[:(stop-first)*size]
	if err := a.Read(ctx, first, s.buffer); err != nil {
		return 0, err
	}
	if runEnd > first {
		return runEnd, s.repeated(s.buffer, runEnd-first)
	}
	return stop, s.data(s.buffer)
}

// Floats appends the numbers in elements to dst, complex ones as their magnitudes.
func Floats(dst []float64, t array.DType, elements []byte) []float64 {
	switch {
	case t.Kind == array.Float && t.Size == 4:
		for ; len(elements) >= 4; elements = elements[4:] {
			dst = append(dst, float64(math.Float32frombits(binary.LittleEndian.Uint32(elements))))
		}
	case t.Kind == array.Float:
		for i := 0; i < len(elements); i += t.Size {
			dst = append(dst, array.FloatOfBits(array.LoadUint(elements[i:i+t.Size]), t.Size))
		}
	case t.Kind == array.Complex:
		for i, half := 0, t.Size/2; i < len(elements); i += t.Size {
			re, im := array.LoadUint(elements[i:i+half]), array.LoadUint(elements[i+half:i+t.Size])
			dst = append(dst, math.Hypot(array.FloatOfBits(re, half), array.FloatOfBits(im, half)))
		}
	case t.Kind == array.Int:
		for i := 0; i < len(elements); i += t.Size {
			dst = append(dst, float64(array.LoadInt(elements[i:i+t.Size])))
		}
	default:
		for i := 0; i < len(elements); i += t.Size {
			dst = append(dst, float64(array.LoadUint(elements[i:i+t.Size])))
		}
	}
	return dst
}

// product is always rounded. On arm64, Go would fuse it with a sum, and results would differ from amd64's.
func product(a, b float64) float64 { return float64(a * b) }

// compensatedSum adds floats, and keeps what each addition rounds off.
type compensatedSum struct{ sum, lost float64 }

func (c compensatedSum) plus(x float64) compensatedSum {
	sum := c.sum + x
	fromX := sum - c.sum
	return compensatedSum{sum, c.lost + (c.sum - (sum - fromX)) + (x - fromX)}
}
