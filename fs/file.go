package fs

import (
	"cmp"
	"context"
	"os"
	"sync/atomic"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"runfs/fs/internal/caller"
	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/heap"
	"runfs/internal/readahead"
	"runfs/internal/store"
	"runfs/internal/usage"
	"runfs/layout"
)

// openFile keeps the version that was opened.
type openFile struct {
	ioChoice
	node    *node
	item    item
	inode   uint64
	guest   *layout.User
	account *usage.Account // of who opened it
	stream  *readahead.Stream
	close   func() // ends the work of its reads, and lets go of its sources
	// refused says that read-ahead has been given up, so that a read of one page may be the kernel asking again.
	refused atomic.Bool

	requests, servedBytes atomic.Int64
}

// isReadAhead tells it from direct reads, which name a lock owner, and from the kernel's second tries.
func (file *openFile) isReadAhead(in *fuse.ReadIn) bool {
	return in.ReadFlags&fuse.READ_LOCKOWNER == 0 && (int(in.Size) > os.Getpagesize() || !file.refused.Load())
}

// permit refuses a guest who could not read the sources of the version that was opened.
func (file *openFile) permit(ctx context.Context) error {
	if file.guest == nil {
		return nil
	}
	return file.item.Permit(ctx, *file.guest)
}

func (f *fileSystem) Open(cancel <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	if in.Flags&syscall.O_ACCMODE != syscall.O_RDONLY || in.Flags&syscall.O_TRUNC != 0 {
		return fuse.EROFS
	}
	n := f.nodes.get(in.NodeId)
	file := &openFile{node: n, item: f.fresh(n), inode: hashPath(n.path).inode()}
	if file.item == nil || f.opts.AllowOther {
		var err error
		file.item, file.guest, err = ask(f, newRequest(cancel, &in.InHeader), n.path, func(ctx context.Context) (item, error) { return f.current(ctx, n) })
		if err == nil && file.guest != nil {
			_, err = await(f, newRequest(cancel, &in.InHeader), func(ctx context.Context) (struct{}, error) { return struct{}{}, file.permit(ctx) })
		}
		if err != nil {
			return f.fail(in.Uid, n.path, err)
		}
	}
	var err error
	if file.ioChoice, err = f.chooseIO(newRequest(cancel, &in.InHeader), file); err != nil {
		return f.fail(in.Uid, n.path, err)
	}
	file.account = f.tree.Account(in.Uid)
	if err := f.sendAhead(newRequest(cancel, &in.InHeader), file); err != nil {
		return f.fail(in.Uid, n.path, err)
	}
	ctx, cancelReads := context.WithCancel(context.Background())
	release := store.Hold()
	file.stream, file.close = f.ahead.NewStream(readahead.Bind(ctx, file.item), n.size), func() { cancelReads(); release() }
	if !file.splices() && file.opener == nil {
		out.OpenFlags = fuse.FOPEN_NOFLUSH
	}
	if file.verbatim {
		file.stream.SetVerbatim(func(off, length int64) []array.Extent {
			extents, _, _ := file.item.Extents(ctx, off, length)
			return extents
		})
	} else {
		file.stream.SetSpans(file.item.Span)
	}
	if file.splices() {
		file.stream.AllowSplices()
	}
	f.nodes.opened(n, file.item)
	out.Fh = f.files.add(file)
	switch {
	case file.direct:
		// KEEP_CACHE still counts for the pages of an mmap.
		out.OpenFlags |= fuse.FOPEN_DIRECT_IO | fuse.FOPEN_KEEP_CACHE
	case !file.item.Volatile():
		out.OpenFlags |= fuse.FOPEN_KEEP_CACHE
	}
	return fuse.OK
}

// Flush fails the close of a reader that stopped right after a source changed under the kernel's copy.
// It is also when we learn how the program reads.
func (f *fileSystem) Flush(cancel <-chan struct{}, in *fuse.FlushIn) fuse.Status {
	if !f.hasDirectIO() {
		return fuse.ENOSYS // stops kernels that ignore FOPEN_NOFLUSH from asking again
	}
	file := f.files.get(in.Fh)
	f.habits.learn(file, caller.Thread(in.Pid))
	_, err := await(f, newRequest(cancel, &in.InHeader), func(context.Context) (struct{}, error) { return struct{}{}, file.stream.Settle() })
	if err != nil {
		return f.fail(in.Uid, file.node.path, fault.NeverAbsent(err))
	}
	return fuse.OK
}

