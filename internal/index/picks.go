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

// where keeps the picks whose position in the train passes a test. Each costs at most about a bit.
func (p Picks) where(test func(position int64) bool) Picks {
	if p.count == 0 {
		return p
	}
	// A few picks that lie far apart, and any of a short train, are cheaper to list.
	if length := p.At(p.count-1) + 1; p.count > 8 && p.count > length/64 {
		kept := NewBits(length)
		for i := range p.count {
			if position := p.At(i); test(position) {
				kept.Set(position)
			}
		}
		set, count := newBitmap(kept)
		if count < p.count {
			p.among, p.start, p.step, p.count = set, 0, 1, count
		}
		return p
	}
	var list []int64
	for i := range p.count {
		if test(p.At(i)) {
			list = append(list, p.At(i))
		}
	}
	return p.listing(list)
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
	return func(a array.Array) array.Array {
		return array.Take(a, p.count, func(i int64) array.Stretch {
			return array.Stretch{Row: earlier.numberOf(p.At(i)), Step: 1, Count: 1}
		})
	}
}
