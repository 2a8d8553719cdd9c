package exdf

import (
	"slices"
	"sort"
	"sync"

	"runfs/cache"
	"runfs/hdf"
	"runfs/internal/fault"
	"runfs/internal/h5"
	"runfs/internal/index"
	"runfs/internal/work"
)

// rows is one file's index for one group: train i has count[i] rows from first[i] on.
type rows struct {
	first, count []uint64
	failed       []int // the positions, ascending, of the trains that it has nothing usable for
	fault        error // why
}

// readRows reads the index for as many of the file's trains as it covers. In a file
// that is not being written, the others have failed.
func (f *File) readRows(indexPath string) (rows, error) {
	n := int64(f.trains.len())
	names := []string{"first", "count"}
	if isNew, err := f.Has(indexPath + "/count"); err != nil {
		return rows{}, err
	} else if isOld, _ := f.Has(indexPath + "/last"); isOld && !isNew {
		names = []string{"first", "last", "status"}
	}
	datasets := make([]*h5.Dataset, len(names))
	var r rows
	for i, name := range names {
		var err error
		if datasets[i], err = f.uncached(indexPath + "/" + name); err != nil {
			return rows{}, err
		}
		if f.Live() {
			datasets[i].Remember()
		} else if datasets[i].Rows() < n {
			r.fault = f.Damaged("%s has %d rows for %d trains, so those from %d on are lost",
				datasets[i].Path(), datasets[i].Rows(), f.trains.len(), f.trains.all()[datasets[i].Rows()])
		}
		n = min(n, datasets[i].Rows())
	}
	columns := make([][]uint64, len(names))
	for i, d := range datasets {
		var err error
		if columns[i], err = d.Integers(0, n); err != nil {
			return rows{}, err
		}
	}
	r.first, r.count = columns[0], columns[1]
	for i := range r.count {
		if len(columns) == 3 {
			r.count[i] = (r.count[i] - r.first[i] + 1) * columns[2][i]
		}
		if r.count[i] > index.MaxCount || r.count[i] > 0 && r.first[i] > 1<<60 {
			if len(r.failed) == 0 {
				r.fault = f.Damaged("%s gives train %d %d rows from row %d on", indexPath, f.trains.all()[i], r.count[i], r.first[i])
			}
			r.count[i], r.failed = 0, append(r.failed, i)
		}
	}
	for i := len(r.count); i < f.trains.len() && !f.Live(); i++ {
		r.failed = append(r.failed, i)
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
	file      work.ID
	indexPath string
}

// spanScratch spares the garbage of growing a list for each index of each file.
var spanScratch = sync.Pool{New: func() any { return new([]index.Span) }}

// fileIndex is rows as an index takes them.
type fileIndex struct {
	spans   []index.Span
	failure index.Failure
}

// spans outlive a snapshot of the run, so that a new file costs no other file's index.
func (f *File) spans(indexPath string) (fileIndex, error) {
	if f.trains.len() == 0 {
		return fileIndex{}, nil
	}
	return cache.Load(f.Cache(), cache.Metadata, spansKey{f.ID(), indexPath}, func() (fileIndex, int64, error) {
		r, err := f.readRows(indexPath)
		scratch := spanScratch.Get().(*[]index.Span)
		defer spanScratch.Put(scratch)
		spans, ids := (*scratch)[:0], f.trains.all()
		failure := index.Failure{Cause: r.fault}
		for _, i := range r.failed {
			failure.Trains = append(failure.Trains, ids[i])
		}
		for i, count := range r.count {
			if _, failed := slices.BinarySearch(r.failed, i); failed {
				continue
			}
			span := index.Span{Train: ids[i], Trains: 1, Count: int64(count), Suspect: f.isSuspect(i)}
			if count > 0 {
				span.Row = int64(r.first[i])
			}
			spans = index.AppendSpan(spans, span)
		}
		*scratch, spans = spans, append([]index.Span(nil), spans...)
		return fileIndex{spans, failure}, int64(40*cap(spans) + 8*cap(failure.Trains) + len(indexPath)), err
	})
}

// eachKey visits the datasets of one item of the source list. One that cannot be opened
// comes with the error.
func (f *File) eachKey(item listed, visit func(d *h5.Dataset, err error)) error {
	group, err := f.Object(item.dataPath())
	if fault.IsAbsent(err) && item.section == control {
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
