package h5

import (
	"io"
	"sync"
	"sync/atomic"
	"time"

	"runfs/hdf"
	"runfs/internal/fault"
)

// A file that a SWMR writer holds changes all the time, and its readers must keep their
// bytes. But a writer that starts again changes it too, under the same inode. To tell the
// two apart, each dataset has a fingerprint, which is compared after every read that saw a change.
type growth struct {
	forbidden atomic.Bool
	settled   atomic.Bool
	anchor    atomic.Pointer[fingerprint]
	latest    atomic.Pointer[grownState]

	remembered sync.Map // a dataset's address to its *fingerprint
	weight     atomic.Int64
}

type grownState struct{ size int64 }

// recheckPauses come before each further look at a file that may have been caught in mid-write.
var recheckPauses = []time.Duration{time.Millisecond, 30 * time.Millisecond}

// Live reports whether a SWMR writer held the file when it was opened.
func (f *File) Live() bool { return f.superblock.writer == hdf.SWMRWriter }

// Weight estimates the memory that Remember has made the file hold.
func (f *File) Weight() int64 { return f.growth.weight.Load() }

func (f *File) changed(how string) error {
	return fault.New(fault.ErrChanged, "%s was %s while it was being read", f.Location, how)
}

func (f *File) settleGrowth() error {
	f.growth.forbidden.Store(!f.Live())
	f.growth.settled.Store(true)
	if f.Live() {
		f.linked.hasLive.Store(true)
	} else if f.growth.latest.Load() != nil {
		return f.changed("modified")
	}
	return nil
}

// stillHolds reads the file anew, and reports whether its fingerprints, which may be nil, agree.
// The file had at least size bytes a moment ago.
func (f *File) stillHolds(r io.ReaderAt, size int64, fingerprints ...*fingerprint) bool {
	for attempt := 0; ; attempt++ {
		fresh, err := hdf.Open(r, size, hdf.Options{Name: f.Location.String()})
		if err == nil && (fresh.Writer() == hdf.PlainWriter || fresh.Writer() == hdf.NoWriter && !f.growth.settled.Load()) {
			return false
		}
		holds := true
		for _, w := range fingerprints {
			if w != nil && err == nil && holds {
				holds, err = w.holdsIn(fresh)
			}
		}
		if err == nil || attempt == len(recheckPauses) {
			return err == nil && holds
		}
		// A writer that has closed the file since makes the earlier size look like truncation.
		time.Sleep(recheckPauses[attempt])
		size = endOf(r, size)
	}
}

// endOf finds the length of a file that has at least that many bytes.
func endOf(r io.ReaderAt, atLeast int64) int64 {
	reaches := func(length int64) bool {
		n, _ := r.ReadAt(make([]byte, 1), length-1)
		return n == 1
	}
	step := int64(1)
	for ; reaches(atLeast + step); step *= 2 {
		atLeast += step
	}
	for ; step > 0; step /= 2 {
		if reaches(atLeast + step) {
			atLeast += step
		}
	}
	return atLeast
}

func (f *File) verifyGrowth(now io.ReaderAt, size int64) error {
	if f.growth.forbidden.Load() || !f.stillHolds(now, size, f.growth.anchor.Load()) {
		return f.changed("modified")
	}
	f.growth.latest.Store(&grownState{size})
	return nil
}

// Anchor makes every read of a growing file depend on d's still being what it was.
func (d *Dataset) Anchor() { d.File.growth.anchor.Store(d.fingerprint) }

// Remember holds later openings of the dataset to what it is now. Without that, one that
// left the cache and came back would accept whatever had been written in between.
func (d *Dataset) Remember() {
	if d.fingerprint == nil {
		return
	}
	if _, known := d.File.growth.remembered.LoadOrStore(d.fingerprint.address, d.fingerprint); !known {
		d.File.growth.weight.Add(d.fingerprint.weight())
	}
}

// confirm is called after a read, and fails if the dataset has been written anew.
func (d *Dataset) confirm() error {
	if !d.File.linked.hasLive.Load() {
		return nil
	}
	if d.HDF.Storage().Layout == hdf.Virtual {
		if err := d.confirmSources(); err != nil {
			return err
		}
	}
	return d.confirmOwn()
}

func (d *Dataset) confirmOwn() error {
	w := d.fingerprint
	if w == nil {
		return nil
	}
	state := d.File.growth.latest.Load()
	if !w.failed.Load() && state != w.checked.Load() {
		kept, _ := d.File.growth.remembered.Load(w.address)
		earlier, _ := kept.(*fingerprint)
		if d.File.stillHolds(d.File.reader, state.size, earlier, w) {
			w.checked.Store(state)
		} else {
			w.failed.Store(true)
		}
	}
	if w.failed.Load() {
		return d.File.changed("written anew")
	}
	return nil
}

// confirmSources looks at the datasets behind a virtual one, in the files that reads have opened.
func (d *Dataset) confirmSources() error {
	sources, _ := d.HDF.Sources(0, d.Rows()) // what is wrong with any of them is reported by reads
	for _, source := range sources {
		file := d.File.alreadyLinked(source.File)
		if file == nil || !file.Live() {
			continue
		}
		if behind, err := file.Dataset(source.Path); err == nil {
			behind.Remember()
			if err := behind.confirmOwn(); err != nil {
				return err
			}
		}
	}
	return nil
}
