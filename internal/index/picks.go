package index

import (
	"slices"
	"sort"

	"runfs/internal/array"
)

// Picks is the positions that a view keeps among one train's rows, ascending.
type Picks struct {
	// The picks are count of the positions in among, step apart, from number start on.
	among              positions // nil for all of them
	start, step, count int64
	trimmed            int64    // how many Trim has dropped
	met                *meeting // see History.Meet
}

// Len is the number of picks.
func (p Picks) Len() int64 { return p.count }

// At is the position in the train of pick i.
func (p Picks) At(i int64) int64 {
	if p.among != nil {
		return p.among.at(p.start + i*p.step)
	}
	return p.start + i*p.step
}

// from is At for each pick from i on, as far as dst goes. It is not empty.
func (p Picks) from(i int64, dst []int64) {
	if p.among != nil && p.step == 1 {
		p.among.from(p.start+i, dst)
		return
	}
	for k := range dst {
		dst[k] = p.start + (i+int64(k))*p.step
	}
	for k := 0; k < len(dst) && p.among != nil; k++ {
		dst[k] = p.among.at(dst[k])
	}
}

// numbersIn is from, but gives the numbers that the picks have among some earlier ones.
func (p Picks) numbersIn(earlier Picks, i int64, dst []int64) {
	if p.count == earlier.count {
		Picks{step: 1}.from(i, dst)
		return
	}
	p.from(i, dst)
	if earlier.among != nil || earlier.start != 0 || earlier.step != 1 {
		for k, position := range dst {
			dst[k] = earlier.numberOf(position)
		}
	}
}

// numberOf undoes At, for a position that is picked.
func (p Picks) numberOf(position int64) int64 {
	if p.among != nil {
		position = p.among.before(position)
	}
	if p.step == 1 {
		return position - p.start
	}
	return (position - p.start) / p.step
}

// Slice keeps count of the picks, step apart, from pick start on.
func (p Picks) Slice(start, step, count int64) Picks {
	switch count {
	case 0:
		return p.listing(nil)
	case 1: // a step that is never taken may be vast
		return p.listing([]int64{p.At(start)})
	}
	p.start, p.step, p.count = p.start+start*p.step, p.step*step, count
	return p
}

// Choose keeps the picks of those numbers, which are ascending.
func (p Picks) Choose(chosen []int64) Picks {
	list := make([]int64, len(chosen))
	for i, pick := range chosen {
		list[i] = p.At(pick)
	}
	return p.listing(list)
}

// pickBatch is how many picks are gone through at a time.
const pickBatch = 1024

// where keeps the picks whose bit is true. Those of some earlier picks begin at first. Each costs at most about a bit.
func (p Picks) where(earlier Picks, passes Bits, first int64) Picks {
	if p.count == 0 {
		return p
	}
	var kept Bits
	// A few picks that lie far apart, and any of a short train, are cheaper to list.
	if length := p.At(p.count-1) + 1; p.count > 8 && p.count > length/64 {
		kept = NewBits(length)
	}
	var list []int64
	positions, numbers := make([]int64, min(p.count, pickBatch)), make([]int64, min(p.count, pickBatch))
	for i := int64(0); i < p.count; i += pickBatch {
		n := min(p.count-i, pickBatch)
		p.from(i, positions[:n])
		p.numbersIn(earlier, i, numbers[:n])
		for k, position := range positions[:n] {
			if bit := passes.bit(first + numbers[k]); kept != nil {
				kept.Or(position, bit)
			} else if bit == 1 {
				list = append(list, position)
			}
		}
	}
	if kept == nil {
		return p.listing(list)
	}
	if set, count := newBitmap(kept); count < p.count {
		p.among, p.start, p.step, p.count = set, 0, 1, count
	}
	return p
}

// listing keeps evenly spaced positions as a range, which is smaller and is read in one go.
func (p Picks) listing(list []int64) Picks {
	p.among, p.start, p.step, p.count = nil, 0, 1, int64(len(list))
	if len(list) > 0 {
		p.start = list[0]
	}
	if len(list) > 1 {
		p.step = list[1] - list[0]
	}
	for i, position := range list {
		if position != p.At(int64(i)) {
			p.among, p.start, p.step = listed(list), 0, 1
			break
		}
	}
	return p
}

// Trim keeps the picks among the first n rows, and counts those that it drops.
func (p Picks) Trim(n int64) Picks {
	kept := int64(sort.Search(int(p.count), func(i int) bool { return p.At(int64(i)) >= n }))
	p.count, p.trimmed = kept, p.trimmed+p.count-kept
	return p
}

// Among keeps the picks that stand at one of those ascending positions in the train.
func (p Picks) Among(positions []uint64) Picks {
	var list []int64
	for _, position := range positions {
		i := int64(sort.Search(int(p.count), func(i int) bool { return uint64(p.At(int64(i))) >= position }))
		if i < p.count && uint64(p.At(i)) == position {
			list = append(list, p.At(i))
		}
	}
	return p.listing(list)
}

// samePositions may be false for the same positions, if they are kept in different ways.
func (p Picks) samePositions(other Picks) bool {
	if p.start != other.start || p.step != other.step || p.count != other.count {
		return false
	}
	if list, ok := p.among.(listed); ok {
		others, _ := other.among.(listed)
		return slices.Equal(list, others)
	}
	return p.among == other.among
}

func (p Picks) equal(other Picks) bool {
	return p.samePositions(other) && p.trimmed == other.trimmed && p.met.equal(other.met)
}

// weight is the memory that the picks hold beyond their own size.
func (p Picks) weight() (weight int64) {
	if p.among != nil {
		weight = p.among.weight()
	}
	if p.met != nil {
		weight += 96 + p.met.point.weight()
	}
	return weight
}

// TakeFrom returns what reads the picks from an array that has an entry for each of some earlier ones.
func (p Picks) TakeFrom(earlier Picks) func(array.Array) array.Array {
	return func(a array.Array) array.Array { return array.TakeScattered(a, p.count, takenPicks{p, earlier}) }
}

type takenPicks struct{ picks, earlier Picks }

func (t takenPicks) Stretch(entry int64) array.Stretch {
	return array.Stretch{Row: t.earlier.numberOf(t.picks.At(entry)), Step: 1, Count: 1}
}

func (t takenPicks) RowsFrom(entry int64, dst []int64) int {
	t.picks.numbersIn(t.earlier, entry, dst)
	return len(dst)
}
