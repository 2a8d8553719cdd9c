package reduce

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"

	"runfs/internal/array"
)

var le = binary.LittleEndian

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

type float interface{ float32 | float64 }

type number = array.Real

func asBytes[T number](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*sizeOf[T]())
}

func sizeOf[T number]() int { return int(unsafe.Sizeof(T(0))) }

// A matrix is rows of values, pitch apart, that go to the results from at on.
type matrix struct {
	at                 int
	rows, width, pitch int
	pixel              int // for a profile, the first that each row has
}

// A total is one kind of running figure, for each of a number of results.
type total[T number] interface {
	// AddColumns adds each column to one result.
	AddColumns(m matrix, values []T)
	// AddRows adds each row to one result.
	AddRows(m matrix, values []T)
	// AddRepeated adds one value so many times to each of n results. It is not NaN.
	AddRepeated(at, n int, times int64, x T)
}

// totals is all that a pass keeps, whatever the type of the values.
type totals interface {
	AddColumns(m matrix, data []byte)
	AddRows(m matrix, data []byte)
	// results fills dst with a statistic, from result at on.
	results(s Statistic, at int, dst []byte) error
}

// A repeater is totals that can take unwritten storage as one value.
type repeater interface {
	AddRepeated(at, n int, times int64, element []byte)
}

// needs says which totals a pass keeps.
type needs struct {
	sums, spread, extremes bool
	weights                bool
	most                   int64 // values in one result, which decides how wide exact sums must be
}

// bytesPerResult is an upper bound.
func (r *reduction) bytesPerResult() int64 {
	switch {
	case r.isProfile():
		return 16 * r.binning.Len()
	case r.binning != nil:
		return 8 * r.binning.Len()
	case r.needs.weights && r.needs.spread:
		return weightedSumsBytes + weightedSpreadBytes + 16
	case r.needs.weights:
		return weightedSumsBytes
	}
	return r.needs.bytesPerResult(r.values.DType())
}

func (n needs) bytesPerResult(t array.DType) int64 {
	bytes := 0
	if n.extremes {
		bytes += 2 * t.Size
	}
	switch {
	case n.spread && t.Kind != array.Float && n.fitWord(2*t.Size):
		bytes += 24
	case n.spread:
		bytes += 56
	case n.sums:
		bytes += 24
	}
	return int64(bytes)
}

// fitWord reports whether a sum of numbers of that many bytes surely fits an int64.
func (n needs) fitWord(size int) bool { return 8*size+bits.Len64(uint64(n.most)) < 64 }

func (r *reduction) newTotals(results int) totals {
	t, n := r.values.DType(), r.needs
	switch {
	case r.isProfile():
		return newProfiles(t, int(r.binning.Len()), results)
	case r.binning != nil:
		return &histograms{r.binning.For(t), t.Size, int(r.binning.Len()), make([]int64, results*int(r.binning.Len()))}
	case n.weights:
		return newWeightedTotals(r.dtype, n, results)
	}
	switch t.String() {
	case "|b1", "|u1":
		return newIntegerTotals[uint8](t, n, results, 0, math.MaxUint8)
	case "<u2":
		return newIntegerTotals[uint16](t, n, results, 0, math.MaxUint16)
	case "<u4":
		return newIntegerTotals[uint32](t, n, results, 0, math.MaxUint32)
	case "<u8":
		return newIntegerTotals[uint64](t, n, results, 0, math.MaxUint64)
	case "|i1":
		return newIntegerTotals[int8](t, n, results, math.MinInt8, math.MaxInt8)
	case "<i2":
		return newIntegerTotals[int16](t, n, results, math.MinInt16, math.MaxInt16)
	case "<i4":
		return newIntegerTotals[int32](t, n, results, math.MinInt32, math.MaxInt32)
	case "<i8":
		return newIntegerTotals[int64](t, n, results, math.MinInt64, math.MaxInt64)
	case "<f4":
		return newFloatTotals[float32](n, results)
	}
	return newFloatTotals[float64](n, results)
}

// several passes values on to each of its totals.
type several[T number] []total[T]

func (s several[T]) AddColumns(m matrix, data []byte) {
	for _, t := range s {
		t.AddColumns(m, array.View[T](data))
	}
}

func (s several[T]) AddRows(m matrix, data []byte) {
	for _, t := range s {
		t.AddRows(m, array.View[T](data))
	}
}

func (s several[T]) AddRepeated(at, n int, times int64, element []byte) {
	if x := array.View[T](element)[0]; x == x {
		for _, t := range s {
			t.AddRepeated(at, n, times, x)
		}
	}
}

// fill writes 8-byte results to dst, which need not be aligned.
func fill(dst []byte, at int, result func(i int) uint64) {
	for ; len(dst) > 0; dst, at = dst[8:], at+1 {
		le.PutUint64(dst, result(at))
	}
}

// floatBits gives NumPy's NaN for any, since processors differ in the one that they make.
func floatBits(x float64) uint64 {
	if x != x {
		return 0x7ff8 << 48
	}
	return math.Float64bits(x)
}
