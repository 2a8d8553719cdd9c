package store

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"runfs/cache"
	"runfs/internal/parallel"
)

const (
	minBlockSize     = 64 << 10
	maxPageSize      = 64 << 20
	maxRequestSize   = 8 << 20   // unless one page is larger
	maxGap           = 256 << 10 // cheaper to fetch again than to ask twice
	maxMetadataRead  = 16 << 10
	parallelRequests = 8 // for one file
	trackedStreams   = 8
	failureMemory    = time.Second // the kernel retries a failed read page by page
)

// remoteFile reads one edition of an object in blocks, which it keeps in the shared cache.
type remoteFile struct {
	store   *Store
	object  object
	edition edition
	id      string // of the edition, in the cache
	turns   chan struct{}
	own     chan struct{} // the one request that needs no spare connection

	mu        sync.Mutex
	blockSize int64
	pending   map[blockKey]*request
	streams   [trackedStreams]stream
	oldest    int // in streams
}

type blockKey struct {
	id          string
	size, index int64
}

// request fetches the blocks from first up to end.
type request struct {
	blockSize, first, end int64
	class                 cache.Class

	cancel  context.CancelFunc
	readers int  // who wait for it; guarded by the file
	failed  bool // likewise

	done   chan struct{}
	blocks [][]byte
	err    error
}

// stream is a series of requests of which each began where the last one ended.
type stream struct{ start, end int64 }

// block is in the cache, or on its way.
type block struct {
	data    []byte
	request *request
}

func (s *Store) openRemote(o object) (File, error) {
	first, err := s.network.probe(o, minBlockSize)
	if err == nil && !first.hasStrongETag() && !first.date.IsZero() && first.modified.Equal(first.date) {
		// Until its second is over, Last-Modified may also be that of the next version.
		time.Sleep(time.Second)
		first, err = s.network.probe(o, minBlockSize)
	}
	if err == nil && first.size > 0 && !first.isPinnable() {
		err = errors.New("the server gives neither a strong ETag nor Last-Modified, so two versions could be mixed; download the file first")
	}
	if err != nil {
		return nil, at(o, err)
	}
	head := make([]byte, min(minBlockSize, first.size))
	sent := copy(head, first.head)
	if err := s.network.readRange(s.network.ctx, o, first.edition, int64(sent), [][]byte{head[sent:]}); err != nil {
		return nil, err
	}
	f := &remoteFile{
		store: s, object: o, edition: first.edition, id: o.identity() + " " + first.tag(),
		turns: make(chan struct{}, parallelRequests), own: make(chan struct{}, 1),
		blockSize: minBlockSize, pending: map[blockKey]*request{},
	}
	cache.Put(s.opts.Cache, cache.Metadata, blockKey{f.id, minBlockSize, 0}, head, int64(len(head)))
	s.filesOpened.Add(1)
	return f, nil
}

func (f *remoteFile) Info() Info                                 { return f.edition.info(f.object) }
func (f *remoteFile) AllowGrowth(func(io.ReaderAt, int64) error) {}

// SetPageSize joins small pages into one block. It ignores pages that the cache could not keep.
func (f *remoteFile) SetPageSize(size int64) {
	if size <= 0 || size > min(maxPageSize, f.store.opts.Cache.Stats().Budget/4) || f.edition.size <= minBlockSize {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.blockSize = (minBlockSize + size - 1) / size * size
}

func (f *remoteFile) ReadAt(p []byte, offset int64) (int, error) {
	return f.ReadAtContext(context.Background(), p, offset)
}

func (f *remoteFile) ReadAtContext(ctx context.Context, p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, negativeOffset(f.object, offset)
	}
	length := int(max(0, min(int64(len(p)), f.edition.size-offset)))
	const window = parallelRequests * maxRequestSize // bounds the blocks that one read holds
	for done := 0; done < length; done += window {
		if err := f.read(ctx, p[done:min(done+window, length)], offset+int64(done)); err != nil {
			return 0, err
		}
	}
	if length < len(p) {
		return length, io.EOF
	}
	return length, nil
}

func (f *remoteFile) read(ctx context.Context, p []byte, offset int64) error {
	defer parallel.CallStorage(ctx).Return()
	blocks, size := f.plan(offset, int64(len(p)))
	defer f.leave(blocks)
	for _, b := range blocks {
		if r := b.request; r != nil {
			select {
			case <-r.done:
			case <-ctx.Done():
				return ctx.Err()
			}
			if r.err != nil {
				return r.err
			}
			b.data = r.blocks[offset/size-r.first]
		}
		n := copy(p, b.data[offset%size:])
		p, offset = p[n:], offset+int64(n)
	}
	return nil
}

// plan finds the blocks under a range, and starts requests for those that nobody has asked for.
func (f *remoteFile) plan(offset, length int64) (blocks []block, size int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	size = f.blockSize
	var requests []*request
	var last *request
	for index := offset / size; index*size < offset+length; index++ {
		b, found := f.find(index)
		if !found {
			if last == nil || (index-last.end)*size > maxGap || (index+1-last.first)*size > maxRequestSize {
				last = &request{blockSize: size, first: index, class: cache.Bulk, done: make(chan struct{})}
				requests = append(requests, last)
			}
			last.end, b.request = index+1, last
			f.pending[blockKey{f.id, size, index}] = last
		}
		if b.request != nil {
			b.request.readers++
		}
		blocks = append(blocks, b)
	}
	if last != nil && !f.readAhead(requests[0].first, last) && length <= maxMetadataRead {
		last.class = cache.Metadata
	}
	for _, r := range requests {
		var ctx context.Context
		ctx, r.cancel = context.WithCancel(f.store.network.ctx)
		go f.fetch(ctx, r)
	}
	return blocks, size
}

// leave cancels the requests under way that no other reader waits for.
func (f *remoteFile) leave(blocks []block) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, b := range blocks {
		if r := b.request; r != nil {
			r.readers--
			if r.readers == 0 && !r.failed {
				r.cancel()
				f.forget(r)
			}
		}
	}
}

func (f *remoteFile) find(index int64) (block, bool) {
	key := blockKey{f.id, f.blockSize, index}
	for _, class := range [...]cache.Class{cache.Metadata, cache.Bulk} {
		if data, ok := cache.Peek[blockKey, []byte](f.store.opts.Cache, class, key); ok {
			return block{data: data}, true
		}
	}
	r := f.pending[key]
	return block{request: r}, r != nil
}

// readAhead lengthens last if the read that began at the block first goes on from an earlier
// one. It adds no more than that stream has spanned, so a pass over many small chunks
// takes few requests, and scattered reads waste little.
func (f *remoteFile) readAhead(first int64, last *request) (continues bool) {
	size := f.blockSize
	for i := range f.streams {
		s := &f.streams[i]
		if gap := first*size - s.end; s.end == 0 || gap < 0 || gap > minBlockSize {
			continue
		}
		extra := min(s.end-s.start, f.store.opts.Cache.Stats().Budget/32)
		limit := min(last.end+extra/size, last.first+maxRequestSize/size)
		for ; last.end < limit && last.end*size < f.edition.size; last.end++ {
			if _, found := f.find(last.end); found {
				break
			}
			f.pending[blockKey{f.id, size, last.end}] = last
		}
		s.end = last.end * size
		return true
	}
	f.streams[f.oldest] = stream{first * size, last.end * size}
	f.oldest = (f.oldest + 1) % trackedStreams
	return false
}
