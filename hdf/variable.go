package hdf

import (
	"context"

	"runfs/hdf/internal/format"
	"runfs/hdf/internal/saturate"
	"runfs/internal/codec/number"
)

const (
	// maxValueBytes bounds the memory of one ReadValues, or of one object's attributes.
	// Many elements can point at the same bytes, so the file's size does not.
	maxValueBytes = 1 << 30
	// maxBatchBytes bounds the parts of several elements, which can be read in smaller batches.
	maxBatchBytes = 32 << 20
	partIndexSize = 8
	partOverhead  = 24
)

// budget is the memory that values may still take.
type budget int64

func (b *budget) spend(n int64) error {
	if n > int64(*b) {
		return format.Unsupported("values that take too many bytes of memory at once")
	}
	*b -= budget(n)
	return nil
}

// parts collects Values.Parts, which for a virtual dataset come from several files.
type parts struct {
	list [][]byte
	room *budget
}

// add makes a part of some size, and writes its index to an element.
func (p *parts) add(element []byte, size int64) ([]byte, error) {
	if err := p.room.spend(saturate.Add(size, partOverhead)); err != nil {
		return nil, err
	}
	number.Put(element, uint64(len(p.list)))
	part := make([]byte, size)
	p.list = append(p.list, part)
	return part, nil
}

// expander adds the parts that elements of one file point to.
type expander struct {
	*parts
	file *File
	heap format.GlobalHeap
}

func (p *parts) from(ctx context.Context, f *File) *expander {
	if p == nil {
		return nil
	}
	return &expander{p, f, format.GlobalHeap{Source: f.source.WithContext(ctx)}}
}

func (c *codec) variable(t *format.Datatype, base *codec) {
	c.Class, c.Size = VarString, partIndexSize
	if !t.IsString {
		c.Class, c.Base = Sequence, base.Type
	}
	c.each(func(x *expander, dst, src []byte) error {
		length, stored, err := x.heap.Sequence(src)
		if err != nil {
			return err
		}
		storedSize := saturate.Mul(length, int64(base.storedSize))
		if storedSize != int64(len(stored)) {
			return format.Damaged("a variable-length value of %d bytes has %d in the global heap", storedSize, len(stored))
		}
		if t.IsString {
			return x.addText(dst, beforeNUL(stored))
		}
		part, err := x.add(dst, length*int64(base.Size))
		if err != nil {
			return err
		}
		return base.decodeAll(x, part, stored)
	})
}

func (p *parts) addText(element, text []byte) error {
	part, err := p.add(element, int64(len(text)))
	copy(part, text)
	return err
}
