package chunkstats

import (
	"encoding/binary"
	"slices"
)

const (
	// A read formats at most one block that it does not need, at each end.
	rowsPerBlock = 64
	// fixedWeight is about what a value takes beside its slices' contents.
	fixedWeight = 128
)

// rows is a table of integers in a few bytes a row. Each number is kept as its difference
// from the one above it, and each block starts afresh, so that it can be read alone.
type rows struct {
	width  int
	packed []byte
	blocks []block
	last   []int64
	count  int

	// A line is the prefix and the numbers, each after a comma. With a suffix, the first number completes
	// the name in the prefix instead, and the suffix follows it.
	prefix   string
	suffix   *string
	textSize int64
}

type block struct {
	packedStart int
	textStart   int64
}

func newRows(prefix string, width int) *rows {
	return &rows{prefix: prefix, width: width, last: make([]int64, width)}
}

func (r *rows) add(row []int64) {
	if r.count%rowsPerBlock == 0 {
		r.blocks = append(r.blocks, block{len(r.packed), r.textSize})
		clear(r.last)
	}
	r.count++
	size := len(r.prefix) + r.width + 1 // A comma before each number, and the line's end.
	if r.suffix != nil {
		size += len(*r.suffix) - 1
	}
	for i, number := range row {
		r.packed = binary.AppendVarint(r.packed, number-r.last[i])
		r.last[i] = number
		size += decimalLength(number)
	}
	r.textSize += int64(size)
}

func decimalLength(number int64) int {
	length := 1
	if number < 0 {
		length++
	}
	for ; number >= 10_000; number /= 10_000 {
		length += 4
	}
	for number /= 10; number != 0; number /= 10 {
		length++
	}
	return length
}

// each visits the rows from the start of a block on, until visit returns false. It reuses the row.
func (r *rows) each(firstBlock int, visit func(row []int64) bool) {
	row := make([]int64, r.width)
	packed := r.packed[r.blocks[firstBlock].packedStart:]
	for n := 0; len(packed) > 0; n++ {
		if n%rowsPerBlock == 0 {
			clear(row)
		}
		for i := range row {
			difference, used := binary.Varint(packed)
			row[i] += difference
			packed = packed[used:]
		}
		if !visit(row) {
			return
		}
	}
}

// sorted returns the same rows, of which there must be some, in ascending order.
func (r *rows) sorted() *rows {
	flat := make([]int64, 0, r.count*r.width)
	order := make([]int, 0, r.count)
	r.each(0, func(row []int64) bool {
		order = append(order, len(flat))
		flat = append(flat, row...)
		return true
	})
	slices.SortFunc(order, func(a, b int) int { return slices.Compare(flat[a:a+r.width], flat[b:b+r.width]) })
	result := newRows(r.prefix, r.width)
	for _, start := range order {
		result.add(flat[start : start+r.width])
	}
	return result
}

func (r *rows) weight() int64 {
	return int64(cap(r.packed)+16*cap(r.blocks)+8*r.width+len(r.prefix)) + fixedWeight
}
