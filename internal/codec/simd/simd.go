// Package simd says whether the filters' assembly may run.
package simd

import "golang.org/x/sys/cpu"

// Enabled is true on amd64 processors with AVX2 and BMI. Only tests change it.
var Enabled = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// BothWays calls f with the portable code, and again with the assembly if that
// can run. It is for tests that are not parallel.
func BothWays(f func(way string)) {
	available := Enabled
	defer func() { Enabled = available }()
	Enabled = false
	f("portable")
	Enabled = available
	if available {
		f("assembly")
	}
}
