//go:build !amd64 || purego

package array

func (Operator) inVectors([]float64, DType, []byte, []float64) int { return 0 }
