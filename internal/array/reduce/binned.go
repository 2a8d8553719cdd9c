package reduce

import (
	"context"
	"slices"

	"runfs/internal/array"
	"runfs/internal/array/bins"
	"runfs/internal/buffer"
)

// The statistics whose results have a value for each bin.
const (
	histogram Statistic = "histogram"
	profile   Statistic = "profile"
)

// binning divides the values that go to one result among bins.
type binning struct {
	*bins.Bins
	pixels *Pixels // nil if each goes by its own value
}

// Histogram counts the values of each entry in each bin. The result is (entries, bins), as int64.
func (in Input) Histogram(b *bins.Bins) array.Array {
	return in.binned(histogram, array.Int64, len(in.Values.Shape())-1, &binning{Bins: b})
}

// Profile turns the last axes, which are those of the pixels, into the mean of the values in each
// bin, as float64. The first axis is not among them.
func (in Input) Profile(b *bins.Bins, pixels Pixels) array.Array {
	return in.binned(profile, array.Float64, len(pixels.Places.Shape()), &binning{b, &pixels})
}

func (in Input) binned(s Statistic, dtype array.DType, axes int, by *binning) array.Array {
	shape := in.Values.Shape()
	r := in.reduction(s, lastAxes(shape, axes), shape[0], eachEntry(shape[0]), by)
	return &binned{&reduced{r, s, r.ofResults(r.groupCount, r.kept)}, dtype, array.Axis{Step: 1, Count: by.Len()}}
}

// binned shows results that each hold all bins, of 8 bytes, with some of those as a last axis.
type binned struct {
	results array.Array
	dtype   array.DType
	kept    array.Axis
}

// mostBinnedBytes bounds what is read of the results at a time, unless one is larger.
const mostBinnedBytes = 8 << 20

func (b *binned) DType() array.DType { return b.dtype }
func (b *binned) Shape() []int64     { return append(slices.Clone(b.results.Shape()), b.kept.Count) }

func (b *binned) Chunks() array.Chunks {
	chunks := array.ChunksOf(b.results)
	return array.Chunks{Shape: append(slices.Clone(chunks.Shape), max(1, b.kept.Count)), Bytes: chunks.Bytes}
}

func (b *binned) Slice(region array.Region) array.Array {
	last := len(region) - 1
	part := &binned{array.Slice(b.results, region[:last]), b.dtype, array.Region{b.kept}.Narrow(region[last:])[0]}
	if part.kept.Dropped {
		part.kept.Dropped = false
		return array.Reshape(part, region.Shape())
	}
	return part
}

func (b *binned) Read(ctx context.Context, first int64, dst []byte) error {
	size, each := int64(b.results.DType().Size), b.kept.Count
	for len(dst) > 0 {
		// A result that the read cuts is read on its own, so that the next read finds its pass.
		results, skipped := int64(1), first%each
		if skipped == 0 {
			results = max(1, min(int64(len(dst))/8/each, mostBinnedBytes/size))
		}
		n := min(int64(len(dst))/8, results*each-skipped)
		if err := b.readKept(ctx, first/each, results, skipped, dst[:8*n]); err != nil {
			return err
		}
		first, dst = first+n, dst[8*n:]
	}
	return nil
}

// readKept fills dst with the kept bins of some results, but for the first few of those bins.
func (b *binned) readKept(ctx context.Context, first, results, skipped int64, dst []byte) error {
	size := int64(b.results.DType().Size)
	if int64(len(dst)) == results*size {
		return b.results.Read(ctx, first, dst)
	}
	all := buffer.Get(results * size)
	defer all.Release()
	if err := b.results.Read(ctx, first, all.Bytes); err != nil {
		return err
	}
	for result, bin := all.Bytes, skipped; len(dst) > 0; dst, bin = dst[8:], bin+1 {
		if bin == b.kept.Count {
			result, bin = result[size:], 0
		}
		le.PutUint64(dst, le.Uint64(result[8*(b.kept.Start+bin*b.kept.Step):]))
	}
	return nil
}

// histograms are the counts of each result.
type histograms struct {
	finder     bins.Finder
	size, bins int // of a value; in a result
	counts     []int64
}

func (h *histograms) of(result int) []int64 { return h.counts[result*h.bins:][:h.bins] }

func (h *histograms) AddRows(m matrix, data []byte) {
	for r := range m.rows {
		h.finder.Count(h.of(m.at+r), data[r*m.pitch*h.size:][:m.width*h.size])
	}
}

func (h *histograms) AddColumns(m matrix, data []byte) {
	found := make([]int32, m.width)
	for r := range m.rows {
		h.finder.Find(found, data[r*m.pitch*h.size:])
		for i, bin := range found {
			if bin != bins.None {
				h.of(m.at + i)[bin]++
			}
		}
	}
}

func (h *histograms) AddRepeated(at, n int, times int64, element []byte) {
	var found [1]int32
	h.finder.Find(found[:], element)
	for i := 0; i < n && found[0] != bins.None; i++ {
		h.of(at + i)[found[0]] += times
	}
}

func (h *histograms) results(_ Statistic, at int, dst []byte) error {
	copy(dst, asBytes(h.counts[at*h.bins:]))
	return nil
}
