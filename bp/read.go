package bp

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"runfs/internal/buffer"
	"runfs/internal/parallel"
	"runfs/internal/stride"
)

const (
	// Stored values that lie apart are read together, up to so many bytes, unless the gaps are larger than nearBytes.
	scratchBytes = 1 << 20
	nearBytes    = 16 << 10
)

var blocksRead atomic.Int64

// BlocksRead counts how often this process has read from a block, or has decoded a part of one.
func BlocksRead() int64 { return blocksRead.Load() }

// task is the share of one block in a read. Its move is from the block's decoded bytes.
type task struct {
	block int
	stride.Move
}

// Read fills dst with the elements of a selection from first on, in C order. The selection has a slab for each
// axis, or is nil for all. It reads only the blocks under those elements. It is not for values, which have no blocks.
func (a *Array) Read(ctx context.Context, slabs []Slab, first int64, dst []byte) error {
	s := a.search(slabs)
	if err := s.validate(first, int64(len(dst))); err != nil {
		return err
	}
	if a.Type != LongDouble {
		return s.read(ctx, first, dst)
	}
	stored := buffer.Get(2 * int64(len(dst)))
	defer stored.Release()
	err := s.read(ctx, first, stored.Bytes)
	if err == nil {
		a.Type.appendValues(dst[:0], stored.Bytes)
	}
	return err
}

func (s *search) validate(first, bytes int64) error {
	valid := (s.Kind == GlobalArray || s.Kind == LocalArray) && len(s.selection) == len(s.Shape)
	for axis, slab := range s.selection {
		valid = valid && slab.Start >= 0 && slab.Step > 0 && slab.below(s.Shape[axis]) == slab.Count
	}
	if !valid || first < 0 || bytes%s.Type.Size() != 0 || bytes/s.Type.Size() > s.len()-first {
		return fmt.Errorf("%s: %s has the shape %v, so %v has no %d bytes at element %d", s.dataset.Name, s.Name, s.Shape, s.selection, bytes, first)
	}
	return nil
}

func (s *search) read(ctx context.Context, first int64, dst []byte) error {
	tasks := s.tasks(first, int64(len(dst))/s.Type.storedSize())
	s.survey()
	if !s.full {
		clear(dst)
	}
	do := func(i int) error { return s.copyBlock(ctx, tasks[i], dst) }
	if !s.overlap {
		return parallel.Each(ctx, len(tasks), do)
	}
	slices.SortFunc(tasks, func(x, y task) int { return cmp.Compare(x.block, y.block) })
	for i := range tasks {
		if err := do(i); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) tasks(first, count int64) (tasks []task) {
	s.eachPart(first, first+count, func(part []edge) bool {
		s.each(part, func(block int, share []edge) { tasks = append(tasks, task{block, s.move(s.box(block), share, first)}) })
		return true
	})
	return tasks
}

// move copies a block's share to a read that starts at an element of the selection.
func (s *search) move(box, share []edge, first int64) stride.Move {
	size := s.Type.storedSize()
	m := stride.Move{Dst: (s.first(share) - first) * size, Run: size}
	inBlock, inRead := size, size // strides
	for axis, along := range slices.Backward(s.selection) {
		m.Src += (along.Start + share[axis].from*along.Step - box[axis].from) * inBlock
		switch n := share[axis].to - share[axis].from; {
		case n == 1:
		case len(m.Loops) == 0 && along.Step*inBlock == m.Run && inRead == m.Run:
			m.Run *= n
		default:
			m.Loops = append(m.Loops, stride.Loop{N: n, Src: along.Step * inBlock, Dst: inRead})
		}
		inBlock, inRead = inBlock*(box[axis].to-box[axis].from), inRead*along.Count
	}
	slices.Reverse(m.Loops)
	return m
}

func (a *Array) copyBlock(ctx context.Context, t task, dst []byte) error {
	p := a.places[t.block]
	subfile, err := a.dataset.open(ctx, Subfile(int(p.subfile)))
	if err != nil {
		return err
	}
	if p.operator != noOperator {
		return codedBlock{a, t.block, subfile}.copy(ctx, t.Move, dst)
	}
	blocksRead.Add(1)
	t.Src += p.offset
	return subfile.copy(ctx, t.Move, dst)
}

// copy does a move from the bytes of a file.
func (f file) copy(ctx context.Context, m stride.Move, dst []byte) error {
	if len(m.Loops) == 0 {
		return f.read(ctx, dst[m.Dst:][:m.Run], m.Src)
	}
	outer := m.Loops[0]
	if turn := m.Turn(0).Span(); turn > scratchBytes/2 || outer.Src-turn > nearBytes {
		for i := range outer.N {
			if err := f.copy(ctx, m.Turn(i), dst); err != nil {
				return err
			}
		}
		return nil
	}
	scratch := buffer.Get(min(m.Span(), scratchBytes))
	defer scratch.Release()
	some, turns := stride.Move{Run: m.Run, Loops: slices.Clone(m.Loops)}, max(1, scratchBytes/outer.Src)
	for i := int64(0); i < outer.N; i += turns {
		some.Dst, some.Loops[0].N = m.Dst+i*outer.Dst, min(turns, outer.N-i)
		if err := f.read(ctx, scratch.Bytes[:some.Span()], m.Src+i*outer.Src); err != nil {
			return err
		}
		some.Copy(dst, scratch.Bytes)
	}
	return nil
}

// Extent is a range of a subfile.
type Extent struct {
	File           io.ReaderAt // as the Folder gave it
	Offset, Length int64
}

// Extents lists the ranges which, joined, are count elements of a selection from first on. It is false
// if there are none such, or if they would be short. With a count of 0 it judges the row at first.
func (a *Array) Extents(ctx context.Context, slabs []Slab, first, count int64) (extents []Extent, ok bool) {
	const shortest = 32 << 10
	s, size := a.search(slabs), a.Type.Size()
	if count == 0 {
		count = min(shortest/max(1, size), s.len()-first)
	}
	if s.validate(first, count*size) != nil || a.Type == LongDouble {
		return nil, false
	}
	tasks := s.tasks(first, count)
	slices.SortFunc(tasks, func(x, y task) int { return cmp.Compare(x.Dst, y.Dst) })
	var done int64
	for i, t := range tasks {
		p := a.places[t.block]
		if p.operator != noOperator || len(t.Loops) > 0 || t.Dst != done {
			return nil, false
		}
		subfile, err := a.dataset.open(ctx, Subfile(int(p.subfile)))
		extent := Extent{subfile.ReaderAt, p.offset + t.Src, t.Run}
		if err != nil || extent.Offset+extent.Length > subfile.size {
			return nil, false
		}
		if last := len(extents) - 1; i > 0 && a.places[tasks[i-1].block].subfile == p.subfile && extents[last].Offset+extents[last].Length == extent.Offset {
			extents[last].Length += extent.Length
		} else {
			extents = append(extents, extent)
		}
		done += t.Run
	}
	return extents, done == count*size && int64(len(extents)) <= 2+done/shortest
}
