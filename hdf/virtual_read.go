package hdf

import (
	"fmt"
	"slices"

	"runfs/hdf/internal/format"
	"runfs/hdf/internal/saturate"
	"runfs/hdf/internal/slab"
	"runfs/internal/buffer"
	"runfs/internal/stride"
)

// virtualRead is one request to a virtual dataset.
type virtualRead struct {
	slab.Request
	dataset   *Dataset
	dst       []byte
	collected *parts
	nesting   nesting
}

func (d *Dataset) readVirtual(request slab.Request, dst []byte, collected *parts, n nesting) error {
	if n.steps == nil {
		n = newNesting(request.Count)
	}
	first, _ := request.Selection.Run(d.extent, request.First)
	last, _ := request.Selection.Run(d.extent, request.First+request.Count-1)
	mappings, examined := d.virtual.within(first, last+1)
	if err := n.spend(examined); err != nil {
		return err
	}
	if err := d.fillVirtual(dst, collected); err != nil {
		return err
	}
	r := virtualRead{request, d, dst, collected, n}
	for _, m := range mappings { // where they overlap, the last one counts
		if err := r.readMapping(m); err != nil {
			return fmt.Errorf("source %s in %s: %w", m.Path, m.File, err)
		}
	}
	return nil
}

func (d *Dataset) fillVirtual(dst []byte, collected *parts) error {
	element := d.fill
	if d.variable {
		stored := make([]byte, d.codec.storedSize)
		copy(stored, d.stored.Fill)
		element = make([]byte, d.codec.Size)
		if err := d.codec.decode(collected.from(d.stored.Source.Context(), d.object.file), element, stored); err != nil {
			return err
		}
	}
	stride.Fill(dst, element)
	return nil
}

// readMapping makes one request to the source if the mapping only shifts and strides axes, as most do.
func (r *virtualRead) readMapping(m *mapping) error {
	target, ok := m.target.(slab.Product)
	if !ok {
		return r.readRuns(m)
	}
	inRequest, inTarget, ok := slab.Intersect(r.Selection, target)
	if !ok {
		return r.readRuns(m)
	}
	shape := r.Selection.Shape()
	first := inRequest.Below(shape, r.First)
	count := inRequest.Below(shape, r.First+r.Count) - first
	if count == 0 {
		return nil
	}
	source, err := r.open(m)
	if err != nil {
		return err
	}
	taken, ok := source.even.Take(target, inTarget)
	if !ok || source.even == nil {
		return r.readRuns(m)
	}
	request := slab.Request{Selection: taken, First: first, Count: count}
	if at, length := inRequest.Run(shape, first); length >= count {
		return source.read(request, r.window(at, count))
	}
	scratch := buffer.Get(count * int64(r.dataset.codec.Size))
	defer scratch.Release()
	if err := source.read(request, scratch.Bytes); err != nil {
		return err
	}
	for i, rest := first, scratch.Bytes; len(rest) > 0; {
		at, length := inRequest.Run(shape, i)
		length = min(length, first+count-i)
		rest, i = rest[copy(r.window(at, length), rest):], i+length
	}
	return nil
}

// window is the part of dst for some elements, by their index in the request's selection.
func (r *virtualRead) window(index, count int64) []byte {
	size := int64(r.dataset.codec.Size)
	return r.dst[(index-r.First)*size:][:count*size]
}

// readRuns serves any mapping, by leaping between the runs of the request and of the target.
func (r *virtualRead) readRuns(m *mapping) (err error) {
	var source *openSource
	extent := r.dataset.extent
	for i, end := r.First, r.First+r.Count; i < end; {
		if err := r.nesting.spend(1); err != nil {
			return err
		}
		flat, length := r.Selection.Run(extent, i)
		if flat >= m.end {
			break
		}
		index := m.target.Below(extent, flat)
		next, mapped := m.target.Run(extent, index)
		if next > flat {
			i = r.Selection.Below(extent, next)
			continue
		}
		if source == nil {
			if source, err = r.open(m); err != nil {
				return err
			}
		}
		request, err := source.request(index, min(length, mapped, end-i))
		if err == nil {
			err = source.read(request, r.window(i, request.Count))
		}
		if err != nil {
			return err
		}
		i += request.Count
	}
	return nil
}

