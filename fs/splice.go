package fs

import (
	"os"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/hanwen/go-fuse/v2/splice"
	"golang.org/x/sys/unix"

	"runfs/internal/array"
	"runfs/internal/readahead"
	"runfs/internal/store"
)

// pipeBytes is the most that an ordinary user's pipe may hold.
const pipeBytes = 1 << 20

// mostSplices is how many replies may be spliced at once. Each takes two pipes, ours and
// go-fuse's, of the 64 that a user may have of that size, and so four descriptors.
func mostSplices() int64 {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // on failure, none is
	return int64(min(8, limit.Cur/64))
}

// spliced is a reply that is pages of source files, in a pipe.
type spliced struct {
	f    *fileSystem
	read *readahead.Read
	pipe *splice.Pair
}

// splice returns nil if the read must be copied instead.
func (f *fileSystem) splice(read *readahead.Read) *spliced {
	reply := &spliced{f: f, read: read}
	if !read.Splice(reply.fill) {
		reply.freePipe()
		return nil
	}
	return reply
}

func (s *spliced) fill(extents []array.Extent) bool {
	// A pipe has a slot for each page or part of one, and the reply's header takes another.
	page, slots := int64(os.Getpagesize()), int64(1)
	for _, e := range extents {
		slots += (e.Offset%page + e.Length + page - 1) / page
	}
	if slots*page > pipeBytes || !s.f.splices.TryAcquire(1) {
		return false
	}
	var err error
	if s.pipe, err = splice.Get(); err != nil {
		s.f.splices.Release(1)
		return false
	}
	filled := s.pipe.Grow(pipeBytes) == nil
	for _, e := range extents {
		filled = filled && store.Splice(e.File, e.Offset, e.Length, int(s.pipe.WriteFd()))
	}
	return filled
}

func (s *spliced) freePipe() {
	if s.pipe != nil {
		splice.Done(s.pipe)
		s.f.splices.Release(1)
	}
}

func (s *spliced) Stateful() (fd uintptr, size int) { return s.pipe.ReadFd(), s.Size() }
func (s *spliced) Size() int                        { return int(s.read.Len()) }

func (s *spliced) Done() {
	s.read.Release()
	s.freePipe()
}

// Bytes is called if go-fuse cannot splice.
func (s *spliced) Bytes(buffer []byte) ([]byte, fuse.Status) {
	if n, _ := s.pipe.Read(buffer); n != s.Size() {
		return nil, fuse.EIO
	}
	return buffer[:s.Size()], fuse.OK
}
