//go:build !amd64 || purego

package checksum

func adlerVectors([]byte) (sum, weighted uint64, n int)    { return 0, 0, 0 }
func fletcherVectors([]byte) (sum, weighted uint64, n int) { return 0, 0, 0 }
