//go:build !purego

package array

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// inVectors does the first results for the types that detectors record, and returns how many that was.
func (o Operator) inVectors(results []float64, t DType, left []byte, right []float64) int {
	n := len(results) &^ 7
	if n == 0 || !cpu.X86.HasAVX2 || t.Kind != Float && (t.Kind != Uint || t.Size != 2) {
		return 0
	}
	operateAVX2(&results[0], unsafe.Pointer(&left[:n*t.Size][0]), &right[:n][0], n, t.Size, int(o))
	return n
}

// operateAVX2 takes 8 elements a step. By their size, those on the left are uint16, float32 or float64.
//
//go:noescape
func operateAVX2(results *float64, left unsafe.Pointer, right *float64, n, size, operator int)
