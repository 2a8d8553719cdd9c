package fs

import (
	"errors"
	"fmt"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"runfs/layout"
)

var (
	// errOutdated makes the kernel look the path up again. The user sees no error.
	errOutdated    = errors.New("the node is outdated")
	errInterrupted = errors.New("interrupted")
	errOwnMount    = fmt.Errorf("a link in the source leads into this mount: %w", layout.ErrLoop)
)

var errnos = []struct {
	kind  error
	errno syscall.Errno
}{
	{layout.ErrDenied, syscall.EACCES},
	{layout.ErrChanged, syscall.ESTALE},
	{layout.ErrNotFound, syscall.ENOENT},
	{layout.ErrNotFolder, syscall.ENOTDIR},
	{layout.ErrLoop, syscall.ELOOP},
	{layout.ErrInvalid, syscall.EINVAL},
	{layout.ErrUnsupported, syscall.ENOTSUP},
	{layout.ErrRange, syscall.ERANGE},
	{layout.ErrNotConstant, syscall.EDOM},
	{layout.ErrNoData, syscall.ENODATA},
	{layout.ErrTooLarge, syscall.EFBIG},
}

// fail logs why a user's request for path failed, and picks its errno.
func (f *fileSystem) fail(uid uint32, path string, err error) fuse.Status {
	switch {
	case errors.Is(err, errOutdated):
		return fuse.Status(syscall.ESTALE)
	case errors.Is(err, errInterrupted):
		return fuse.EINTR // the kernel has had this answer, and drops the second
	}
	f.tree.ReportFor(uid, path, err)
	if !errors.Is(err, layout.ErrNotFound) {
		f.failures.Add(1)
	}
	for _, e := range errnos {
		if errors.Is(err, e.kind) {
			return fuse.Status(e.errno)
		}
	}
	return fuse.EIO
}
