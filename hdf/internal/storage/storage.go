// Package storage reads a dataset's elements as the file has them, in every layout but the virtual.
package storage

import (
	"fmt"
	"io"

	"runfs/hdf/internal/format"
	"runfs/hdf/internal/saturate"
	"runfs/hdf/internal/slab"
	"runfs/internal/parallel"
	"runfs/internal/stride"
)

// Dataset is a dataset's description, and where to read it.
type Dataset struct {
	*format.Dataset
	Source  *format.Source
	Decodes *parallel.Semaphore // bounds the buffers of the decodes under way
	Addr    int64               // of its header
	Extent  []int64             // its shape, but with one axis if it is scalar or null
}

// RawOpener opens an external raw file, and gives its size.
type RawOpener func(name string) (io.ReaderAt, int64, error)

// Read fills dst with the elements of a request, which must lie within the extent and not be empty.
func (d *Dataset) Read(request slab.Request, dst []byte, openRaw RawOpener) error {
	if d.Layout.Class == format.ChunkedLayout {
		return d.readChunks(request, dst)
	}
	if !d.allocated() {
		stride.Fill(dst, d.Fill)
		return nil
	}
	if saturate.Mul(d.Space.Len(), int64(d.Type.Size)) == saturate.Max {
		return format.Damaged("its data would be larger than any file")
	}
	g := gatherer{dst: dst, maxGap: cheapGap}
	switch {
	case d.Layout.Class == format.CompactLayout:
		g.read = func(dst []byte, offset int64) error {
			copy(dst, d.Layout.Data[offset:])
			return nil
		}
	case d.External != nil:
		g.read = func(dst []byte, offset int64) error { return d.readExternal(dst, offset, openRaw) }
		if len(d.External) > 1 {
			g.maxGap = 0 // a gap could lie in a missing file that the request does not need
		}
	default:
		g.read = func(dst []byte, offset int64) error { return d.readData(dst, saturate.Add(d.Layout.Addr, offset)) }
	}
	err := request.Tiles(d.Extent, int64(d.Type.Size)).Visit(func(tile *slab.Tile) error { return g.addTile(tile, 0) })
	if err != nil {
		return err
	}
	return g.flush()
}

// allocated reports whether the dataset has any storage.
func (d *Dataset) allocated() bool {
	return d.Layout.Addr != format.Undefined || d.Layout.Class == format.CompactLayout ||
		d.Layout.Class == format.ContiguousLayout && d.External != nil
}

func (d *Dataset) readData(dst []byte, addr int64) error {
	return d.Source.At("data", addr, d.Source.ReadAt(dst, addr))
}

func (d *Dataset) readExternal(dst []byte, offset int64, openRaw RawOpener) error {
	for _, segment := range d.External {
		if offset >= segment.Size {
			offset -= segment.Size
			continue
		}
		n := min(int64(len(dst)), segment.Size-offset)
		if err := d.readRaw(dst[:n], segment.File, saturate.Add(segment.Offset, offset), openRaw); err != nil {
			return fmt.Errorf("raw file %s: %w", segment.File, err)
		}
		if dst, offset = dst[n:], 0; len(dst) == 0 {
			return nil
		}
	}
	return format.Damaged("the external raw storage is smaller than the extent")
}

func (d *Dataset) readRaw(dst []byte, name string, offset int64, openRaw RawOpener) error {
	r, size, err := openRaw(name)
	if err != nil {
		return err
	}
	if end := saturate.Add(offset, int64(len(dst))); end > size {
		return format.Damaged("it has %d bytes, and the data needs %d", size, end)
	}
	return format.ReadFull(d.Source.Context(), r, dst, offset)
}
