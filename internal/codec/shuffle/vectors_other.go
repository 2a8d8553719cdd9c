//go:build !amd64 || purego

package shuffle

func interleaveVectors(_, _ []byte, _, _ int) int { return 0 }
func transposeVectors(_, _ []byte, _ int) int     { return 0 }

func transposeVectors2(_, _ []byte, _ int) bool { return false }
