package h5

import (
	"bytes"
	"io"
	"slices"
	"sync/atomic"

	"runfs/hdf"
	"runfs/layout/internal/array"
	"runfs/layout/internal/fault"
)

// A file that a SWMR writer holds changes all the time, and its readers must keep their
// bytes. But a writer that starts again changes it too, under the same inode. To tell the
// two apart, each dataset remembers where it was and how it began, and looks again.
type growth struct {
	forbidden atomic.Bool
	settled   atomic.Bool
	anchor    atomic.Pointer[witness]
	latest    atomic.Pointer[grownState]
}

type grownState struct{ size int64 }

type witness struct {
	path    string
	address int64
	shape   []int64
	start   []byte
	fill    []byte
	checked atomic.Pointer[grownState]
}

const witnessBytes = 256

// Live reports whether a SWMR writer held the file when it was opened.
func (f *File) Live() bool { return f.HDF.Writer() == hdf.SWMRWriter }

func (f *File) changed(how string) error {
	return fault.New(fault.ErrChanged, "%s was %s while it was being read", f.Location, how)
}

func (f *File) settleGrowth() error {
	f.growth.forbidden.Store(!f.Live())
	f.growth.settled.Store(true)
	if !f.Live() && f.growth.latest.Load() != nil {
		return f.changed("modified")
	}
	return nil
}

func (f *File) reopen(r io.ReaderAt, size int64) (*hdf.File, error) {
	return hdf.Open(r, size, hdf.Options{Name: f.Location.String()})
}

func (f *File) verifyGrowth(now io.ReaderAt, size int64) error {
	if f.growth.forbidden.Load() {
		return f.changed("modified")
	}
	fresh, err := f.reopen(now, size)
	if err != nil || fresh.Writer() == hdf.PlainWriter || fresh.Writer() == hdf.NoWriter && !f.growth.settled.Load() {
		return f.changed("modified")
	}
	if anchor := f.growth.anchor.Load(); anchor != nil && !anchor.holdsIn(fresh) {
		return f.changed("written anew")
	}
	f.growth.latest.Store(&grownState{size})
	return nil
}

// Anchor makes every read of a growing file depend on d's still being what it was.
func (d *Dataset) Anchor() { d.File.growth.anchor.Store(d.witness) }

func newWitness(d *hdf.Dataset) *witness {
	w := &witness{path: d.Object().Path(), address: d.Object().Address(), shape: d.Shape(), fill: d.Fill()}
	if size := int64(d.Type().Size); !d.Null() && !d.Type().Variable() && size <= 1<<20 && d.Storage().Layout != hdf.Virtual {
		start := make([]byte, min(array.Count(w.shape), max(1, witnessBytes/size))*size)
		if d.Read(nil, 0, start) == nil {
			w.start = start
		}
	}
	return w
}

func (w *witness) holdsIn(fresh *hdf.File) bool {
	object, err := fresh.Root()
	if err == nil {
		object, err = object.Open(w.path)
	}
	if err != nil || object.Address() != w.address {
		return false
	}
	d, err := object.Dataset()
	if err != nil || !slices.EqualFunc(d.Shape(), w.shape, func(now, then int64) bool { return now >= then }) {
		return false
	}
	if len(w.start) == 0 {
		return true
	}
	now, size := make([]byte, len(w.start)), len(w.fill)
	if d.Type().Size != size || d.Read(slabs(array.Whole(w.shape)), 0, now) != nil {
		return false
	}
	for i := 0; i < len(now); i += size {
		// An element that held the fill value may have been written since.
		if then := w.start[i : i+size]; !bytes.Equal(then, now[i:i+size]) && !bytes.Equal(then, w.fill) {
			return false
		}
	}
	return true
}

// confirm is called after a read, and fails if the dataset has been written anew.
func (d *Dataset) confirm() error {
	if d.witness == nil {
		return nil
	}
	state := d.File.growth.latest.Load()
	if state == d.witness.checked.Load() {
		return nil
	}
	if fresh, err := d.File.reopen(d.File.reader, state.size); err != nil || !d.witness.holdsIn(fresh) {
		return d.File.changed("written anew")
	}
	d.witness.checked.Store(state)
	return nil
}
