package layout

import (
	"errors"

	"runfs/internal/fault"
)

// The kinds of error, for errors.Is. Any other error is data that cannot be read (EIO).
var (
	ErrNotFound    = fault.ErrNotFound    // ENOENT
	ErrNotFolder   = fault.ErrNotFolder   // ENOTDIR
	ErrLoop        = fault.ErrLoop        // ELOOP
	ErrInvalid     = fault.ErrInvalid     // EINVAL
	ErrUnsupported = fault.ErrUnsupported // ENOTSUP
	ErrRange       = fault.ErrRange       // ERANGE
	ErrNotConstant = fault.ErrNotConstant // EDOM
	ErrNoData      = fault.ErrNoData      // ENODATA
	ErrTooLarge    = fault.ErrTooLarge    // EFBIG
	ErrChanged     = fault.ErrChanged     // ESTALE
	ErrDenied      = fault.ErrDenied      // EACCES
)

// classify gives an error of package hdf or bp its kind.
func classify(err error) error {
	if fault.IsUnsupported(err) && !errors.Is(err, ErrUnsupported) {
		return fault.New(ErrUnsupported, "%w", err)
	}
	return err
}
