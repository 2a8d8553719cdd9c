package exdf

import (
	"sort"

	"runfs/cache"
	"runfs/hdf"
	"runfs/layout/internal/h5"
	"runfs/layout/internal/run"
)

// rows is one file's index for one group: train i has count[i] rows from first[i] on.
type rows struct{ first, count []uint64 }

// readRows reads the index for as many of the file's trains as it covers. In a file
// that is not being written, it must cover all.
func (f *File) readRows(indexPath string) (rows, error) {
	n := int64(len(f.trains))
	names := []string{"first", "count"}
	if isNew, err := f.Has(indexPath + "/count"); err != nil {
		return rows{}, err
	} else if isOld, _ := f.Has(indexPath + "/last"); isOld && !isNew {
		names = []string{"first", "last", "status"}
	}
	datasets := make([]*h5.Dataset, len(names))
	for i, name := range names {
		var err error
		if datasets[i], err = f.uncached(indexPath + "/" + name); err != nil {
			return rows{}, err
		}
		if f.Live() {
			n = min(n, datasets[i].Rows())
		}
	}
	columns := make([][]uint64, len(names))
	for i, d := range datasets {
		var err error
		if columns[i], err = d.Integers(0, n); err != nil {
			return rows{}, err
		}
	}
	r := rows{columns[0], columns[1]}
	for i := range r.count {
		if len(columns) == 3 {
			r.count[i] = (r.count[i] - r.first[i] + 1) * columns[2][i]
		}
		if r.count[i] > run.MaxCount || r.count[i] > 0 && r.first[i] > 1<<60 {
			return rows{}, f.Damaged("%s gives train %d %d rows from row %d on", indexPath, f.trains[i], r.count[i], r.first[i])
		}
	}
	return r, nil
}

// end is the row after the last that the first n trains use.
func (r rows) end(n int) int64 {
	var end uint64
	for i, count := range r.count[:n] {
		if count > 0 {
			end = max(end, r.first[i]+count)
		}
	}
	return int64(end)
}

// within is how many trains, from the first on, lie inside a dataset of that length.
func (r rows) within(length int64) int {
	return sort.Search(len(r.count), func(i int) bool { return r.end(i+1) > length })
}

type spansKey struct {
	file      uint64
	indexPath string
}

// spans outlive a snapshot of the run, so that a new file costs no other file's index.
func (f *File) spans(indexPath string) ([]run.Span, error) {
	if len(f.trains) == 0 {
		return nil, nil
	}
	return cache.Load(f.Cache(), cache.Metadata, spansKey{f.ID, indexPath}, func() ([]run.Span, int64, error) {
		r, err := f.readRows(indexPath)
		var spans []run.Span
		for i, count := range r.count {
			span := run.Span{Train: f.trains[i], Trains: 1, Count: int64(count), Suspect: f.isSuspect(i)}
			if count > 0 {
				span.Row = int64(r.first[i])
			}
			spans = run.AppendSpan(spans, span)
		}
		return spans, int64(40*cap(spans) + len(indexPath)), err
	})
}

// eachKey visits the datasets of one item of the source list. One that cannot be opened
// comes with the error.
func (f *File) eachKey(item listed, visit func(d *h5.Dataset, err error)) error {
	group, err := f.Object(item.dataPath())
	if h5.IsAbsent(err) && item.section == control {
		return nil
	}
	if err != nil {
		return err
	}
	return h5.Walk(group, func(_ string, object *hdf.Object, err error) error {
		if err != nil {
			visit(nil, err)
		} else if object.Kind() == hdf.KindDataset {
			visit(f.DatasetOf(object))
		}
		return nil
	})
}

// cutToWritten leaves out the last trains of a file that a SWMR writer holds, until their
// flags, indexes and data are all there. The writer may append those in any order. An
// index or a dataset that it has not begun holds nothing up, as it may never begin it.
func (f *File) cutToWritten() error {
	if !f.Live() {
		return nil
	}
	n := len(f.trains)
	if flags, err := f.uncached("/INDEX/flag"); err == nil && f.version != "0.5" {
		n = min(n, int(flags.Rows()))
	}
	if times, err := f.uncached("/INDEX/timestamp"); err == nil && times.Rows() > 0 {
		n = min(n, int(times.Rows()))
	}
	begun := false
	for _, item := range f.list {
		r, err := f.readRows(item.indexPath())
		if err != nil && !h5.IsMalformed(err) {
			return err
		}
		if len(r.count) == 0 {
			continue
		}
		begun = true
		n = min(n, len(r.count))
		needed, longest := r.end(n), int64(-1)
		err = f.eachKey(item, func(d *h5.Dataset, err error) {
			if err != nil {
				return
			}
			if longest = max(longest, d.Rows()); d.Rows() > 0 && d.Rows() < needed {
				n = min(n, r.within(d.Rows()))
			}
		})
		if err != nil && !h5.IsMalformed(err) {
			return err
		}
		if longest == 0 {
			n = min(n, r.within(0))
		}
	}
	if !begun && len(f.list) > 0 {
		n = 0
	}
	f.trains = f.trains[:n]
	return nil
}