// openSource reads the source of a mapping, in the virtual dataset's type.
type openSource struct {
	dataset   *Dataset
	from      slab.Selection
	even      slab.Product // from, if a request can select it; otherwise nil
	size      int          // of an element in the virtual dataset
	convert   convertFunc  // nil if the types are the same
	collected *parts
	nesting   nesting
}

func (r *virtualRead) open(m *mapping) (*openSource, error) {
	if m.missing != nil {
		return nil, m.missing
	}
	d, err := r.dataset.source(m.Source, r.nesting)
	if err != nil {
		return nil, err
	}
	s := &openSource{dataset: d, from: m.from, size: r.dataset.codec.Size, collected: r.collected}
	ends := m.fromEnd
	if m.from == nil {
		ends = leadingRows(d.extent, m.target.Len())
		s.from = slab.All(ends)
	}
	if s.from.Len() != m.target.Len() || m.from == nil && !rowsLineUp(d.extent, m.target) {
		return nil, format.Damaged("with an extent of %v, it does not match the %d elements that it is mapped to", d.Shape(), m.target.Len())
	}
	// A source that lacks rows, as when a writer stopped early, still has the others.
	if !fits(ends, d.extent, 1) || saturate.Mul(ends[0], saturate.Product(d.extent[1:])) == saturate.Max {
		return nil, errBeyondSource(d)
	}
	if p, ok := s.from.(slab.Product); ok && p.Even() && ends[0] <= d.extent[0] {
		s.even = p
	}
	if s.convert, err = newConversion(r.dataset.Type(), d.Type()); err != nil {
		return nil, err
	}
	if d.variable && s.collected == nil { // for members that the virtual dataset drops
		room := budget(maxValueBytes)
		s.collected = &parts{room: &room}
	}
	s.nesting, err = r.nesting.deeper()
	return s, err
}

// leadingRows is the shape of a mapping's "all of the source". libhdf5 pairs elements in order
// however many the source has by now, which makes sense only if it has gained or lost whole rows.
func leadingRows(extent []int64, elements int64) []int64 {
	shape := slices.Clone(extent)
	if rowLen := saturate.Product(extent[1:]); rowLen > 0 {
		shape[0] = elements / rowLen
	}
	return shape
}

// rowsLineUp reports whether all of a source fills a target or, if not, has rows of the target's shape.
// Pairing the elements of a source that is wider or narrower than was mapped would shear its rows.
func rowsLineUp(extent []int64, target slab.Selection) bool {
	if saturate.Product(extent) == target.Len() {
		return true
	}
	var shape []int64
	if p, ok := target.(slab.Product); ok {
		shape = withoutOnes(p.Shape())
	}
	row := withoutOnes(extent[1:])
	return len(row) <= len(shape) && slices.Equal(row, shape[len(shape)-len(row):])
}

func withoutOnes(shape []int64) []int64 {
	return slices.DeleteFunc(slices.Clone(shape), func(n int64) bool { return n == 1 })
}

func errBeyondSource(d *Dataset) error {
	return format.Damaged("the mapping reaches beyond its extent of %v", d.Shape())
}

// request asks for at least one of count mapped elements, from an index on.
func (s *openSource) request(index, count int64) (slab.Request, error) {
	if s.even != nil {
		return slab.Request{Selection: s.even, First: index, Count: count}, nil
	}
	flat, length := s.from.Run(s.dataset.extent, index)
	r := slab.Request{Selection: slab.All(s.dataset.extent), First: flat, Count: min(count, length)}
	if r.First+r.Count > r.Selection.Len() {
		return r, errBeyondSource(s.dataset)
	}
	return r, nil
}

func (s *openSource) read(r slab.Request, dst []byte) error {
	if err := s.nesting.spend(stepsToRead + r.Count); err != nil {
		return err
	}
	if s.convert == nil {
		return s.dataset.read(r, dst, s.collected, s.nesting)
	}
	sourceSize := s.dataset.codec.Size
	return inBatches(r, dst, s.size, sourceSize, func(r slab.Request, dst, scratch []byte) error {
		if err := s.dataset.read(r, scratch, s.collected, s.nesting); err != nil {
			return err
		}
		for element := range slices.Chunk(scratch, sourceSize) {
			if err := s.convert(s.collected, dst[:s.size], element); err != nil {
				return err
			}
			dst = dst[s.size:]
		}
		return nil
	})
}
