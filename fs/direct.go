package fs

import (
	"context"

	"github.com/hanwen/go-fuse/v2/fuse"
)

// An open cannot tell one pass from small or repeated reads, so the file decides. What is stored as
// it is already lies in the source's page cache. What was decoded is worth keeping, up to a point.
const (
	directVerbatimBytes = 8 << 20
	directDecodedBytes  = 64 << 20
)

// Init comes before any request.
func (f *fileSystem) Init(server *fuse.Server) {
	f.mapsDirect = server.KernelSettings().Flags64()&fuse.CAP_DIRECT_IO_ALLOW_MMAP != 0 && !f.opts.oldKernel
}

func (f *fileSystem) hasDirectIO() bool {
	return !f.opts.PageCache && (f.mapsDirect || f.opts.DirectIO)
}

// mayBypassCache needs no look at the file's storage.
func (f *fileSystem) mayBypassCache(it item) bool {
	return f.hasDirectIO() && it.Size() >= directVerbatimBytes
}

// chooseIO says whether an open bypasses the page cache and, of a large file, whether it is stored as it is.
func (f *fileSystem) chooseIO(req request, it item) (direct, verbatim bool, err error) {
	if !f.mayBypassCache(it) {
		return f.opts.DirectIO, false, nil
	}
	isArray, err := await(f, req, func(ctx context.Context) (isArray bool, _ error) {
		_, verbatim, isArray = it.Extents(ctx, it.Size()/2, 0)
		return isArray, nil
	})
	return f.opts.DirectIO || verbatim || isArray && it.Size() >= directDecodedBytes, verbatim, err
}
