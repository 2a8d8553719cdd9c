package array

import (
	"bytes"
	"context"

	"runfs/internal/buffer"
)

type filled struct {
	Array
	gaps    Array
	element []byte
}

// Filler is an array that can fill some gaps itself, in fewer passes.
type Filler interface {
	// Fill returns nil for other gaps.
	Fill(gaps Array, element []byte) Array
}

// Fill is a, but for one element wherever gaps, which are booleans of the same shape, are true.
func Fill(a, gaps Array, element []byte) Array {
	if filler, ok := a.(Filler); ok {
		if own := filler.Fill(gaps, element); own != nil {
			return own
		}
	}
	return &filled{a, gaps, element}
}

func (f *filled) Slice(region Region) Array {
	return Fill(Slice(f.Array, region), Slice(f.gaps, region), f.element)
}

func (f *filled) Read(ctx context.Context, first int64, dst []byte) error {
	if err := f.Array.Read(ctx, first, dst); err != nil {
		return err
	}
	size := len(f.element)
	scratch := buffer.Get(int64(len(dst) / size))
	defer scratch.Release()
	gaps := scratch.Bytes
	if err := f.gaps.Read(ctx, first, gaps); err != nil {
		return err
	}
	for at := 0; ; {
		skipped := bytes.IndexByte(gaps[at:], 1)
		if skipped < 0 {
			return nil
		}
		start := at + skipped
		at = len(gaps)
		if length := bytes.IndexByte(gaps[start:], 0); length >= 0 {
			at = start + length
		}
		repeat(dst[start*size:at*size], f.element)
	}
}

// Next keeps the holes that the element does not cover.
func (f *filled) Next(ctx context.Context, first int64, hole bool) (int64, error) {
	if !IsZero(f.element) {
		return NextWithoutHoles(f, first, hole), nil
	}
	return Next(ctx, f.Array, first, hole)
}

func (f *filled) Density() float64 {
	if !IsZero(f.element) {
		return 1
	}
	return Density(f.Array)
}

type either struct {
	Array
	other Array
}

// Either is true where one of two arrays of booleans is. Their true must be the byte 1.
func Either(a, b Array) Array { return &either{a, b} }

func (e *either) Slice(region Region) Array {
	return Either(Slice(e.Array, region), Slice(e.other, region))
}

// Read searches the first array, which is quick if it is true in few runs, as absent modules are.
func (e *either) Read(ctx context.Context, first int64, dst []byte) error {
	return Fill(e.other, e.Array, []byte{1}).Read(ctx, first, dst)
}
