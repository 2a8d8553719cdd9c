// Package fault has the kinds of error that the tree tells apart. Any other
// error means that data could not be read.
package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"runfs/bp"
	"runfs/hdf"
)

// The kinds. Package fs maps each to an errno.
var (
	ErrNotFound    = error(&standardKind{"no such file or folder", fs.ErrNotExist})
	ErrNotFolder   = errors.New("not a folder")
	ErrLoop        = errors.New("too many symbolic links")
	ErrInvalid     = errors.New("invalid argument")
	ErrUnsupported = errors.New("not supported")
	ErrRange       = errors.New("value out of range")
	ErrNotConstant = errors.New("values differ")
	ErrNoData      = errors.New("no data")
	ErrTooLarge    = errors.New("too large")
	ErrChanged     = errors.New("the file has changed")
	ErrDenied      = error(&standardKind{"permission denied", fs.ErrPermission})
	ErrUnreadable  = errors.New("the data cannot be read")
)

// standardKind is a kind that also matches an error of io/fs. The reverse does not hold:
// the store's fs.ErrNotExist is a missing source file, not an absent path of the tree.
type standardKind struct {
	text     string
	standard error
}

func (k *standardKind) Error() string        { return k.text }
func (k *standardKind) Is(target error) bool { return target == k.standard }

// kinds also has those of the layers below, which an adapter or a reader acts on.
var kinds = []error{
	ErrNotFound, ErrNotFolder, ErrLoop, ErrInvalid, ErrUnsupported, ErrRange, ErrNotConstant, ErrNoData, ErrTooLarge,
	ErrChanged, ErrDenied, ErrUnreadable,
	fs.ErrNotExist, fs.ErrPermission, hdf.ErrNotHDF5, hdf.ErrDamaged, hdf.ErrUnsupported, hdf.ErrNotFound,
	bp.ErrDamaged, bp.ErrUnsupported,
}

// kindError has one kind, and a cause whose own kind no longer counts.
type kindError struct{ kind, cause error }

func (e *kindError) Error() string      { return e.cause.Error() }
func (e *kindError) Unwrap() error      { return e.kind }
func (e *kindError) As(target any) bool { return errors.As(e.cause, target) }

func (e *kindError) Is(target error) bool {
	return !slices.Contains(kinds, target) && errors.Is(e.cause, target)
}

// New returns an error of that kind whose text is the message alone. A cause that is given
// with %w can be found with errors.Is and errors.As, but lends the error no second kind.
func New(kind error, format string, args ...any) error {
	return &kindError{kind, fmt.Errorf(format, args...)}
}

// Unreadable restates err as data that could not be read, whatever its kind. A
// file that is missing behind an array must not make the array itself look absent.
func Unreadable(err error) error {
	if errors.Is(err, ErrChanged) {
		return err
	}
	return &kindError{ErrUnreadable, err}
}

// NeverAbsent is Unreadable for an error that says that something is not there, and leaves any other alone.
func NeverAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrNotFolder) {
		return Unreadable(err)
	}
	return err
}
