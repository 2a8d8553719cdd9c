package format

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"runfs/cache"
	"runfs/hdf/internal/saturate"
)

const (
	// Metadata is read in aligned blocks, since its small pieces cluster.
	blockSize = 8 << 10
	// A torn structure is read again after pauses that double: about half a second in all.
	firstPause, lastPause = 50 * time.Microsecond, 300 * time.Millisecond
)

var lastID atomic.Uint64

// Source is an open file: its bytes, its superblock, and its part of the cache.
type Source struct {
	Superblock
	Cache *cache.Cache
	ID    uint64 // sets its keys in the cache apart

	ctx    context.Context
	reader io.ReaderAt
	size   int64
}

// Snapshot returns a source that sees nothing older than this moment. Without one, a dataset
// under a SWMR writer could pair a new extent with an old index, and read data as fill values.
func (s *Source) Snapshot() *Source {
	if !s.SWMR {
		return s
	}
	fresh := *s
	fresh.ID = lastID.Add(1)
	return &fresh
}

// WithContext returns a source whose reads give up when ctx ends. Nothing that is cached may keep it.
func (s *Source) WithContext(ctx context.Context) *Source {
	bound := *s
	bound.ctx = ctx
	return &bound
}

// Context is the one that reads heed.
func (s *Source) Context() context.Context { return s.ctx }

// Check fails unless the file has n bytes at addr.
func (s *Source) Check(addr, n int64) error {
	if addr < 0 || n < 0 {
		return Damaged("its address is undefined")
	}
	end := saturate.Add(saturate.Add(s.Base, addr), n)
	if end <= s.size {
		return nil
	}
	if s.SWMR && end < saturate.Max {
		return ReadFull(s.ctx, s.reader, make([]byte, 1), end-1)
	}
	return Damaged("its %d bytes run past the end of the file, at %d", n, s.size)
}

// ReadAt fills dst from addr, past the cache.
func (s *Source) ReadAt(dst []byte, addr int64) error {
	if err := s.Check(addr, int64(len(dst))); err != nil {
		return err
	}
	return ReadFull(s.ctx, s.reader, dst, s.Base+addr)
}

type contextReader interface {
	ReadAtContext(ctx context.Context, p []byte, offset int64) (int, error)
}

// ReadFull fills dst, and takes an early end of the file for damage.
func ReadFull(ctx context.Context, r io.ReaderAt, dst []byte, offset int64) error {
	err := ctx.Err()
	if err != nil {
		return err
	}
	var n int
	if heeding, ok := r.(contextReader); ok {
		n, err = heeding.ReadAtContext(ctx, dst, offset)
	} else {
		n, err = r.ReadAt(dst, offset)
	}
	switch {
	case n == len(dst):
		return nil
	case err == nil || err == io.EOF: //nolint:errorlint // a wrapped EOF is a cut connection, not the end of the file
		return fmt.Errorf("%w: the file ends before byte %d", errTorn, offset+int64(len(dst)))
	}
	return err
}

// read returns a copy of n bytes of metadata.
func (s *Source) read(addr, n int64) ([]byte, error) { return s.readWith(s.readBlocks, nil, addr, n) }

// readAlone is read for metadata that lies among raw data, so that its blocks are not worth keeping.
// It uses buffer if that is large enough.
func (s *Source) readAlone(buffer []byte, addr, n int64) ([]byte, error) {
	return s.readWith(func(dst []byte, offset int64) error { return ReadFull(s.ctx, s.reader, dst, offset) }, buffer, addr, n)
}

func (s *Source) readWith(fill func(dst []byte, offset int64) error, buffer []byte, addr, n int64) ([]byte, error) {
	if err := s.Check(addr, n); err != nil {
		return nil, err
	}
	if n > MaxBytes {
		return nil, Unsupported("%d bytes of metadata in one piece, over the limit of %d", n, MaxBytes)
	}
	if int64(len(buffer)) < n {
		buffer = make([]byte, n)
	}
	data := buffer[:n]
	if moved, err := s.readFromImage(data, addr); moved || err != nil {
		return data, err
	}
	return data, fill(data, s.Base+addr)
}

