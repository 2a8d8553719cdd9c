package hdf

import (
	"runfs/hdf/internal/format"
	"runfs/hdf/internal/saturate"
)

const (
	maxVirtualDepth = 16

	// Work through virtual datasets is counted in steps, of about the time that moving one
	// element takes. Mappings that overlap and nest could otherwise multiply without bound.
	baseSteps       = 1 << 26
	stepsPerElement = 1024
	stepsToPlan     = 8   // one mapping
	stepsToRead     = 256 // from a source, besides the elements
	stepsToOpen     = 256 // a source
)

// nesting follows one call down through virtual datasets. Its zero value is outside any.
type nesting struct {
	depth int
	steps *int64 // left to the whole call
}

func newNesting(elements int64) nesting {
	steps := saturate.Add(baseSteps, saturate.Mul(elements, stepsPerElement))
	return nesting{steps: &steps}
}

func (n nesting) deeper() (nesting, error) {
	if n.depth++; n.depth > maxVirtualDepth {
		return n, format.Unsupported("virtual datasets that form a cycle, or nest over %d deep", maxVirtualDepth)
	}
	return n, nil
}

func (n nesting) spend(steps int64) error {
	if steps > *n.steps {
		return format.Unsupported("virtual mappings that are too many, or overlap too often")
	}
	*n.steps -= steps
	return nil
}
