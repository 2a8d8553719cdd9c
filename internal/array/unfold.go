package array

import "slices"

type unfolded struct {
	*reshaped
	piece []int64 // the first axis of an entry; empty for single steps
}

// Unfold makes an entry of each step along the second axis of a or, unless piece is 0, of each
// piece of so many steps. The axis must be a whole number of them.
func Unfold(a Array, piece int64) Array {
	shape := a.Shape()
	u := &unfolded{}
	if piece > 0 {
		u.piece = []int64{piece}
	}
	u.reshaped = &reshaped{a, slices.Concat([]int64{shape[0] * (shape[1] / Count(u.piece))}, u.piece, shape[2:])}
	return u
}

// Slice hands on what it keeps of the later axes.
func (u *unfolded) Slice(region Region) Array {
	cut := 1 + len(u.piece)
	if region[cut:].isWhole(u.shape[cut:]) {
		return nil
	}
	source := Slice(u.Array, slices.Concat(Whole(u.Array.Shape()[:2]), region[cut:]))
	narrowed := &unfolded{&reshaped{source, slices.Concat(u.shape[:cut], source.Shape()[2:])}, u.piece}
	return Slice(narrowed, slices.Concat(region[:cut], Whole(narrowed.shape[cut:])))
}

func (u *unfolded) Chunks() Chunks {
	inner, steps := ChunksOf(u.Array), u.Array.Shape()[1]
	entries := inner.Shape[1] / Count(u.piece)
	if inner.Shape[1] >= steps {
		entries = inner.Shape[0] * (steps / Count(u.piece))
	}
	return Chunks{Shape: slices.Concat([]int64{max(1, entries)}, u.piece, inner.Shape[2:]), Bytes: inner.Bytes}
}