func (f *fileSystem) Release(_ <-chan struct{}, in *fuse.ReleaseIn) {
	file := f.files.remove(in.Fh)
	file.close()
	file.stream.Release()
	f.nodes.closed(file.node)
}

// Read gives all that was asked for, or an error: the kernel takes a short read for the end of the file.
func (f *fileSystem) Read(cancel <-chan struct{}, in *fuse.ReadIn, buffer []byte) (fuse.ReadResult, fuse.Status) {
	file := f.files.get(in.Fh)
	read := file.stream.Start(int64(in.Offset), int64(in.Size))
	read.Use(buffer)
	result := fuse.ReadResult(reply{read})
	if file.guest != nil || !read.Ready() {
		req := newRequest(cancel, &in.InHeader)
		req.reading = file.inode
		if file.isReadAhead(in) {
			req.ahead = file
		}
		// go-fuse takes a buffer for each request, however many wait.
		heap.Pin(int64(len(buffer)))
		defer heap.Pin(-int64(len(buffer)))
		var err error
		if result, err = f.finish(req, file, read); err != nil {
			return nil, f.fail(in.Uid, file.node.path, fault.NeverAbsent(err))
		}
	}
	f.countRead(file, read.Len())
	if read.Len() == 0 {
		return fuse.ReadResultData(nil), fuse.OK
	}
	return result, fuse.OK
}

func (f *fileSystem) countRead(file *openFile, bytes int64) {
	f.reads.Add(1)
	file.requests.Add(1)
	f.bytesRead.Add(bytes)
	file.account.BytesRead.Add(bytes)
	if file.servedBytes.Add(bytes) > file.node.size/2 && !file.direct {
		file.node.cached.Store(true)
	}
}

// finish waits for a read, and releases it if it fails.
func (f *fileSystem) finish(req request, file *openFile, read *readahead.Read) (fuse.ReadResult, error) {
	result := fuse.ReadResult(reply{read})
	_, err := await(f, req, func(ctx context.Context) (struct{}, error) {
		if err := f.permit(ctx, file.node.path, file.guest, layout.ShownName); err != nil {
			return struct{}{}, err
		}
		var err error
		if piped := f.splice(read); piped != nil {
			result = piped
		} else {
			err = read.Wait()
		}
		// The read may have followed a link that led nowhere before.
		return struct{}{}, cmp.Or(file.permit(ctx), err)
	})
	if err != nil {
		result.Done()
	}
	return result, err
}

// reply hands a read's buffers to the kernel without a copy. It must have Slices:
// for any other result, go-fuse calls Done before it has written the bytes.
type reply struct{ read *readahead.Read }

func (r reply) Slices() ([][]byte, fuse.Status) { return r.read.Bytes(), fuse.OK }
func (r reply) Size() int                       { return int(r.read.Len()) }
func (r reply) Done()                           { r.read.Release() }

// Bytes is never called for a result with Slices.
func (r reply) Bytes([]byte) ([]byte, fuse.Status) { return nil, fuse.EIO }

// Lseek finds data and holes. It must answer for every file: one ENOSYS turns it off for the mount.
func (f *fileSystem) Lseek(cancel <-chan struct{}, in *fuse.LseekIn, out *fuse.LseekOut) fuse.Status {
	file := f.files.get(in.Fh)
	off, hole := int64(in.Offset), in.Whence == unix.SEEK_HOLE
	if !hole && in.Whence != unix.SEEK_DATA {
		return fuse.EINVAL
	}
	if off < 0 || off >= file.node.size {
		return fuse.Status(syscall.ENXIO)
	}
	next, err := await(f, newRequest(cancel, &in.InHeader), func(ctx context.Context) (int64, error) {
		if err := f.permit(ctx, file.node.path, file.guest, layout.ShownName); err != nil {
			return 0, err
		}
		return file.item.Next(ctx, off, hole)
	})
	if err != nil {
		return f.fail(in.Uid, file.node.path, fault.NeverAbsent(err))
	}
	if !hole && next >= file.node.size {
		return fuse.Status(syscall.ENXIO)
	}
	out.Offset = uint64(next)
	return fuse.OK
}
