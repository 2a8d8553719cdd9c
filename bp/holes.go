package bp

import "math"

// tiring says that a search has taken far longer than it would for blocks that lie side by side.
func (s *search) tiring() bool { return s.looked > 1024+256*int64(s.Blocks()) }

// survey finds out, once, whether the blocks are sure to leave no hole, and whether they may overlap.
func (a *Array) survey() {
	a.surveyed.Do(func() {
		s := a.search(nil)
		var covered int64
		for block := 0; block < a.Blocks() && !a.overlap; block++ {
			s.each(a.box(block), func(other int, _ []edge) { a.overlap = a.overlap || other != block })
			a.overlap = a.overlap || s.tiring()
			covered += a.decodedSize(block)
		}
		a.full = !a.overlap && covered == s.len()*a.Type.storedSize()
	})
}

// Density estimates the share of the array that blocks cover.
func (a *Array) Density() float64 {
	a.survey()
	if a.full {
		return 1
	}
	var covered float64
	for block := range a.Blocks() {
		covered += float64(a.decodedSize(block))
	}
	return math.Min(1, covered/float64(max(1, a.search(nil).len()*a.Type.storedSize())))
}

// Next returns the first element of a selection, from first on, that a block covers or, with stored
// false, that none does. If there is none, that is its length. Among blocks that overlap
// very much, it may miss a hole. The selection must be valid, as for Read.
func (a *Array) Next(slabs []Slab, first int64, stored bool) int64 {
	s := a.search(slabs)
	found := s.len()
	a.survey()
	if a.full && stored {
		return min(first, found)
	} else if a.full {
		return found
	}
	if stored {
		return s.firstStored(first)
	}
	s.eachPart(first, s.len(), func(part []edge) bool {
		element, ok := s.firstHole(part, 0)
		if ok {
			found = element
		}
		return !ok
	})
	return found
}

// firstReach is how many elements a search looks among at first. It then doubles that, so that it meets few blocks beyond the nearest.
const firstReach = 16

func (s *search) firstStored(first int64) int64 {
	found := s.len()
	for reach := int64(firstReach); first < found; first, reach = first+reach, 2*reach {
		s.eachPart(first, min(first+reach, s.len()), func(part []edge) bool {
			s.each(part, func(_ int, share []edge) { found = min(found, s.first(share)) })
			return true
		})
	}
	return found
}

// firstHole sweeps along an axis of a part, whose earlier axes have one position.
// A hole can open only where a block ends, so it looks nowhere else.
func (s *search) firstHole(part []edge, axis int) (element int64, ok bool) {
	all := part[axis]
	defer func() { part[axis] = all }()
	for at := all.from; at < all.to && !s.tiring(); {
		part[axis] = edge{at, at + 1}
		next := int64(math.MaxInt64)
		s.each(part, func(block int, _ []edge) { next = min(next, s.selection[axis].below(s.box(block)[axis].to)) })
		if next == math.MaxInt64 {
			return s.first(part), true
		}
		if axis+1 < len(part) {
			if element, ok := s.firstHole(part, axis+1); ok {
				return element, true
			}
		}
		at = next
	}
	return 0, false
}

// End is the element of a selection after the last that a block covers, among those before end.
func (a *Array) End(slabs []Slab, end int64) (found int64) {
	s := a.search(slabs)
	last := s.whole()
	for reach := int64(firstReach); end > found; end, reach = end-reach, 2*reach {
		s.eachPart(max(0, end-reach), end, func(part []edge) bool {
			s.each(part, func(_ int, share []edge) {
				for axis, e := range share {
					last[axis].from = e.to - 1
				}
				found = max(found, s.first(last)+1)
			})
			return true
		})
	}
	return found
}
