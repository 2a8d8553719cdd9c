package exdf

import (
	"cmp"
	"slices"

	"runfs/internal/fault"
	"runfs/internal/h5"
)

// mostAwaited is how many trains wait for an index or a dataset that the writer has not
// begun. Beyond that it is taken for one that will stay empty.
const mostAwaited = 256

// progress is how many trains are complete, by the datasets that have been begun and by all.
type progress struct{ ofBegun, ofAll int }

func (p *progress) limit(trains int, begun bool) {
	p.ofAll = min(p.ofAll, trains)
	if begun {
		p.ofBegun = min(p.ofBegun, trains)
	}
}

// cutToWritten leaves out the last trains of a file that a SWMR writer holds, until their
// flags, indexes and data are all there. The writer may append those in any order.
func (f *File) cutToWritten() error {
	if !f.Live() {
		return nil
	}
	p := progress{f.trains.len(), f.trains.len()}
	for _, path := range []string{"/INDEX/flag", "/INDEX/timestamp"} {
		d, err := f.uncached(path)
		if err != nil && !fault.IsMalformed(err) {
			return err
		}
		if err == nil && f.version != "0.5" {
			d.Remember()
			// No train can be shown without its flag.
			p.limit(int(d.Rows()), d.Rows() > 0 || path == "/INDEX/flag")
		}
	}
	for _, item := range f.list {
		if err := f.limitByGroup(&p, item); err != nil && !fault.IsMalformed(err) {
			return err
		}
	}
	if p.ofBegun-p.ofAll > mostAwaited {
		p.ofAll = p.ofBegun
	}
	f.trains = listOf(f.trains.all()[:p.ofAll])
	return nil
}

func (f *File) limitByGroup(p *progress, item listed) error {
	r, err := f.readRows(item.indexPath())
	if err != nil {
		return err
	}
	p.limit(len(r.count), len(r.count) > 0)
	needed := r.end(len(r.count))
	var passing error
	err = f.eachKey(item, func(d *h5.Dataset, err error) {
		if err != nil {
			if !fault.IsMalformed(err) {
				passing = err
			}
			return
		}
		d.Remember()
		if d.Rows() < needed {
			p.limit(r.within(d.Rows()), d.Rows() > 0)
		}
	})
	return cmp.Or(passing, err)
}

// FirstWithheld is the first train that is left out because the writer has not completed it, or 0.
func (f *File) FirstWithheld() uint64 {
	d, err := f.uncached("/INDEX/trainId")
	if err != nil || !f.Live() {
		return 0
	}
	next, err := d.Integers(int64(f.trains.len()), 1)
	if err != nil || slices.Contains(f.trains.all(), next[0]) {
		return 0
	}
	return next[0]
}
