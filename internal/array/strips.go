package array

// Cuts are positions along an axis, other than the first, from 0 up to its length. In C order, a reader
// comes back to a whole row of chunks for each entry. Cuts lie between chunks, and so close
// that the cache holds a row of one strip. There are none if it holds a whole row.
type Cuts struct {
	Axis int
	At   []int64
}

// Strip is a part of an array. Each Run of its elements lie side by side in the whole, the first
// from First on, and the others Pitch apart.
type Strip struct {
	Array
	Region            Region
	First, Run, Pitch int64
}

// Strips divides a for a pass that may take any order. Reading one after another decodes each chunk once.
func Strips(a Array) []Strip {
	var cuts Cuts
	if Len(a) > 0 {
		cuts = ChunksOf(a).Cuts
	}
	shape := a.Shape()
	if len(cuts.At) < 3 {
		return []Strip{{a, Whole(shape), 0, Len(a), Len(a)}}
	}
	strips, inner := make([]Strip, len(cuts.At)-1), Count(shape[cuts.Axis+1:])
	for i := range strips {
		region, count := Whole(shape), cuts.At[i+1]-cuts.At[i]
		region[cuts.Axis] = Axis{Start: cuts.At[i], Step: 1, Count: count}
		strips[i] = Strip{Slice(a, region), region, cuts.At[i] * inner, count * inner, shape[cuts.Axis] * inner}
	}
	return strips
}
