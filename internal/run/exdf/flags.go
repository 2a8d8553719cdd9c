package exdf

import (
	"runfs/internal/array"
	"runfs/internal/fault"
)

// readFlags finds the suspect trains. Those that have no flag are judged by the order of their IDs.
func (f *File) readFlags() error {
	if f.trains.len() == 0 {
		return nil
	}
	flags, err := f.storedFlags()
	suspect := make([]bool, f.trains.len())
	if err == nil && len(flags) < len(suspect) {
		err = f.guessSuspect(suspect)
	}
	for i, flag := range flags {
		zeroIsValid := f.version == "1.1"
		suspect[i] = (flag == 0) != zeroIsValid
	}
	for i := range suspect {
		if suspect[i] {
			f.suspect = f.suspect.with(uint64(i), 1)
		}
	}
	return err
}

// storedFlags has 0 or 1 for each train that has a flag, of whatever type.
func (f *File) storedFlags() ([]byte, error) {
	d, err := f.uncached("/INDEX/flag")
	if f.version == "0.5" || fault.IsAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if !d.Element.DType.IsReal() {
		return nil, f.Damaged("%s is not a vector of numbers", d.Path())
	}
	if d.Rows() < int64(f.trains.len()) {
		f.note("INDEX/flag has %d rows for %d trains; the others are suspect if their IDs are out of order", d.Rows(), f.trains.len())
	}
	return f.perTrain(d, array.Boolean)
}

func (f *File) isSuspect(i int) bool { return f.suspect != nil && f.suspect.has(uint64(i)) }

// guessSuspect blames, for each step back in the IDs, the side with fewer trains out of place.
func (f *File) guessSuspect(blamed []bool) error {
	ids := f.trains.all()
	work := 0
	for i := 0; i+1 < len(ids); i++ {
		if ids[i] < ids[i+1] {
			continue
		}
		if work += len(ids); work > 1<<28 {
			return f.Damaged("the train IDs are in no order at all")
		}
		var before, after []int
		for k, id := range ids {
			if k <= i && id >= ids[i+1] {
				before = append(before, k)
			} else if k > i && id <= ids[i] {
				after = append(after, k)
			}
		}
		if len(before) < len(after) {
			after = before
		}
		for _, k := range after {
			blamed[k] = true
		}
	}
	return nil
}

func (f *File) validTrains() numberList {
	if f.suspect == nil {
		return f.trains
	}
	var valid numberList
	for i, train := range f.trains.all() {
		if !f.isSuspect(i) {
			valid = valid.with(train, 1)
		}
	}
	return valid
}
