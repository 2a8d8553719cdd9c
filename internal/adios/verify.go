package adios

import (
	"context"
	"maps"
	"slices"

	"runfs/bp"
	"runfs/internal/fault"
)

// variablesAtOnce have their blocks found in one pass over a step's metadata.
const variablesAtOnce = 64

// EachArray visits the variables of a step, and keeps none in the cache. One that cannot be read has an Err.
func (f *File) EachArray(ctx context.Context, step int, visit func(*bp.Array) error) error {
	outline, err := f.Outline()
	if err != nil {
		return err
	}
	d, err := f.dataset(ctx)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(outline.Steps[step], variablesAtOnce) {
		var names []string
		for _, v := range some {
			names = append(names, v.Name)
		}
		arrays, err := d.Arrays(ctx, step, names)
		for i := 0; i < len(arrays) && err == nil; i++ {
			err = visit(arrays[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// MissingData names the subfiles that are gone or cut short. It judges by the last step, whose blocks lie at their ends.
func (f *File) MissingData(ctx context.Context) (lines []string) {
	ends := map[int]int64{}
	outline, err := f.Outline()
	if err == nil && len(outline.Steps) > 0 {
		err = f.EachArray(ctx, len(outline.Steps)-1, func(a *bp.Array) error {
			for i := range a.Blocks() {
				block := a.Block(i)
				ends[block.Subfile] = max(ends[block.Subfile], block.Offset+block.Size)
			}
			return nil
		})
	}
	if err != nil {
		return []string{err.Error()}
	}
	for _, number := range slices.Sorted(maps.Keys(ends)) {
		location := f.Location.Child(bp.Subfile(number))
		info, err := location.Stat()
		if err == nil && info.Size < ends[number] {
			err = fault.New(fault.ErrDamaged, "%s has %d bytes, but its blocks go up to byte %d", location, info.Size, ends[number])
		}
		if err != nil {
			lines = append(lines, err.Error())
		}
	}
	return lines
}

// Verify reads every block, and reports the first that fails of each variable in each step.
func (f *File) Verify(ctx context.Context, advance func(bytes int64), problem func(error)) error {
	outline, err := f.Outline()
	if err != nil {
		problem(err)
		return ctx.Err()
	}
	for step := range outline.Steps {
		err := f.EachArray(ctx, step, func(a *bp.Array) error {
			err := a.Err
			for i := 0; i < a.Blocks() && err == nil; i++ {
				err = a.VerifyBlock(ctx, i)
				advance(a.Block(i).Size)
			}
			if err != nil && ctx.Err() == nil {
				problem(err)
			}
			return ctx.Err()
		})
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			problem(err)
		}
	}
	return nil
}
