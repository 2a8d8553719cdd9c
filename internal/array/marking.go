package array

import (
	"bytes"
	"math"
	"slices"
)

// Marking says which real numbers are not data: some values, and those outside a range.
type Marking struct {
	// Type is how the elements are read, those below too. It may be unsigned where an array's is signed.
	Type     DType
	Values   [][]byte
	Min, Max []byte // of what is data; nil for no bound
}

// IsEmpty reports whether no number is marked.
func (m Marking) IsEmpty() bool { return len(m.Values) == 0 && m.Min == nil && m.Max == nil }

// Equal reports whether two markings are the same.
func (m Marking) Equal(other Marking) bool {
	return m.Type.Equal(other.Type) && slices.EqualFunc(m.Values, other.Values, bytes.Equal) &&
		bytes.Equal(m.Min, other.Min) && bytes.Equal(m.Max, other.Max)
}

// As marks the same numbers in a type that HoldsExactly those of the marking's.
func (m Marking) As(to DType) Marking {
	convert := func(element []byte) []byte {
		if element != nil {
			element, _ = AsElement(m.Type, element, to)
		}
		return element
	}
	converted := Marking{Type: to, Min: convert(m.Min), Max: convert(m.Max)}
	for _, value := range m.Values {
		converted.Values = append(converted.Values, convert(value))
	}
	return converted
}

// HoldsExactly reports whether each integer or float of one type is also a number of another.
func HoldsExactly(from, to DType) bool {
	if to.Kind == Float && from.Kind != Float {
		return to.Size > from.Size
	}
	return to.IsReal() && to.Kind != Bool && Widens(from, to)
}

// AsElement is the element of type to that stands for a real number of another type. A float is
// rounded to a float, but it is false for a number that an integer type does not have.
func AsElement(from DType, src []byte, to DType) ([]byte, bool) {
	n, element := load(from.Kind, src), make([]byte, to.Size)
	return element, n.store(to.Kind, element) && (to.Kind == Float || load(to.Kind, element).real(8) == n.real(8))
}

// Find sets a byte for each element: 1 if it is marked, and else 0.
func (m Marking) Find(marked, elements []byte) {
	switch t := m.Type; {
	case t.Kind == Float && t.Size == 2:
		wide := DType{Kind: Float, Size: 4}
		floats := make([]byte, 2*len(elements))
		for i := range marked {
			storeFloat(floats[4*i:][:4], Float64At(t, elements, i))
		}
		m.As(wide).Find(marked, floats)
	case t.Kind == Float && t.Size == 4:
		find(m, marked, elements, float32(math.Inf(-1)), float32(math.Inf(1)))
	case t.Kind == Float:
		find(m, marked, elements, math.Inf(-1), math.Inf(1))
	case t.Kind == Int && t.Size == 1:
		find[int8](m, marked, elements, math.MinInt8, math.MaxInt8)
	case t.Kind == Int && t.Size == 2:
		find[int16](m, marked, elements, math.MinInt16, math.MaxInt16)
	case t.Kind == Int && t.Size == 4:
		find[int32](m, marked, elements, math.MinInt32, math.MaxInt32)
	case t.Kind == Int:
		find[int64](m, marked, elements, math.MinInt64, math.MaxInt64)
	case t.Size == 1:
		find[uint8](m, marked, elements, 0, math.MaxUint8)
	case t.Size == 2:
		find[uint16](m, marked, elements, 0, math.MaxUint16)
	case t.Size == 4:
		find[uint32](m, marked, elements, 0, math.MaxUint32)
	default:
		find[uint64](m, marked, elements, 0, math.MaxUint64)
	}
}

// find has a loop for each test, in which the branch is nearly always foreseen.
func find[T Real](m Marking, marked, elements []byte, low, high T) {
	values := View[T](elements)
	marked = marked[:len(values)]
	clear(marked)
	if m.Min != nil {
		low = View[T](m.Min)[0]
	}
	if m.Max != nil {
		high = View[T](m.Max)[0]
	}
	if m.Min != nil || m.Max != nil {
		for i, x := range values {
			if x < low || x > high {
				marked[i] = 1
			}
		}
	}
	for pair := range slices.Chunk(m.Values, 2) {
		a, b := View[T](pair[0])[0], View[T](pair[len(pair)-1])[0]
		if math.IsNaN(float64(a)) || math.IsNaN(float64(b)) {
			for i, x := range values {
				if math.IsNaN(float64(x)) {
					marked[i] = 1
				}
			}
		}
		for i, x := range values {
			if x == a || x == b {
				marked[i] = 1
			}
		}
	}
}

// Where is booleans that are true where a is marked.
func (m Marking) Where(a Array) Array { return Map(a, Boolean, m.Find) }

// Replace is a with an element in place of those that are marked. It reads a once.
func (m Marking) Replace(a Array, element []byte) Array {
	return Map(a, a.DType(), func(dst, src []byte) {
		copy(dst, src)
		m.overwrite(dst, src, element)
	})
}

// overwrite puts an element in dst wherever src is marked.
func (m Marking) overwrite(dst, src, element []byte) {
	if m.IsEmpty() {
		return
	}
	var marked [4096]byte
	for batch := range slices.Chunk(src, len(marked)*m.Type.Size) {
		n := len(batch) / m.Type.Size
		m.Find(marked[:n], batch)
		for at := 0; at < n; at++ {
			if marked[at] == 0 {
				skipped := bytes.IndexByte(marked[at:n], 1)
				if skipped < 0 {
					break
				}
				at += skipped
			}
			copy(dst[at*len(element):], element)
		}
		dst = dst[n*len(element):]
	}
}

// AddFlags sets in dst the booleans that are true in src, which is as long.
func AddFlags(dst, src []byte) {
	for ; len(src) >= 8; dst, src = dst[8:], src[8:] {
		le.PutUint64(dst, le.Uint64(dst)|le.Uint64(src))
	}
	for i, flag := range src {
		dst[i] |= flag
	}
}
