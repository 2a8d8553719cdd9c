package array

import (
	"fmt"
	"slices"
	"sort"
)

// taken is the Parts of arrays that are already open.
type taken struct {
	arrays  []Array
	stretch func(entry int64) Stretch
}

func (t taken) Stretch(entry int64) Stretch  { return t.stretch(entry) }
func (t taken) Open(part int) (Array, error) { return t.arrays[part], nil }

func (t taken) Missing(part int, row int64) error {
	return fmt.Errorf("there is no entry %d among %d", row, t.arrays[part].Shape()[0])
}

// Take is count entries of a, which stretch finds along its first axis. A Stretch's Part
// is 0, or Blank.
func Take(a Array, count int64, stretch func(entry int64) Stretch) Array {
	return Gather(a.DType(), slices.Concat([]int64{count}, a.Shape()[1:]), taken{[]Array{a}, stretch})
}

// Scattered is Parts that can list rows more quickly than in stretches of one.
type Scattered interface {
	Stretch(entry int64) Stretch
	// RowsFrom lists the rows of some entries from one on, all in its part, and returns how many that is.
	// dst has room for no more entries than there are.
	RowsFrom(entry int64, dst []int64) int
}

// rowsFrom is Scattered.RowsFrom for any parts. It is 0 for others.
func rowsFrom(parts Parts, entry int64, dst []int64) int {
	if scattered, ok := parts.(Scattered); ok {
		return scattered.RowsFrom(entry, dst)
	}
	return 0
}

type takenScattered struct {
	taken
	rows Scattered
}

func (t takenScattered) RowsFrom(entry int64, dst []int64) int { return t.rows.RowsFrom(entry, dst) }

func (p slicedParts) RowsFrom(entry int64, dst []int64) int {
	if p.rows.Step != 1 {
		return 0
	}
	return rowsFrom(p.Parts, p.rows.Start+entry, dst)
}

// TakeScattered is Take for entries that may lie here and there.
func TakeScattered(a Array, count int64, rows Scattered) Array {
	return Gather(a.DType(), slices.Concat([]int64{count}, a.Shape()[1:]), takenScattered{taken{[]Array{a}, rows.Stretch}, rows})
}

// Concat joins arrays of one type and entry shape along their first axis. There must be at least one.
func Concat(arrays []Array) Array {
	if len(arrays) == 1 {
		return arrays[0]
	}
	ends, total := make([]int64, len(arrays)), int64(0)
	for i, a := range arrays {
		total += a.Shape()[0]
		ends[i] = total
	}
	return Gather(arrays[0].DType(), slices.Concat([]int64{total}, arrays[0].Shape()[1:]), taken{arrays, func(entry int64) Stretch {
		i := sort.Search(len(ends), func(i int) bool { return ends[i] > entry })
		return Stretch{Part: i, Row: entry - ends[i] + arrays[i].Shape()[0], Step: 1, Count: ends[i] - entry}
	}})
}
