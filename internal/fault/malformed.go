package fault

import (
	"errors"
	"slices"

	"runfs/bp"
	"runfs/hdf"
)

// ErrDamaged is the kind of a fault that a reader above package hdf or bp finds in a file's content.
var ErrDamaged = hdf.ErrDamaged

// IsAbsent reports whether err says that a file has no such object.
func IsAbsent(err error) bool { return errors.Is(err, hdf.ErrNotFound) }

// IsUnsupported reports whether err has that kind, here or in a layer below.
func IsUnsupported(err error) bool {
	return errors.Is(err, ErrUnsupported) || errors.Is(err, hdf.ErrUnsupported) || errors.Is(err, bp.ErrUnsupported)
}

var malformed = []error{hdf.ErrNotHDF5, hdf.ErrDamaged, hdf.ErrNotFound, bp.ErrDamaged, ErrTooLarge}

// IsMalformed reports whether err lies in a file's bytes, so that trying again is no use.
func IsMalformed(err error) bool {
	return err != nil && (IsUnsupported(err) || slices.ContainsFunc(malformed, func(kind error) bool { return errors.Is(err, kind) }))
}

// IsLasting tells bad or missing data from a failure that may pass, which no cached result may show.
func IsLasting(err error) bool { return IsMalformed(err) || errors.Is(err, ErrUnreadable) }

// IsDamaged reports whether err says that a file of any format is damaged.
func IsDamaged(err error) bool {
	return errors.Is(err, hdf.ErrDamaged) || errors.Is(err, bp.ErrDamaged)
}
