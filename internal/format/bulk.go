package format

import (
	"context"

	"runfs/internal/array"
)

// Writing runs that are shorter than this costs more than decoding chunks again.
const shortestRun = 4 << 10

// Bulk is content that is mostly the bytes of arrays.
type Bulk interface {
	// Extents is array.Verbatim's, for a range of the file.
	Extents(ctx context.Context, off, length int64) ([]array.Extent, bool)
	// Span is the least range around an offset that seems to cut no chunk. It is a hint, and may be empty.
	Span(off int64) (start, end int64)
	// Strips covers the file, but for padding. Reading one after another decodes each chunk once.
	Strips() []Strip
}

// Strip is a part of a file. Each Run of its bytes lie side by side in the file, the first
// from Offset on, and the others Pitch apart.
type Strip struct {
	Content
	Offset, Run, Pitch int64
}

// StripsOf is Bulk.Strips for any content.
func StripsOf(c Content) []Strip {
	if bulk, ok := c.(Bulk); ok {
		return bulk.Strips()
	}
	return inOnePiece(c)
}

func inOnePiece(c Content) []Strip { return []Strip{{c, 0, c.Size(), c.Size()}} }

func (f *framed) Extents(ctx context.Context, off, length int64) ([]array.Extent, bool) {
	if off < f.dataStart() || off+max(length, 1) > f.dataEnd() {
		return nil, false
	}
	size := f.elementBytes()
	first, skip := (off-f.dataStart())/size, (off-f.dataStart())%size
	if length == 0 {
		skip = 0
	}
	count := (skip + length + size - 1) / size
	extents, ok := array.Extents(ctx, f.array, f.first+first, count)
	if ok && count > 0 { // an extent holds whole elements
		extents[0].Offset += skip
		extents[0].Length -= skip
		extents[len(extents)-1].Length -= count*size - skip - length
	}
	return extents, ok
}

func (f *framed) Span(off int64) (start, end int64) {
	if off < f.dataStart() || off >= f.dataEnd() {
		return off, off
	}
	size, count := f.elementBytes(), array.ChunksOf(f.array).Span(f.array.Shape())
	at := (off - f.dataStart()) / size
	start = f.dataStart() + (at-(f.first+at)%count)*size
	return start, start + count*size
}

func (f *framed) Strips() []Strip {
	if f.count < array.Len(f.array) {
		return inOnePiece(f)
	}
	parts := array.Strips(f.array)
	if len(parts) == 1 || parts[0].Run*f.elementBytes() < shortestRun {
		return inOnePiece(f)
	}
	strips, size := inOnePiece(Bytes(f.header)), f.elementBytes()
	for _, part := range parts {
		strips = append(strips, Strip{Raw(part.Array), f.dataStart() + part.First*size, part.Run * size, part.Pitch * size})
	}
	return strips
}

func (j *joined) Extents(ctx context.Context, off, length int64) ([]array.Extent, bool) {
	part, start := j.locate(off)
	if bulk, ok := part.(Bulk); ok && off+length <= start+part.Size() {
		return bulk.Extents(ctx, off-start, length)
	}
	return nil, false
}

func (j *joined) Span(off int64) (start, end int64) {
	part, partStart := j.locate(off)
	if bulk, ok := part.(Bulk); ok {
		start, end = bulk.Span(off - partStart)
	}
	return partStart + start, partStart + end
}

func (j *joined) Strips() []Strip {
	var strips []Strip
	for i, part := range j.parts {
		for _, strip := range StripsOf(part) {
			strip.Offset += j.ends[i] - part.Size()
			strips = append(strips, strip)
		}
	}
	if len(strips) == len(j.parts) {
		return inOnePiece(j)
	}
	return strips
}
