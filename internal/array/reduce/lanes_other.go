//go:build !amd64 || purego

package reduce

func sumInVectors[T float](*lanes, []T) bool { return false }
