// Package bp reads ADIOS2's BP4 and BP5 datasets.
//
// A dataset is a folder, and a row of steps. In each step, writers add blocks to named variables, and
// set attributes. [Open] reads only the index. [Dataset.Outline] says what a step has, and
// [Dataset.Array] finds the blocks of one variable. Everything is safe for concurrent use.
//
// No size or count in a file is trusted, and what exceeds the limits below is ErrUnsupported.
package bp

import (
	"context"
	"errors"
	"fmt"
	"io"

	"runfs/cache"
	"runfs/internal/parallel"
)

// The kinds of error that lie in a dataset's bytes. Any other is from the Folder or its files.
var (
	ErrDamaged     = errors.New("the file is damaged")
	ErrUnsupported = errors.New("not supported")
)

// The limits.
const (
	MaxSteps     = 1 << 22
	MaxWriters   = 1 << 22
	MaxAxes      = 32
	MaxNameBytes = 4096
	// MaxBlocks is for one variable in one step.
	MaxBlocks = 1 << 21
	// MaxRecordBytes is for the metadata of one step: of one writer in BP5, and of one variable in BP4.
	MaxRecordBytes = 256 << 20
	// MaxDecodedBytes is for what must be decoded at once: a block under bzip2 or zfp.
	MaxDecodedBytes = 1 << 30
)

// The files of a dataset, beside the subfiles.
const (
	IndexFile    = "md.idx"
	MetadataFile = "md.0"
	FormatsFile  = "mmd.0" // in BP5 only
)

// Subfile is the name of a file of values.
func Subfile(number int) string { return fmt.Sprintf("data.%d", number) }

// Folder gives a file of a dataset, and its size. A subfile is asked for at every read, so that should be
// cheap. A file that has a method ReadAtContext, which is ReadAt with a context first, is read through that.
type Folder func(ctx context.Context, name string) (file io.ReaderAt, size int64, err error)

// Options are the settings of Open. All may be left out.
type Options struct {
	Name  string       // of the folder, for errors
	Cache *cache.Cache // for formats, lists of blocks and decoded values
	// Decodes bounds the bytes of the decodes under way.
	Decodes *parallel.Semaphore
}

// file is an opened file of a dataset.
type file struct {
	io.ReaderAt
	name string
	size int64
}

func (d *Dataset) open(ctx context.Context, name string) (file, error) {
	reader, size, err := d.folder(ctx, name)
	return file{reader, d.Name + "/" + name, size}, err
}

// read fills all of p or fails.
func (f file) read(ctx context.Context, p []byte, offset int64) (err error) {
	var n int
	if reader, ok := f.ReaderAt.(interface {
		ReadAtContext(context.Context, []byte, int64) (int, error)
	}); ok {
		n, err = reader.ReadAtContext(ctx, p, offset)
	} else if err = ctx.Err(); err == nil {
		n, err = f.ReadAt(p, offset)
	}
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case n < len(p):
		return f.damaged("it is too short for %d bytes at byte %d", len(p), offset)
	}
	return nil
}

func (f file) damaged(format string, args ...any) error {
	return fmt.Errorf("%s: %w: %s", f.name, ErrDamaged, fmt.Sprintf(format, args...))
}

func (f file) unsupported(format string, args ...any) error {
	return fmt.Errorf("%s: %w: %s", f.name, ErrUnsupported, fmt.Sprintf(format, args...))
}
