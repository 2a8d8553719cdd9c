package fs

import (
	"context"
	"strings"

	"github.com/hanwen/go-fuse/v2/fuse"

	"runfs/fs/internal/caller"
)

// What is stored as it is already lies in the source's page cache. What was decoded is worth keeping, up to a point.
const (
	directVerbatimBytes = 8 << 20
	directDecodedBytes  = 64 << 20
)

// Init comes before any request.
func (f *fileSystem) Init(server *fuse.Server) {
	f.server = server
	f.mapsDirect = server.KernelSettings().Flags64()&fuse.CAP_DIRECT_IO_ALLOW_MMAP != 0 && !f.opts.oldKernel
}

func (f *fileSystem) hasDirectIO() bool {
	return !f.opts.PageCache && (f.mapsDirect || f.opts.DirectIO)
}

// mayBypassCache needs no look at the file's storage.
func (f *fileSystem) mayBypassCache(it item) bool {
	return f.hasDirectIO() && it.Size() >= directVerbatimBytes
}

// ioChoice is how one open of a file is served.
type ioChoice struct {
	direct   bool    // past the page cache
	verbatim bool    // the file is large, and stored as it is
	opener   *opener // nil unless there is something to learn
}

// splices is false for the page cache, which would keep bytes that changed under the kernel's copy.
func (c ioChoice) splices() bool { return c.direct && c.verbatim }

// chooseIO cannot see the calls to come, and the kernel allows no second choice. Past the page cache,
// large calls gain by half and small ones lose tenfold, so that is for programs known to make large ones.
func (f *fileSystem) chooseIO(req request, file *openFile) (ioChoice, error) {
	choice, size := ioChoice{direct: f.opts.DirectIO}, file.item.Size()
	if size < directVerbatimBytes {
		return choice, nil
	}
	return await(f, req, func(ctx context.Context) (ioChoice, error) {
		var isArray bool
		_, choice.verbatim, isArray = file.item.Extents(ctx, size/2, 0)
		if choice.direct || !f.hasDirectIO() || !choice.verbatim && (!isArray || size < directDecodedBytes) {
			return choice, nil
		}
		if choice.opener = newOpener(req); choice.opener == nil || file.node.cached.Load() {
			return choice, nil
		}
		var known bool
		if choice.direct, known = f.habits.readsLarge(choice.opener.program); !known {
			// np.load makes one call. The guess is only for decoded arrays: the page cache takes cores from their
			// decoding, and a wrong guess adds less to their time.
			choice.direct = !choice.verbatim && strings.HasSuffix(file.node.path, ".npy") && caller.Thread(req.Pid).HasNumPy()
		}
		return choice, nil
	})
}
