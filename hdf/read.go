package hdf

import (
	"fmt"
	"io/fs"

	"runfs/hdf/internal/saturate"
	"runfs/hdf/internal/slab"
	"runfs/internal/buffer"
)

// largestConversion bounds the stored elements that are held for decoding at once.
const largestConversion = 64 << 20

// Slab selects Count positions along one axis. Step is at least 1.
type Slab struct{ Start, Step, Count int64 }

// Read fills dst, a whole number of elements, with the selection's elements in C order from
// element first on, or fails. A nil selection is everything. It costs only the chunks under
// those elements. It is not for Variable types. Arguments out of range are fs.ErrInvalid.
func (d *Dataset) Read(selection []Slab, first int64, dst []byte) error {
	if d.variable || len(dst)%d.codec.Size != 0 {
		return d.object.failure(fmt.Errorf("%w: %d bytes do not hold a whole number of fixed-size elements", fs.ErrInvalid, len(dst)))
	}
	request, err := d.request(selection, first, int64(len(dst)/d.codec.Size))
	if err == nil {
		err = d.read(request, dst, nil, nesting{})
	}
	return d.object.failure(err)
}

// ReadValues is Read for any type. If several elements have over 32 MiB of parts in all,
// it fails with ErrUnsupported: ask for fewer.
func (d *Dataset) ReadValues(selection []Slab, first, count int64) (Values, error) {
	request, err := d.request(selection, first, count)
	if err != nil {
		return Values{}, d.object.failure(err)
	}
	room, size := budget(maxValueBytes), saturate.Mul(count, int64(d.codec.Size))
	if err := room.spend(size); err != nil {
		return Values{}, d.object.failure(err)
	}
	if count > 1 {
		room = min(room, maxBatchBytes)
	}
	data, collected := make([]byte, size), &parts{room: &room}
	if err := d.read(request, data, collected, nesting{}); err != nil {
		return Values{}, d.object.failure(err)
	}
	return Values{d.Type(), data, collected.list}, nil
}

// NextStored returns the first element of the selection at or after first that lies in
// allocated storage (stored true) or outside it (false), or the selection's length if there is
// none. It costs what the chunk index holds, never what the extent declares. An element
// outside storage reads as Fill. In a virtual dataset, it opens the sources. What it cannot
// tell, as where a source is missing or a mapping is irregular, counts as stored.
func (d *Dataset) NextStored(selection []Slab, first int64, stored bool) (int64, error) {
	request, err := d.request(selection, min(first, 0), 0)
	switch {
	case err != nil:
		return 0, d.object.failure(err)
	case first >= request.Selection.Len():
		return request.Selection.Len(), nil
	}
	next, err := d.nextStored(request.Selection, first, stored, nesting{})
	return next, d.object.failure(err)
}

func (d *Dataset) nextStored(selection slab.Product, first int64, stored bool, n nesting) (int64, error) {
	if d.virtual != nil {
		return d.nextStoredVirtual(selection, first, stored, n), d.stored.Source.Context().Err()
	}
	return d.stored.NextStored(selection, first, stored)
}

func (d *Dataset) request(selection []Slab, first, count int64) (slab.Request, error) {
	r := slab.Request{Selection: slab.All(d.extent), First: first, Count: count}
	valid := selection == nil || len(selection) == len(d.stored.Space.Shape)
	for k := 0; valid && k < len(selection); k++ {
		s := selection[k]
		r.Selection[k] = slab.Steps(s.Start, s.Step, s.Count)
		valid = s.Start >= 0 && s.Step >= 1 && s.Count >= 0 && r.Selection[k].End() <= d.extent[k]
	}
	if !valid || first < 0 || count < 0 || saturate.Add(first, count) > r.Selection.Len() {
		return r, fmt.Errorf("%w: %d elements from %d of the selection %v, in an extent of %v", fs.ErrInvalid, count, first, selection, d.Shape())
	}
	return r, nil
}

// read serves a valid request. collected may be nil unless the type is variable.
func (d *Dataset) read(r slab.Request, dst []byte, collected *parts, n nesting) error {
	switch {
	case r.Count == 0:
		return nil
	case d.virtual != nil:
		return d.readVirtual(r, dst, collected, n)
	case d.codec.decode == nil:
		return d.stored.Read(r, dst, d.openRaw)
	}
	x := collected.from(d.stored.Source.Context(), d.object.file)
	return inBatches(r, dst, d.codec.Size, d.codec.storedSize, func(r slab.Request, dst, scratch []byte) error {
		if err := d.stored.Read(r, scratch, d.openRaw); err != nil {
			return err
		}
		return d.codec.decode(x, dst, scratch)
	})
}

// inBatches cuts a request whose elements, of one size in dst, pass through scratch space in another.
func inBatches(r slab.Request, dst []byte, size, scratchSize int, do func(r slab.Request, dst, scratch []byte) error) error {
	batch := min(r.Count, max(largestConversion/int64(scratchSize), 1))
	scratch := buffer.Get(batch * int64(scratchSize))
	defer scratch.Release()
	for end := r.First + r.Count; r.First < end; r.First += r.Count {
		r.Count = min(batch, end-r.First)
		n := r.Count * int64(size)
		if err := do(r, dst[:n], scratch.Bytes[:r.Count*int64(scratchSize)]); err != nil {
			return err
		}
		dst = dst[n:]
	}
	return nil
}
