package openpmd

import (
	"cmp"
	"math"
	"slices"

	"runfs/internal/fault"
)

// Seconds is run.Timing's. An iteration that cannot be read has no time.
func (d *details) Seconds(train uint64) (float64, error) {
	it := d.iteration(train)
	if it == nil {
		return math.NaN(), nil
	}
	attributes, err := it.file.Attributes(it.path)
	if err == nil {
		err = cmp.Or(attributes.Failure("time"), attributes.Failure("timeUnitSI"))
	}
	if fault.IsMalformed(err) {
		err = fault.Unreadable(err)
	}
	if err != nil {
		return 0, err
	}
	time, _ := attributes.Numbers("time")
	unit, _ := attributes.Numbers("timeUnitSI")
	if len(time) != 1 || len(unit) != 1 {
		return math.NaN(), nil
	}
	return time[0] * unit[0], nil
}

// iteration is nil unless the series has it, and it can be read.
func (d *details) iteration(number uint64) *iteration {
	at, found := slices.BinarySearchFunc(d.iterations, number, func(it *iteration, number uint64) int { return cmp.Compare(it.number, number) })
	if !found || d.iterations[at].err != nil {
		return nil
	}
	return d.iterations[at]
}
