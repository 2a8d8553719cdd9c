package detector

import (
	"context"
	"image"
	"slices"

	"runfs/internal/array"
	"runfs/internal/buffer"
	"runfs/internal/parallel"
	"runfs/internal/run/detector/geometry"
	"runfs/internal/work"
)

// batchBytes bounds what is read of one module at a time, unless one image needs more.
const batchBytes = 512 << 10

// placed is images made of tiles.
type placed struct {
	modules    array.Array // (entries, modules, ..., ss, fs)
	layout     *geometry.Layout
	between    []byte      // the element between the tiles
	background array.Array // of that element everywhere
}

// place makes (entries, ..., y, x) of (entries, modules, ..., ss, fs), with one element between the tiles.
func place(modules array.Array, layout *geometry.Layout, between []byte) array.Array {
	from := modules.Shape()
	shape := slices.Concat(from[:1], from[2:len(from)-2], []int64{layout.Height, layout.Width})
	return &placed{modules, layout, between, array.Constant(modules.DType(), shape, between)}
}

func (p *placed) DType() array.DType { return p.background.DType() }
func (p *placed) Shape() []int64     { return p.background.Shape() }

// Slice cuts the tiles, so that only the modules under a region are read.
func (p *placed) Slice(region array.Region) array.Array {
	kept := slices.Clone(region)
	for i := range kept {
		kept[i].Dropped = false
	}
	y, whole := len(kept)-2, array.Whole(p.modules.Shape())
	modules := array.Slice(p.modules, slices.Concat(kept[:1], whole[1:2], kept[1:y], whole[len(whole)-2:]))
	return array.Reshape(&placed{modules, p.layout.Cut(kept[y], kept[y+1]), p.between, array.Slice(p.background, kept)}, region.Shape())
}

// Fill fills the modules before they are placed, if the gaps are placed alike and cover all between the tiles.
func (p *placed) Fill(gaps array.Array, element []byte) array.Array {
	alike, ok := gaps.(*placed)
	if !ok || alike.layout != p.layout || alike.between[0] != 1 {
		return nil
	}
	return place(array.Fill(p.modules, alike.modules, element), p.layout, element)
}

// Chunks has whole images, since each row of one crosses several modules.
func (p *placed) Chunks() array.Chunks {
	images, modules := array.EntryChunks(p.DType(), p.Shape()), array.ChunksOf(p.modules)
	images.Bytes = max(images.Bytes, modules.Bytes/modules.Shape[0])
	return images
}

func (p *placed) Read(ctx context.Context, first int64, dst []byte) error {
	if err := p.background.Read(ctx, first, dst); err != nil {
		return err
	}
	size, imageLen := int64(p.DType().Size), p.layout.Height*p.layout.Width
	for len(dst) > 0 {
		wanted := int64(len(dst)) / size
		window := geometry.Window{Width: p.layout.Width, First: first % imageLen, Count: min(wanted, imageLen-first%imageLen)}
		shares, images := p.shares(window), int64(1)
		if window.Count == imageLen {
			images = wanted / imageLen
			for _, s := range shares {
				images = min(images, max(1, batchBytes/(s.box.Rows*s.box.Columns*size)))
			}
		}
		n := images * window.Count
		if err := p.readImages(ctx, first/imageLen, images, window, shares, dst[:n*size]); err != nil {
			return err
		}
		first, dst = first+n, dst[n*size:]
	}
	return nil
}

// share is what a window needs of one module. Asking for no more lets the decode of a
// chunk be shared between the windows that cut it.
type share struct {
	tiles  []geometry.Tile
	box    geometry.Box    // in the module
	bounds image.Rectangle // in the image
}

func (p *placed) shares(window geometry.Window) []share {
	var shares []share
	for _, tile := range p.layout.Tiles {
		if !tile.Touches(window) {
			continue
		}
		if len(shares) == 0 || shares[len(shares)-1].tiles[0].Module != tile.Module {
			shares = append(shares, share{})
		}
		last := &shares[len(shares)-1]
		tile = tile.Within(window)
		last.tiles, last.bounds = append(last.tiles, tile), last.bounds.Union(tile.Bounds())
	}
	for i := range shares {
		shares[i].box = geometry.Around(shares[i].tiles)
	}
	return shares
}

// readImages reads all modules at once, and paints each while it is still in the processor's cache.
func (p *placed) readImages(ctx context.Context, first, images int64, window geometry.Window, shares []share, dst []byte) error {
	size, all, painted := int64(p.DType().Size), int64(0), make([]chan struct{}, len(shares))
	for i, s := range shares {
		all, painted[i] = all+images*s.box.Rows*s.box.Columns*size, make(chan struct{})
	}
	ctx, release, err := work.Admit(ctx, 4*all) // with their masks, and rounded up
	if err != nil {
		return err
	}
	defer release()
	return parallel.Each(ctx, len(shares), func(i int) error {
		defer close(painted[i])
		s := shares[i]
		boxLen := s.box.Rows * s.box.Columns
		pixels := buffer.Get(images * boxLen * size)
		defer pixels.Release()
		if err := array.Slice(p.modules, s.region(p.modules.Shape())).Read(ctx, first*boxLen, pixels.Bytes); err != nil {
			return err
		}
		for j, earlier := range shares[:i] {
			if s.bounds.Overlaps(earlier.bounds) { // the last wins
				select {
				case <-painted[j]:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
		}
		for n := range images {
			for _, tile := range s.tiles {
				tile.Paint(dst[n*window.Count*size:], window, pixels.Bytes[n*boxLen*size:], s.box, size)
			}
		}
		return nil
	})
}

// region is the share's box, in all entries of modules of that shape.
func (s share) region(shape []int64) array.Region {
	region := array.Whole(shape)
	region[1] = array.Axis{Start: s.tiles[0].Module, Step: 1, Count: 1}
	region[len(region)-2] = array.Axis{Start: s.box.SS, Step: 1, Count: s.box.Rows}
	region[len(region)-1] = array.Axis{Start: s.box.FS, Step: 1, Count: s.box.Columns}
	return region
}
