package bp

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync/atomic"

	"runfs/cache"
	"runfs/internal/parallel"
)

// HeaderSize is that of the index.
const HeaderSize = 64

// The fields of that header.
const (
	atBigEndian   = 36
	atEngine      = 37
	atMinor       = 38 // from here on, for BP5
	atColumnMajor = 40
	atFlatten     = 41

	minorVersion = 2
)

// ActiveFlagAt is where the index of BP4 or BP5 says whether a writer has the dataset open.
// That is the only byte of a dataset that changes as it grows.
func ActiveFlagAt(engine int) int64 { return 34 + int64(engine) }

const defaultMemory = 64 << 20

var opened atomic.Uint64

// Dataset is the steps that a dataset had when it was opened.
type Dataset struct {
	Options
	Engine int // 4 or 5
	// Active says that a writer has the dataset open, or died with it open.
	Active bool
	// Cut is why a closed dataset has lost its later steps, or nil.
	Cut error

	id                   uint64 // for keys of the cache
	folder               Folder
	index, metadata      file
	columnMajor, flatten bool
	records              []stepRecord
	formats              formats
}

// stepRecord is what the index says of a step.
type stepRecord struct {
	start, end int64 // in the metadata

	variablesAt, attributesAt int64 // BP4: in the metadata

	writers, flushes        int64 // BP5
	subfilesAt, positionsAt int64 // BP5: in the index
}

// Open reads the index of a dataset.
func Open(ctx context.Context, folder Folder, options Options) (*Dataset, error) {
	d := &Dataset{Options: options, id: opened.Add(1), folder: folder}
	d.Name = cmp.Or(d.Name, ".")
	if d.Cache == nil {
		d.Cache = cache.New(defaultMemory)
	}
	if d.Decodes == nil {
		d.Decodes = parallel.NewSemaphore(defaultMemory)
	}
	// A writer adds to the index last, so whatever that names is in the files that are opened after it.
	var err error
	if d.index, err = d.open(ctx, IndexFile); err != nil {
		return nil, err
	}
	if err := d.readHeader(ctx); err != nil {
		return nil, err
	}
	if d.metadata, err = d.open(ctx, MetadataFile); err != nil {
		return nil, err
	}
	if d.Engine == 5 {
		if err := d.listFormats(ctx); err != nil {
			return nil, err
		}
	}
	if err := d.readIndex(ctx); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *Dataset) readHeader(ctx context.Context) error {
	var header [HeaderSize]byte
	if err := d.index.read(ctx, header[:], 0); err != nil {
		return err
	}
	switch d.Engine = int(header[atEngine]); {
	case d.Engine != 4 && d.Engine != 5:
		return d.index.damaged("it is the index of neither BP4 nor BP5")
	case header[atBigEndian] != 0:
		return d.index.unsupported("it is from a big-endian writer")
	case d.Engine == 5 && header[atMinor] != minorVersion:
		return d.index.unsupported("it is of BP5.%d, and only BP5.%d is read", header[atMinor], minorVersion)
	case d.Engine == 5:
		d.columnMajor, d.flatten = header[atColumnMajor] == 'y', header[atFlatten] != 0
	}
	d.Active = header[ActiveFlagAt(d.Engine)] == 1
	return nil
}

// readIndex keeps the steps before the first that is not whole.
func (d *Dataset) readIndex(ctx context.Context) error {
	r := indexReader{Dataset: d, window: d.window(d.index, d.index.size), offset: HeaderSize}
	defer r.window.release()
	switch err := r.readAll(ctx); {
	case err != nil && !errors.Is(err, ErrDamaged):
		return err
	case !d.Active || !r.endsEarly:
		d.Cut = err
	}
	// The one step of a flattened dataset would have holes in place of the missing blocks.
	if d.flatten && d.Active {
		return d.index.damaged("its steps count as one, and its writer has not closed it")
	}
	if d.flatten {
		return d.Cut
	}
	return nil
}

