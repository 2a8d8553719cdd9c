// Package filter undoes HDF5's chunk filters.
package filter

import (
	"fmt"
	"strconv"

	"runfs/internal/codec/fault"
)

// ErrUnsupported marks a filter, or a setting of one, that is valid but not read.
// Any other error means that the chunk is damaged.
var ErrUnsupported = fault.ErrUnsupported

var errTruncated = fault.ErrTruncated

// maxStages is the format's limit: a chunk's mask has a bit for each stage.
const maxStages = 32

// Filter is one stage of a dataset's pipeline, as its message has it.
type Filter struct {
	ID     uint16
	Name   string // from the file; may be empty
	Params []uint32
}

// String gives the name and number, such as "zfp (32013)".
func (f Filter) String() string {
	name := "unknown"
	if known, ok := codecs[f.ID]; ok {
		name = known.name
	} else if registered, ok := otherNames[f.ID]; ok {
		name = registered
	} else if f.Name != "" {
		name = strconv.Quote(f.Name)
	}
	return fmt.Sprintf("%s (%d)", name, f.ID)
}

// Check returns an ErrUnsupported that names the first filter, not skipped by mask, that cannot be undone.
func Check(pipeline []Filter, mask uint32) error {
	for i, f := range pipeline {
		if mask>>i&1 != 0 {
			continue
		}
		c, ok := codecs[f.ID]
		if !ok {
			return fmt.Errorf("filter %v: %w", f, ErrUnsupported)
		}
		if c.check != nil {
			if err := c.check(f.Params); err != nil {
				return fmt.Errorf("filter %v: %w", f, err)
			}
		}
	}
	return nil
}

// Decode undoes the pipeline, last stage first and without the stages whose bit is set in
// mask, and fills all of dst or fails. src is left unchanged. Scratch space is pooled.
//
// As in libhdf5, whatever the pipeline yields beyond len(dst) is dropped.
func Decode(pipeline []Filter, mask uint32, src, dst []byte) error {
	return DecodeCut(pipeline, mask, src, dst, len(dst))
}

// DecodeCut is Decode for a chunk that may also end after exactly cut bytes. The rest of dst is then undefined.
func DecodeCut(pipeline []Filter, mask uint32, src, dst []byte, cut int) error {
	if len(pipeline) > maxStages {
		return fmt.Errorf("a pipeline of %d filters; the format allows %d", len(pipeline), maxStages)
	}
	if err := Check(pipeline, mask); err != nil {
		return err
	}
	w := newWorkspace(dst)
	defer w.release()
	data := src
	for i := len(pipeline) - 1; i >= 0; i-- {
		f := pipeline[i]
		if skipped(f, i, mask) {
			continue
		}
		w.expect(pipeline[:i], mask)
		var err error
		if data, err = codecs[f.ID].decode(w, f.Params, data); err != nil {
			return fmt.Errorf("filter %v: %w", f, err)
		}
		w.advance()
	}
	if len(data) < len(dst) && len(data) != cut {
		return fmt.Errorf("the chunk decodes to %d bytes, not %d", len(data), len(dst))
	}
	if len(dst) > 0 && len(data) > 0 && &data[0] != &dst[0] {
		copy(dst, data)
	}
	return nil
}

// skipped reports whether stage i left nothing to undo.
func skipped(f Filter, i int, mask uint32) bool {
	return mask>>i&1 != 0 || codecs[f.ID].decode == nil ||
		f.ID == idShuffle && len(f.Params) == 1 && f.Params[0] == 1
}
