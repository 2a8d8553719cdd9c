package array

import "slices"

// Chunks says which elements of an array are read together. It is a hint, for reading well:
// parts of one array may be stored differently.
type Chunks struct {
	Shape []int64
	Bytes int64 // what reading any part of one costs
	Cuts  Cuts
}

// PlainRunBytes stands for the chunk of uncompressed data, of which any part can be read alone.
const PlainRunBytes = 64 << 10

// Chunked is an array that knows its Chunks.
type Chunked interface {
	Chunks() Chunks
}

// ChunksOf is Chunked.Chunks for any array. One that does not say is read entry by entry.
func ChunksOf(a Array) Chunks {
	if chunked, ok := a.(Chunked); ok {
		return chunked.Chunks()
	}
	return wholeEntries(a)
}

func wholeEntries(a Array) Chunks { return EntryChunks(a.DType(), a.Shape()) }

// EntryChunks has a chunk for each step along the first axis.
func EntryChunks(dtype DType, shape []int64) Chunks {
	shape = slices.Clone(shape)
	for i := range shape {
		if i == 0 || shape[i] == 0 {
			shape[i] = 1
		}
	}
	return Chunks{Shape: shape, Bytes: Count(shape) * int64(dtype.Size)}
}

// Shrink cuts a box, from its first axis on, down to so many elements, or one.
func Shrink(box []int64, most int64) {
	inner := int64(1)
	for i, extent := range slices.Backward(box) {
		if box[i] = max(1, min(extent, most/inner)); box[i] < extent {
			most = 0
		}
		inner *= box[i]
	}
}

// Span is the fewest elements in a row, of an array of that shape, that are made of whole chunks.
func (c Chunks) Span(shape []int64) int64 {
	for i, extent := range c.Shape {
		if extent > 1 {
			return min(extent, shape[i]) * Count(shape[i+1:])
		}
	}
	return 1
}

// In is the chunks of what a region keeps.
func (c Chunks) In(region Region) Chunks {
	var shape []int64
	for i, axis := range region {
		if !axis.Dropped {
			shape = append(shape, max(1, min(axis.Count, c.Shape[i]/axis.Step)))
		}
	}
	return Chunks{Shape: shape, Bytes: c.Bytes}
}

func (s *sliced) Chunks() Chunks    { return ChunksOf(s.source).In(s.region) }
func (c *converted) Chunks() Chunks { return ChunksOf(c.Array) }
func (f *filled) Chunks() Chunks    { return ChunksOf(f.Array) }
func (m *mapped) Chunks() Chunks    { return ChunksOf(m.source) }
func (e *either) Chunks() Chunks    { return ChunksOf(e.Array) }
func (r *recent) Chunks() Chunks    { return ChunksOf(r.Array) }

// Chunks is that of the layer with the largest, since an absent layer has none.
func (s *stacked) Chunks() Chunks {
	var largest Chunks
	for _, layer := range s.layers {
		if c := ChunksOf(layer); c.Bytes >= largest.Bytes {
			largest = c
		}
	}
	return Chunks{Shape: slices.Insert(slices.Clone(largest.Shape), 1, 1), Bytes: largest.Bytes}
}

// Chunks is that of the first part.
func (g *gathered) Chunks() Chunks {
	for entry := int64(0); entry < g.shape[0]; {
		s := g.parts.Stretch(entry)
		entry += s.Count
		if s.Part == Blank {
			continue
		}
		if part, err := g.open(s.Part); err == nil && slices.Equal(part.Shape()[1:], g.shape[1:]) {
			return ChunksOf(part)
		}
		return wholeEntries(g)
	}
	return Chunks{Shape: slices.Repeat([]int64{1}, len(g.shape)), Bytes: int64(g.dtype.Size)}
}

// Chunks are kept where the two shapes differ only in axes of length 1.
func (r *reshaped) Chunks() Chunks {
	inner, innerShape := ChunksOf(r.Array), r.Array.Shape()
	shape, at := make([]int64, len(r.shape)), 0
	for i, extent := range r.shape {
		shape[i] = 1
		if extent == 1 {
			continue
		}
		for at < len(innerShape) && innerShape[at] == 1 {
			at++
		}
		if at == len(innerShape) || innerShape[at] != extent {
			whole := wholeEntries(r)
			whole.Bytes = max(whole.Bytes, inner.Bytes)
			return whole
		}
		shape[i], at = inner.Shape[at], at+1
	}
	return Chunks{Shape: shape, Bytes: inner.Bytes}
}