type indexReader struct {
	*Dataset
	window    *window
	offset    int64
	writers   stepRecord // what the last record of writers said
	endsEarly bool       // the error is one that a writer at work causes too
}

func (r *indexReader) readAll(ctx context.Context) error {
	next, end := r.nextOfBP5, int64(0)
	if r.Engine == 4 {
		next, end = r.nextOfBP4, HeaderSize
	}
	for r.offset < r.index.size {
		record, err := next(ctx)
		switch step := len(r.records); {
		case err != nil:
			return err
		case record == nil:
			continue
		case step == MaxSteps:
			return r.index.unsupported("it has more than %d steps", MaxSteps)
		case record.start < end || record.end <= record.start:
			return r.index.damaged("step %d has no valid place in %s", step, MetadataFile)
		case record.end > r.metadata.size:
			r.endsEarly = true
			return r.metadata.damaged("it ends at byte %d, and step %d at byte %d", r.metadata.size, step, record.end)
		}
		r.records, end = append(r.records, *record), record.end
	}
	if r.endsEarly = end < r.metadata.size; r.endsEarly {
		return r.index.damaged("it ends after %d steps, and %s has more", len(r.records), MetadataFile)
	}
	return nil
}

// record returns the first bytes of the next record, and moves past all of its length.
func (r *indexReader) record(ctx context.Context, first, length uint64) (*cursor, error) {
	if r.endsEarly = length > uint64(r.index.size-r.offset); r.endsEarly {
		return nil, r.index.damaged("it ends within a record, after %d steps", len(r.records))
	}
	data, err := r.window.at(ctx, r.offset, min(first, length))
	r.offset += int64(length)
	return &cursor{rest: data}, err
}

func (r *indexReader) nextOfBP4(ctx context.Context) (*stepRecord, error) {
	const size = 64
	c, err := r.record(ctx, size, size)
	if err != nil {
		return nil, err
	}
	c.take(16) // the step's number and a rank
	s := &stepRecord{start: int64(c.u64()), variablesAt: int64(c.u64()), attributesAt: int64(c.u64()), end: int64(c.u64())}
	if s.start >= s.variablesAt || s.variablesAt >= s.attributesAt || s.attributesAt >= s.end {
		return nil, r.index.damaged("the parts of step %d are out of order", len(r.records))
	}
	return s, nil
}

// nextOfBP5 is nil for a record that is no step.
func (r *indexReader) nextOfBP5(ctx context.Context) (*stepRecord, error) {
	const prefixSize, fixedSize = 9, 24
	c, err := r.record(ctx, prefixSize, prefixSize)
	if err != nil {
		return nil, err
	}
	letter, length, listAt := c.u8(), c.u64(), r.offset+fixedSize
	if letter != 'w' && letter != 's' {
		return nil, r.index.damaged("the record after %d steps is of no known kind", len(r.records))
	}
	if c, err = r.record(ctx, fixedSize, length); err != nil {
		return nil, err
	}
	first, second, third := c.u64(), c.u64(), c.u64()
	if letter == 'w' && first > 0 && first <= MaxWriters && length == fixedSize+8*first {
		r.writers = stepRecord{writers: int64(first), subfilesAt: listAt}
		return nil, nil
	}
	s := r.writers
	if letter == 'w' || s.writers == 0 || third > math.MaxUint32 || length != fixedSize+8*uint64(s.writers)*(2*third+1) {
		return nil, r.index.damaged("the record after %d steps has the wrong length", len(r.records))
	}
	s.start, s.end, s.flushes, s.positionsAt = int64(first), int64(first+second), int64(third), listAt
	return &s, nil
}

// Steps is how many there are. A flattened dataset has one, with the blocks of all.
func (d *Dataset) Steps() int {
	if d.flatten {
		return min(1, len(d.records))
	}
	return len(d.records)
}

// Weight estimates the memory that the dataset holds, outside the cache.
func (d *Dataset) Weight() int64 { return int64(1024 + 64*cap(d.records) + 64*len(d.formats.places)) }
