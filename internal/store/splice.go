package store

import (
	"errors"
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// prefetchSampleBytes of each range are also read, since the samples would otherwise hold none of its data.
const prefetchSampleBytes = 4 << 10

var devNull = sync.OnceValues(func() (int, error) { return unix.Open(os.DevNull, unix.O_WRONLY|unix.O_CLOEXEC, 0) })

// IsOnLocalDisk reports whether a file is one that Prefetch and Splice are for.
func IsOnLocalDisk(file io.ReaderAt) bool {
	return onLocalDisk(file, 0, func(*localFile, int) bool { return true })
}

// Prefetch brings a range into the page cache, for Splice. It is false for a file that is not on a local disk, or if it fails.
func Prefetch(file io.ReaderAt, offset, length int64) bool {
	return onLocalDisk(file, offset+length, func(f *localFile, fd int) bool {
		var start [prefetchSampleBytes]byte
		n, err := descriptorReader(fd).ReadAt(start[:min(length, prefetchSampleBytes)], offset)
		if err != nil {
			return false
		}
		f.samples.offer(start[:n], offset)
		null, err := devNull()
		// A signal, such as the one with which Go preempts, cuts the call short.
		for end := offset + length; err == nil && offset < end; {
			if n, err = unix.Sendfile(null, fd, &offset, int(end-offset)); errors.Is(err, unix.EINTR) {
				err = nil
			} else if n == 0 {
				return false
			}
		}
		return err == nil
	})
}

// Splice puts the pages of a range in a pipe, and reports whether all went in. They are not
// copies, so they count only if Unchanged succeeds after the pipe has been read.
func Splice(file io.ReaderAt, offset, length int64, pipe int) bool {
	return onLocalDisk(file, offset+length, func(_ *localFile, fd int) bool {
		n, err := unix.Splice(fd, &offset, pipe, nil, int(length), unix.SPLICE_F_NONBLOCK)
		return err == nil && n == length
	})
}

// Unchanged fails as a read would, if the file is no longer the one that was opened.
func Unchanged(file io.ReaderAt) error {
	_, err := file.ReadAt(nil, 0)
	return err
}

// onLocalDisk is the result of use, or false unless the file is on such a disk and reaches to end.
func onLocalDisk(file io.ReaderAt, end int64, use func(f *localFile, fd int) bool) bool {
	f, ok := file.(*localFile)
	if !ok || end > f.opened.size {
		return false
	}
	pool := f.key.location.store.pool
	d, err := pool.acquire(f.key)
	if err != nil {
		return false
	}
	defer pool.release(d)
	return f.wasBorn(d.born) && f.onDisk(d.fd) && use(f, d.fd)
}

// onDisk leaves out networked file systems. Some have no page cache, and would fetch each range twice.
func (f *localFile) onDisk(fd int) bool {
	if known := f.disk.Load(); known != nil {
		return *known
	}
	var st unix.Statfs_t
	disk := false
	if unix.Fstatfs(fd, &st) == nil {
		switch uint32(st.Type) {
		case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
			unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
			disk = true
		}
	}
	f.disk.Store(&disk)
	return disk
}
