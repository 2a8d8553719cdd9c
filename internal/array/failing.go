package array

import "context"

type failing struct {
	header
	cause error
}

// Failing is an array of which every read fails.
func Failing(dtype DType, shape []int64, cause error) Array {
	return &failing{header{dtype, shape}, cause}
}

func (f *failing) Read(context.Context, int64, []byte) error { return f.cause }
