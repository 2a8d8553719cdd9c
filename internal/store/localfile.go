package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"runfs/internal/fault"
	"runfs/internal/parallel"
)

const (
	openAttempts = 3
	// Before Linux 6.13, file times move in steps of up to this long.
	clockTick = 10 * time.Millisecond
)

// localFile compares the file's state after each read with the one that was opened.
type localFile struct {
	key    descriptorKey
	info   Info
	opened state
	born   int64 // tells a new file from an old one whose inode number it reuses

	samples    samples
	rechecking sync.Mutex
	checkedAt  atomic.Int64 // the latest ctime at which the samples held
	written    atomic.Bool  // once set, putting the mtime back hides nothing
	growth     atomic.Pointer[growth]
	disk       atomic.Pointer[bool]
}

func (l local) Open() (File, error) {
	for attempt := 1; ; attempt++ {
		file, err := l.pin()
		if err == nil {
			l.store.filesOpened.Add(1)
			l.store.noteOpened(l)
			return file, nil
		}
		if attempt == openAttempts || !errors.Is(err, fault.ErrChanged) {
			return nil, err
		}
	}
}

func (l local) pin() (*localFile, error) {
	var st unix.Stat_t
	if err := l.statUsable(&st); err != nil {
		return nil, err
	}
	if isDir(&st) {
		return nil, isFolder(l)
	}
	// A second write within the tick of the last one would leave no trace.
	if age := time.Since(time.Unix(st.Ctim.Unix())); age > -clockTick && age < clockTick {
		time.Sleep(clockTick - age)
	}
	key := descriptorKey{l, inodeOf(&st)}
	d, err := l.store.pool.acquire(key)
	if err != nil {
		return nil, err
	}
	defer l.store.pool.release(d)
	if err := fstat(d.fd, &st); err != nil {
		return nil, l.explain(err)
	}
	f := &localFile{key: key, info: infoOf(&st), opened: stateOf(&st), born: d.born}
	f.checkedAt.Store(f.opened.ctime)
	return f, nil
}

// Inode says which local file was opened. It is false for any other kind, and for nil.
func Inode(file File) (device, number uint64, ok bool) {
	f, ok := file.(*localFile)
	if !ok {
		return 0, 0, false
	}
	return f.key.inode.device, f.key.inode.number, true
}

func (f *localFile) Info() Info        { return f.info }
func (f *localFile) SetPageSize(int64) {}

func (f *localFile) ReadAt(p []byte, offset int64) (int, error) {
	return f.ReadAtContext(context.Background(), p, offset)
}

func (f *localFile) ReadAtContext(ctx context.Context, p []byte, offset int64) (int, error) {
	defer parallel.CallStorage(ctx).Return()
	l := f.key.location
	if offset < 0 {
		return 0, negativeOffset(l, offset)
	}
	d, err := l.store.pool.acquire(f.key)
	if err != nil {
		return 0, err
	}
	defer l.store.pool.release(d)
	if !f.wasBorn(d.born) {
		return 0, changed(l, "was replaced")
	}
	ctime := f.checkedAt.Load()
	n, readErr := descriptorReader(d.fd).ReadAt(p, offset)
	f.samples.offer(p[:n], offset)
	stateNow := func() (state, error) { return f.stateAfterRead(d.fd, ctime, p[:n], offset) }
	if g := f.growth.Load(); g != nil {
		err = g.check(l, d.fd, stateNow)
	} else {
		err = f.checkUnchanged(stateNow())
	}
	switch {
	case err != nil:
		return 0, err
	case readErr == nil:
		return n, nil
	case !errors.Is(readErr, io.EOF):
		return 0, fmt.Errorf("at byte %d of %w", offset+int64(n), l.explain(readErr))
	case offset < f.opened.size && offset+int64(n) < f.opened.size:
		return 0, changed(l, "was truncated")
	}
	return n, io.EOF
}

// stateAfterRead overlooks a new ctime, as after chmod, ln, mv or rm, if the size, the mtime and
// the samples are as they were. ctime is the one that had been checked when data was read.
func (f *localFile) stateAfterRead(fd int, ctime int64, data []byte, offset int64) (state, error) {
	var st unix.Stat_t
	if err := fstat(fd, &st); err != nil {
		return state{}, f.key.location.explain(err)
	}
	now := stateOf(&st)
	same := now.size == f.opened.size && now.mtime == f.opened.mtime && !f.written.Load()
	if same && now.ctime != ctime {
		var err error
		if same, err = f.recheck(descriptorReader(fd), now.ctime, sampleOf(data, offset)); err != nil {
			return state{}, f.key.location.explain(err)
		}
	}
	if !same {
		f.written.Store(true)
		return now, nil
	}
	return f.opened, nil
}

// recheck repeats the last read, which may have overlapped a write, and the samples once for each ctime.
func (f *localFile) recheck(file io.ReaderAt, ctime int64, last sample) (same bool, err error) {
	if same, err = last.holdsIn(file); !same || err != nil {
		return false, err
	}
	f.rechecking.Lock()
	defer f.rechecking.Unlock()
	if f.checkedAt.Load() != ctime {
		if same, err = f.samples.holdIn(file); same {
			f.checkedAt.Store(ctime)
		}
	}
	return same, err
}

func (f *localFile) checkUnchanged(now state, err error) error {
	switch {
	case err != nil, now == f.opened:
		return err
	case now.size < f.opened.size:
		return changed(f.key.location, "was truncated")
	}
	return changed(f.key.location, "was modified")
}

func (f *localFile) AllowGrowth(verify func(now io.ReaderAt, size int64) error) {
	first := &verdict{state: f.opened, done: make(chan struct{})}
	close(first.done)
	f.growth.CompareAndSwap(nil, &growth{verify: verify, longest: f.opened.size, latest: first})
}

// descriptorReader reads without any check.
type descriptorReader int

func (fd descriptorReader) ReadAt(p []byte, offset int64) (int, error) {
	if offset > math.MaxInt64-int64(len(p)) {
		return 0, io.EOF
	}
	done := 0
	for done < len(p) {
		n, err := unix.Pread(int(fd), p[done:], offset+int64(done))
		switch {
		case err == nil && n == 0:
			return done, io.EOF
		case err == nil:
			done += n
		case !errors.Is(err, unix.EINTR):
			return done, err
		}
	}
	return done, nil
}
