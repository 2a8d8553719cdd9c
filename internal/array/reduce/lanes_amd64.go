//go:build !purego

package reduce

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// sumInVectors is sumInLanes for lanes that are zero, if the processor has the instructions.
func sumInVectors[T float](l *lanes, row []T) bool {
	if cpu.X86.HasAVX2 {
		sumAVX2(l, unsafe.Pointer(&row[0]), len(row), int(unsafe.Sizeof(row[0])))
	}
	return cpu.X86.HasAVX2
}

// sumAVX2 takes n floats of that size. n is a positive multiple of 4.
//
//go:noescape
func sumAVX2(l *lanes, row unsafe.Pointer, n, size int)
