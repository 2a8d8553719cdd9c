// Package fault has the errors that the decoders share.
package fault

import "errors"

var (
	// ErrUnsupported marks what is valid but not read.
	ErrUnsupported = errors.New("not supported")
	// ErrTruncated marks data that is cut short.
	ErrTruncated = errors.New("the data ends early")
)
