//go:build !amd64 || purego

package detector

func flagInVectors(_, _ []byte, _ uint32) int { return 0 }
