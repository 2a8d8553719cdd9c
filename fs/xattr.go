package fs

import (
	"context"
	"strings"

	"github.com/hanwen/go-fuse/v2/fuse"

	"runfs/layout"
)

// The kernel's limits. One name or list beyond them would fail the whole listxattr.
const (
	maxXattrName  = 255
	maxXattrValue = 64 << 10
	maxXattrList  = 64 << 10
)

func fitsKernel(x layout.Xattr) bool {
	return len(x.Name) <= maxXattrName && len(x.Value) <= maxXattrValue && strings.IndexByte(x.Name, 0) < 0
}

func (f *fileSystem) xattrs(cancel <-chan struct{}, header *fuse.InHeader) ([]layout.Xattr, fuse.Status) {
	return inspect(f, newRequest(cancel, header).showing(layout.ShownXattrs), header.NodeId, func(ctx context.Context, _ *node, it item) ([]layout.Xattr, error) { return it.XattrsContext(ctx) })
}

func (f *fileSystem) GetXAttr(cancel <-chan struct{}, header *fuse.InHeader, name string, dest []byte) (uint32, fuse.Status) {
	// ls -l asks every file for its ACL and its security label.
	if !strings.HasPrefix(name, "user.") {
		return 0, fuse.ENODATA
	}
	all, status := f.xattrs(cancel, header)
	if !status.Ok() {
		return 0, xattrFailure(status)
	}
	for _, x := range all {
		if x.Name == name && fitsKernel(x) {
			return copyXattr(dest, x.Value)
		}
	}
	return 0, fuse.ENODATA
}

func (f *fileSystem) ListXAttr(cancel <-chan struct{}, header *fuse.InHeader, dest []byte) (uint32, fuse.Status) {
	all, status := f.xattrs(cancel, header)
	if !status.Ok() {
		return 0, xattrFailure(status)
	}
	var list strings.Builder
	for _, x := range all {
		if fitsKernel(x) && list.Len()+len(x.Name) < maxXattrList {
			list.WriteString(x.Name)
			list.WriteByte(0)
		}
	}
	return copyXattr(dest, list.String())
}

// xattrFailure keeps a failure from reading as "no such attribute" or "the buffer is too small".
func xattrFailure(status fuse.Status) fuse.Status {
	if status == fuse.ENODATA || status == fuse.ERANGE {
		return fuse.EIO
	}
	return status
}

func copyXattr(dest []byte, value string) (uint32, fuse.Status) {
	if len(value) > len(dest) {
		return uint32(len(value)), fuse.ERANGE
	}
	return uint32(copy(dest, value)), fuse.OK
}
