package h5

import (
	"context"
	"fmt"
	"path"

	"runfs/hdf"
	"runfs/internal/array"
	"runfs/internal/store"
)

const verifyBlockBytes = 4 << 20

// Verifier looks through files for what cannot be read.
type Verifier struct {
	Data    bool              // also decode every chunk
	Problem func(err error)   // is told of each fault
	Advance func(bytes int64) // is told of the stored bytes that were read
	// Covered reports whether a file that another leads to is verified on its own. It may be nil.
	Covered func(location store.Location) bool

	seen map[place]bool
}

// place is where an object is.
type place struct {
	file    *hdf.File
	address int64
}

// Verify opens every object of a file, and what its external links and virtual datasets lead
// to. It fails only if ctx ends.
func (v Verifier) Verify(ctx context.Context, f *File) error {
	v.seen = map[place]bool{}
	root, err := f.Root()
	if err == nil {
		err = v.verifyTree(ctx, f, root, false)
	}
	v.report(ctx, err)
	return ctx.Err()
}

func (v Verifier) report(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		v.Problem(err)
	}
}

// verifyTree looks at an object and all under it. Behind an external link, the tree follows
// absolute soft links itself, so there they must lead somewhere too.
func (v Verifier) verifyTree(ctx context.Context, f *File, top *hdf.Object, behindLink bool) error {
	visit := func(_ string, object *hdf.Object, err error) error {
		if err == nil && !v.seen[place{object.File(), object.Address()}] {
			v.seen[place{object.File(), object.Address()}] = true
			v.verifyAttributes(object)
			switch object.Kind() {
			case hdf.KindDataset:
				err = v.verifyDataset(ctx, f, object)
			case hdf.KindGroup:
				v.verifyLinks(ctx, f, object, behindLink)
			default:
			}
		}
		v.report(ctx, err)
		return ctx.Err()
	}
	if v.seen[place{top.File(), top.Address()}] {
		return nil
	}
	if err := visit("", top, nil); err != nil || top.Kind() != hdf.KindGroup {
		return err
	}
	return Walk(top, visit)
}

func (v Verifier) verifyLinks(ctx context.Context, f *File, group *hdf.Object, behindLink bool) {
	links, _ := group.Links() // the walk reports that
	for _, link := range links {
		if link.Kind == hdf.HardLink || link.Kind == hdf.SoftLink && (!behindLink || !path.IsAbs(link.Target)) {
			continue
		}
		target, err := group.Follow(link)
		if err == nil {
			err = v.verifyOther(ctx, f, target)
		}
		v.report(ctx, err)
	}
}

func (v Verifier) verifyOther(ctx context.Context, f *File, object *hdf.Object) error {
	if holder := f.Holder(object); holder == f || v.Covered != nil && v.Covered(holder.Location) {
		return nil
	}
	return v.verifyTree(ctx, f, object, true)
}

// verifySources goes through the sources themselves, since a virtual dataset may be mostly fill value.
func (v Verifier) verifySources(ctx context.Context, f *File, d *Dataset) error {
	if err := d.MissingSource(); err != nil || !v.Data {
		return err
	}
	sources, err := d.HDF.Sources(0, d.Rows())
	for _, source := range sources {
		object, err := d.File.mapped(source)
		if err != nil {
			return err
		}
		if opened, err := object.Dataset(); err == nil && opened.Storage().Layout == hdf.Virtual {
			return d.readThrough(ctx, array.Whole(d.HDF.Shape())) // which finds a cycle too
		}
		v.report(ctx, v.verifyOther(ctx, f, object))
	}
	return err
}

func (v Verifier) verifyAttributes(object *hdf.Object) {
	attributes, err := object.Attributes()
	if err != nil {
		v.Problem(err)
	}
	for _, attribute := range attributes {
		if attribute.Err != nil {
			v.Problem(attribute.Err)
		}
	}
}

func (v Verifier) verifyDataset(ctx context.Context, f *File, object *hdf.Object) error {
	d, err := f.DatasetOf(object)
	if err != nil || d.HDF.Null() {
		return err
	}
	storage := d.HDF.Storage()
	switch {
	case storage.Layout == hdf.Virtual:
		return v.verifySources(ctx, f, d)
	case !v.Data:
		return nil
	case storage.Layout == hdf.Chunked:
		return v.verifyChunks(ctx, d)
	case storage.Size == 0:
		return nil
	}
	defer v.Advance(storage.Size)
	return d.readThrough(ctx, array.Whole(d.HDF.Shape()))
}

// verifyChunks reports the first bad chunk, and how many there are.
func (v Verifier) verifyChunks(ctx context.Context, d *Dataset) error {
	var first error
	bad := 0
	err := d.HDF.Chunks(func(chunk hdf.Chunk) bool {
		if err := d.readThrough(ctx, d.ChunkRegion(chunk.Offset)[:len(chunk.Offset)]); err != nil {
			bad++
			if first == nil {
				first = err
			}
		}
		v.Advance(chunk.Size)
		return ctx.Err() == nil
	})
	switch {
	case err != nil:
		return err
	case bad > 1:
		return fmt.Errorf("%w (and %d more chunks of this dataset)", first, bad-1)
	}
	return first
}

func (d *Dataset) readThrough(ctx context.Context, region array.Region) error {
	block := max(1, verifyBlockBytes/int64(d.HDF.Type().Size))
	for first := int64(0); first < region.Len() && ctx.Err() == nil; {
		count := min(block, region.Len()-first)
		switch _, err := d.HDF.WithContext(ctx).ReadValues(slabs(region), first, count); {
		case d.HDF.Type().Variable() && mayBeTooMany(err, count):
			block = (count + 3) / 4
		case err != nil:
			return err
		default:
			first += count
		}
	}
	return nil
}

// ChunkRegion is the chunk at that offset, cropped to the dataset.
func (d *Dataset) ChunkRegion(offset []int64) array.Region {
	region := array.Whole(d.Shape)
	for axis, extent := range d.HDF.Storage().ChunkShape {
		region[axis].Start = min(offset[axis], d.Shape[axis])
		region[axis].Count = min(extent, d.Shape[axis]-region[axis].Start)
	}
	return region
}
