package h5

import "runfs/internal/fault"

// IsAbsent is fault.IsAbsent.
func IsAbsent(err error) bool { return fault.IsAbsent(err) }

// IsMalformed is fault.IsMalformed.
func IsMalformed(err error) bool { return fault.IsMalformed(err) }
