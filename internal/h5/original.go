package h5

import (
	"context"
	"fmt"

	"runfs/internal/fault"
)

// Original is a file's own bytes.
type Original struct{ file *File }

// Original refuses a file that is being written, whose parts would be copied at different times.
func (f *File) Original() (Original, error) {
	if f.Live() {
		return Original{}, fault.New(fault.ErrUnreadable, "%s is still being written, so a copy would mix two states of it", f.Location)
	}
	return Original{f}, nil
}

// Size is that of the version that was opened.
func (o Original) Size() int64 { return o.file.Info.Size }

// Fill fills p from a range inside the file, or fails.
func (o Original) Fill(ctx context.Context, p []byte, off int64) error {
	if n, err := o.file.reader.ReadAtContext(ctx, p, off); n < len(p) {
		return fmt.Errorf("%s: %w", o.file.Location, err)
	}
	return nil
}
