// Package format parses the structures of the HDF5 File Format Specification, one to a file.
//
// Addresses are relative to the superblock, as in the file. Nothing that a file says is
// trusted: sizes are checked against the file before anything is allocated, and walks are
// bounded. No structure is loaded from within the load of another of its kind, so a cyclic
// file cannot deadlock the cache.
package format

import (
	"errors"
	"fmt"

	"runfs/hdf/internal/filter"
)

// The kinds of error. Package hdf exports and explains them.
var (
	ErrNotHDF5     = errors.New("not an HDF5 file")
	ErrDamaged     = errors.New("damaged")
	ErrUnsupported = errors.New("not supported")
)

var (
	// errTorn is damage that a SWMR writer causes for a moment.
	errTorn = fmt.Errorf("%w", ErrDamaged)
	// errStop ends a walk early.
	errStop = errors.New("stop")
)

// Limits, which docs/hdf5.md states.
const (
	MaxRank      = 32
	maxTypeDepth = 32
	longestName  = 4096 // of a raw file, or of a virtual source's file or dataset
	// MaxBytes bounds one piece of metadata, one element, and the links of one group.
	MaxBytes = 1 << 30
)

// Damaged returns an ErrDamaged with its cause.
func Damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// Unsupported returns an ErrUnsupported with its cause.
func Unsupported(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrUnsupported, fmt.Sprintf(format, args...))
}

// FilterError gives a failure to undo filters its kind.
func FilterError(err error) error {
	if errors.Is(err, filter.ErrUnsupported) {
		return kindedError{ErrUnsupported, err}
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}

// kindedError is for a cause whose text already says what kind it is.
type kindedError struct{ kind, cause error }

func (e kindedError) Error() string   { return e.cause.Error() }
func (e kindedError) Unwrap() []error { return []error{e.kind, e.cause} }

// At says in which structure an error arose.
func (s *Source) At(what string, addr int64, err error) error {
	switch {
	case err == nil:
		return nil
	case addr == Undefined:
		return fmt.Errorf("%s: %w", what, err)
	}
	return fmt.Errorf("%s at byte %d: %w", what, uint64(s.Base)+uint64(addr), err)
}

func ignoreStop(err error) error {
	if errors.Is(err, errStop) {
		return nil
	}
	return err
}
