package array

// Axis keeps Count positions of one axis. A dropped axis keeps one, and is not in the shape.
type Axis struct {
	Start, Step, Count int64
	Dropped            bool
}

// Region is a strided box in an array, with an Axis for each of its axes.
type Region []Axis

// Whole is the region that keeps everything.
func Whole(shape []int64) Region {
	region := make(Region, len(shape))
	for i, extent := range shape {
		region[i] = Axis{Step: 1, Count: extent}
	}
	return region
}

// Shape is the shape of what the region keeps.
func (r Region) Shape() []int64 {
	shape := make([]int64, 0, len(r))
	for _, axis := range r {
		if !axis.Dropped {
			shape = append(shape, axis.Count)
		}
	}
	return shape
}

// Len is the number of elements that the region keeps.
func (r Region) Len() int64 {
	n := int64(1)
	for _, axis := range r {
		n *= axis.Count
	}
	return n
}

// Locate turns a flat position in the region into one in the array, which has that shape.
func (r Region) Locate(position int64, shape []int64) int64 {
	flat, stride := int64(0), int64(1)
	for i := len(r) - 1; i >= 0; i-- {
		flat += (r[i].Start + position%r[i].Count*r[i].Step) * stride
		position /= r[i].Count
		stride *= shape[i]
	}
	return flat
}

func (r Region) isWhole(shape []int64) bool {
	for i, axis := range r {
		if axis.Dropped || axis.Count != shape[i] {
			return false
		}
	}
	return true
}

// Narrow is the one region that keeps what inner keeps of what r keeps.
func (r Region) Narrow(inner Region) Region {
	both := make(Region, len(r))
	for i, axis := range r {
		both[i] = axis
		if axis.Dropped {
			continue
		}
		both[i] = Axis{Start: axis.Start + inner[0].Start*axis.Step, Step: 1, Count: inner[0].Count, Dropped: inner[0].Dropped}
		if inner[0].Count > 1 { // a step that is never taken may be vast
			both[i].Step = axis.Step * inner[0].Step
		}
		inner = inner[1:]
	}
	return both
}
