//go:build !amd64 || purego

package geometry

func turnInVectors(_, _ []byte, _ turned) bool { return false }