type blockKey struct {
	id     uint64
	offset int64
}

// readBlocks fills dst from cached blocks, and from one read for all the rest.
func (s *Source) readBlocks(dst []byte, offset int64) error {
	if s.SWMR || len(dst) > 2*blockSize {
		return ReadFull(s.ctx, s.reader, dst, offset)
	}
	for len(dst) > 0 {
		start := offset - offset%blockSize
		block, ok := cache.Peek[blockKey, []byte](s.Cache, cache.Bulk, blockKey{s.ID, start})
		if !ok {
			block = make([]byte, min(roundUp(offset+int64(len(dst)), blockSize), s.size)-start)
			if err := ReadFull(s.ctx, s.reader, block, start); err != nil {
				return err
			}
			s.keepBlocks(block, start)
		}
		n := copy(dst, block[offset-start:])
		dst, offset = dst[n:], offset+int64(n)
	}
	return nil
}

func (s *Source) keepBlocks(data []byte, start int64) {
	for at := 0; at < len(data); at += blockSize {
		block := data[at:min(at+blockSize, len(data))]
		if len(data) > blockSize {
			block = append([]byte(nil), block...) // so that each can be freed alone
		}
		cache.Put(s.Cache, cache.Bulk, blockKey{s.ID, start + int64(at)}, block, int64(len(block)))
	}
}

// fields returns a cursor over a structure that starts with signature.
func (s *Source) fields(addr, n int64, signature string) *cursor {
	data, err := s.read(addr, n)
	if err != nil {
		return &cursor{err: err}
	}
	c := s.cursor(data)
	c.signature(signature)
	return c
}

// checkedFields is fields for a structure whose n bytes are followed by a checksum.
func (s *Source) checkedFields(addr, n int64, signature string) *cursor {
	data, err := s.read(addr, saturate.Add(n, checksumSize))
	if err != nil {
		return &cursor{err: err}
	}
	return s.verified(data, signature)
}

// place identifies a structure. How its bytes are parsed may depend on the structure
// that owns it, and on one more number.
type place struct{ addr, owner, variant int64 }

type structureKey[V any] struct {
	id uint64
	place
}

// load returns a structure from the cache, or from parse, which also gives its cost in bytes.
func load[V any](s *Source, what string, at place, parse func() (V, int64, error)) (V, error) {
	return cache.LoadContext(s.ctx, s.Cache, cache.Metadata, structureKey[V]{s.ID, at}, func() (value V, cost int64, err error) {
		err = s.retryTorn(func() error {
			value, cost, err = parse()
			return err
		})
		return value, cost, s.At(what, at.addr, err)
	})
}

func (s *Source) retryTorn(attempt func() error) error { return s.retry(errTorn, attempt) }

// RetryChunk is for reading and decoding chunks. A SWMR writer rewrites one in place if its size stays the same.
func (s *Source) RetryChunk(attempt func() error) error { return s.retry(ErrDamaged, attempt) }

func (s *Source) retry(passing error, attempt func() error) error {
	for pause := firstPause; ; pause *= 2 {
		err := attempt()
		if !s.SWMR || !errors.Is(err, passing) || pause > lastPause {
			return err
		}
		time.Sleep(pause)
	}
}

// recent holds the last structure that a search used, which the next one will likely need.
type recent[V any] struct {
	at    place
	value *V
}

func (r *recent[V]) load(s *Source, what string, at place, parse func() (*V, int64, error)) (*V, error) {
	if r.value != nil && r.at == at {
		return r.value, nil
	}
	value, err := load(s, what, at, parse)
	r.at, r.value = at, value
	return value, err
}

// allowance bounds a walk. The nodes of a true tree cannot add up to more than the file,
// so a walk that exceeds it has met some more than once.
type allowance int64

func (s *Source) allowance() allowance {
	if s.SWMR {
		return allowance(saturate.Add(s.size, MaxBytes))
	}
	return allowance(s.size)
}

func (a *allowance) spend(n int64) error {
	if n > int64(*a) {
		return Damaged("its parts overlap or form a cycle")
	}
	*a -= allowance(n)
	return nil
}
