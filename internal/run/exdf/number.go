package exdf

import (
	"strconv"
	"strings"

	"runfs/internal/fault"
)

// number is that of the run, or 0.
func (n Name) number() uint64 {
	_, digits, _ := strings.Cut(n.Run, "-R")
	number, _ := strconv.ParseUint(digits, 10, 32)
	return number
}

// RunNumbers is run.Numbering's. It opens one file of those whose names have the same number.
func (d *details) RunNumbers(trains, numbers []uint64) (err error) {
	stated := map[uint64]uint64{} // by the number in the name
	for _, f := range d.files {
		if !f.trains.meets(trains, func(at int) bool { return numbers[at] == 0 }) {
			continue
		}
		name, named := ParseName(f.Name())
		number, known := stated[name.number()]
		if !known || !named {
			if number, err = f.runNumber(name); err != nil {
				return err
			}
			stated[name.number()] = number
		}
		f.trains.meets(trains, func(at int) bool {
			if numbers[at] == 0 {
				numbers[at] = number
			}
			return false
		})
	}
	return nil
}

// runNumber is that in the file's METADATA. Old files have it only in their names.
func (f *File) runNumber(name Name) (uint64, error) {
	d, err := f.uncached("/METADATA/runNumber")
	var stated []uint64
	if err == nil {
		stated, err = d.Integers(0, 1)
	}
	if fault.IsMalformed(err) || err == nil && stated[0] == 0 {
		return name.number(), nil
	}
	if err != nil {
		return 0, err
	}
	return stated[0], nil
}
