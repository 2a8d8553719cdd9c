package stats

import (
	"bytes"
	"context"
	"slices"

	"runfs/internal/array"
	"runfs/internal/array/reduce"
	"runfs/internal/fault"
)

// A sieve passes on the values of a scan that are neither gaps nor marked.
type sieve struct {
	size        int // of a value
	marked      array.Marking
	gaps        array.Array // may be nil
	position    int64       // in gaps
	add         func(batch []byte)
	addRepeated func(element []byte, count int64) error

	flags, kept []byte
}

// readGaps returns the next so many gaps.
func (s *sieve) readGaps(ctx context.Context, n int) ([]byte, error) {
	if s.gaps == nil {
		return nil, nil
	}
	s.flags = slices.Grow(s.flags[:0], n)[:n]
	s.position += int64(n)
	return s.flags, s.gaps.Read(ctx, s.position-int64(n), s.flags)
}

func (s *sieve) data(ctx context.Context, elements []byte) error {
	gaps, err := s.readGaps(ctx, len(elements)/s.size)
	if err != nil {
		return err
	}
	var marked [batchValues]byte
	for batch := range slices.Chunk(elements, batchValues*s.size) {
		absent := marked[:len(batch)/s.size]
		clear(absent)
		if !s.marked.IsEmpty() {
			s.marked.Find(absent, batch)
		}
		if s.gaps != nil {
			array.AddFlags(absent, gaps[:len(absent)])
			gaps = gaps[len(absent):]
		}
		s.add(s.without(absent, batch))
	}
	return nil
}

// without leaves the batch alone if nothing is absent.
func (s *sieve) without(absent, batch []byte) []byte {
	if bytes.IndexByte(absent, 1) < 0 {
		return batch
	}
	for s.kept = s.kept[:0]; ; {
		n := bytes.IndexByte(absent, 1)
		if n < 0 {
			s.kept = append(s.kept, batch...)
			return s.kept
		}
		s.kept = append(s.kept, batch[:n*s.size]...)
		for n < len(absent) && absent[n] == 1 {
			n++
		}
		absent, batch = absent[n:], batch[n*s.size:]
	}
}

func (s *sieve) repeated(ctx context.Context, element []byte, count int64) error {
	var marked [1]byte
	if !s.marked.IsEmpty() {
		s.marked.Find(marked[:], element)
	}
	if marked[0] == 1 {
		s.position += count
		return nil
	}
	for left := count; left > 0 && s.gaps != nil; left -= blockBytes {
		gaps, err := s.readGaps(ctx, int(min(left, blockBytes)))
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		count -= int64(bytes.Count(gaps, []byte{1}))
	}
	if count == 0 {
		return nil
	}
	return s.addRepeated(element, count)
}

// WholeValue is Value for values among which gaps and marked ones count as NaN.
func WholeValue(ctx context.Context, in reduce.Input, s Settings) (string, error) {
	text, err := Value(ctx, in.Values, s)
	if err != nil || in.Gaps == nil && in.Marked.IsEmpty() || !CanSummarise(in.Values.DType()) {
		return text, err
	}
	all, err := Summary(ctx, in)
	if all.NaNs > 0 {
		return "", fault.New(fault.ErrNotConstant, "%d of the values are marked or absent, which is near to no value", all.NaNs)
	}
	return text, err
}
