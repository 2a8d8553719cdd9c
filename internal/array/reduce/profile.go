package reduce

import (
	"context"

	"runfs/internal/array"
	"runfs/internal/buffer"
	"runfs/internal/work"
)

// MostPixels bounds the table of a profile, which has up to 12 bytes for each.
const MostPixels = 64 << 20

// Pixels says where each pixel of an image lies, and what it counts for.
type Pixels struct {
	ID work.ID
	// Places has a real number for each pixel, by which it goes in a bin.
	Places array.Array
	// Weights is nil, or float64 of the same shape. A bin is the sum of its values over the sum of their weights.
	Weights array.Array
}

func (r *reduction) isProfile() bool { return r.binning != nil && r.binning.pixels != nil }

// pixelTable is the bin and the weight of each pixel.
type pixelTable struct {
	bins    []int32
	weights []float64
}

type pixelTableKey work.ID

// table is made once for all frames.
func (b *binning) table(ctx context.Context) (*pixelTable, error) {
	pixels := b.pixels
	n, bytesEach := array.Len(pixels.Places), int64(4)
	if pixels.Weights != nil {
		bytesEach += 8
	}
	return work.Do(ctx, pixelTableKey(pixels.ID.With(b.Text)), work.Job[*pixelTable]{
		Name: "the bin of each pixel", Memory: n * bytesEach,
		Run: func(ctx context.Context) (*pixelTable, int64, error) {
			t := &pixelTable{bins: make([]int32, n)}
			if pixels.Weights != nil {
				t.weights = make([]float64, n)
			}
			return t, n * bytesEach, inPieces(ctx, n, func(first, end int64) error { return b.fill(ctx, t, first, end) })
		},
	})
}

func (b *binning) fill(ctx context.Context, t *pixelTable, first, end int64) error {
	dtype := b.pixels.Places.DType()
	places := buffer.Get((end - first) * int64(dtype.Size))
	defer places.Release()
	if err := b.pixels.Places.Read(ctx, first, places.Bytes); err != nil {
		return err
	}
	b.For(dtype).Find(t.bins[first:end], places.Bytes)
	if t.weights == nil {
		return nil
	}
	return b.pixels.Weights.Read(ctx, first, asBytes(t.weights[first:end]))
}

// A binMean is a sum of values, and of their weights.
type binMean struct{ sum, weight float64 }

// profiles are the bins of each result.
type profiles struct {
	table      *pixelTable // only while the pass runs, since it is kept on its own
	add        func(means []binMean, t *pixelTable, first int, data []byte)
	size, bins int // of a value; in a result
	means      []binMean
}

var pixelAdders = map[string]func([]binMean, *pixelTable, int, []byte){
	"|b1": addPixels[uint8], "|u1": addPixels[uint8], "<u2": addPixels[uint16], "<u4": addPixels[uint32], "<u8": addPixels[uint64],
	"|i1": addPixels[int8], "<i2": addPixels[int16], "<i4": addPixels[int32], "<i8": addPixels[int64],
	"<f4": addPixels[float32], "<f8": addPixels[float64],
}

func newProfiles(t array.DType, bins, results int) *profiles {
	return &profiles{add: pixelAdders[t.String()], size: t.Size, bins: bins, means: make([]binMean, results*bins)}
}

func (p *profiles) AddRows(m matrix, data []byte) {
	for r := range m.rows {
		p.add(p.means[(m.at+r)*p.bins:][:p.bins], p.table, m.pixel, data[r*m.pitch*p.size:][:m.width*p.size])
	}
}

// AddColumns gets one row, with the same pixel of each of several images.
func (p *profiles) AddColumns(m matrix, data []byte) {
	p.AddRows(matrix{at: m.at, rows: m.width, width: 1, pitch: 1, pixel: m.pixel}, data)
}

// addPixels skips bins.None by the same test that keeps the index within means.
func addPixels[T number](means []binMean, t *pixelTable, first int, data []byte) {
	values := array.View[T](data)
	binOf := t.bins[first:][:len(values)]
	if t.weights == nil {
		for i, x := range values {
			if bin := uint(binOf[i]); bin < uint(len(means)) && x == x {
				means[bin].sum += float64(x)
				means[bin].weight++
			}
		}
		return
	}
	weights := t.weights[first:][:len(values)]
	for i, x := range values {
		if bin := uint(binOf[i]); bin < uint(len(means)) && x == x {
			means[bin].sum += float64(x)
			means[bin].weight += weights[i]
		}
	}
}

func (p *profiles) results(_ Statistic, at int, dst []byte) error {
	fill(dst, at*p.bins, func(i int) uint64 { return floatBits(p.means[i].sum / p.means[i].weight) })
	return nil
}
