package chunkstats

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"runfs/bp"
	"runfs/internal/adios"
)

// OfBlocks describes an ADIOS2 variable in one step. Its blocks count as chunks, with the size of the largest.
func OfBlocks(a *bp.Array) Stats {
	step := a.Step
	s := Stats{Dataset: a.Name, Step: &step, Chunked: true, ChunksStored: int64(a.Blocks()), ChunkShapeRatio: 1}
	for i := range a.Blocks() {
		block := a.Block(i)
		if i == 0 || block.Size < s.MinStored {
			s.MinStored = block.Size
		}
		s.MaxStored, s.StoredSize = max(s.MaxStored, block.Size), s.StoredSize+block.Size
		if block.DecodedSize > s.ChunkSize {
			s.ChunkSize, s.ChunkShapeRatio = block.DecodedSize, 1
			for axis, length := range block.Count {
				s.ChunkShapeRatio *= float64(length) / float64(a.Shape[axis])
			}
		}
	}
	return s
}

// OfSteps describes every variable that has blocks, in each step of a dataset.
func OfSteps(ctx context.Context, file *adios.File) (all []Stats, err error) {
	outline, err := file.Outline()
	if err != nil {
		return nil, err
	}
	for step := 0; step < len(outline.Steps) && err == nil; step++ {
		err = file.EachArray(ctx, step, func(a *bp.Array) error {
			if a.Blocks() > 0 {
				all = append(all, OfBlocks(a))
			}
			return a.Err
		})
	}
	return all, cmp.Or(err, outline.Cut)
}

func blockRows(part Part, rank int) (*rows, error) {
	a, err := part.Blocks()
	if err != nil {
		return nil, err
	}
	if len(a.Shape) != rank && a.Blocks() > 0 {
		return nil, otherRank(part.File, a.Name, len(a.Shape), rank)
	}
	blocks := make([]bp.Block, a.Blocks())
	for i := range blocks {
		blocks[i] = a.Block(i)
	}
	slices.SortStableFunc(blocks, func(x, y bp.Block) int { return slices.Compare(x.Start, y.Start) })
	// The cell may be in quotes, so the subfile's number goes inside it.
	cell := csvCell(part.File + "/" + bp.Subfile(0))
	number := strings.LastIndexByte(cell, '0')
	table, suffix := newRows(cell[:number], 1+rank+3), cell[number+1:]
	table.suffix = &suffix
	for _, block := range blocks {
		table.add(slices.Concat([]int64{int64(block.Subfile)}, block.Start, []int64{block.Offset, block.Size, 0}))
	}
	return table, nil
}
