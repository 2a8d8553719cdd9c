package readahead

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var content = func() []byte {
	data := make([]byte, 20*BlockSize+77)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}()

var errDamaged = errors.New("damaged")

type source struct {
	asked   atomic.Int64
	badByte int64         // if not 0
	gate    chan struct{} // if not nil, reads wait until it is closed
}

func (s *source) ReadAt(p []byte, off int64) (int, error) {
	s.asked.Add(int64(len(p)))
	if s.gate != nil {
		<-s.gate
	}
	if s.badByte != 0 && off <= s.badByte && s.badByte < off+int64(len(p)) {
		return 0, errDamaged
	}
	return bytes.NewReader(content).ReadAt(p, off)
}

func (s *source) stream(pool *Pool) *Stream { return pool.NewStream(s, int64(len(content))) }

func finish(t *testing.T, r *Read) error {
	t.Helper()
	defer r.Release()
	if err := r.Wait(); err != nil {
		return err
	}
	if !bytes.Equal(bytes.Join(r.Bytes(), nil), content[r.off:r.end]) {
		t.Errorf("wrong bytes from %d to %d", r.off, r.end)
	}
	return nil
}

func read(t *testing.T, s *Stream, off, length int64) {
	t.Helper()
	if err := finish(t, s.Start(off, length)); err != nil {
		t.Error(err)
	}
}

func awaitEmpty(t *testing.T, pool *Pool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); pool.Stats().Held != 0 || pool.active.Load() != 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still held: %+v", pool.Stats())
		}
	}
}

func TestSequentialReaderFetchesEachByteOnce(t *testing.T) {
	for _, step := range []int64{4096, 100_001, 128 << 10, BlockSize} {
		pool, file := NewPool(32*BlockSize), &source{}
		stream := file.stream(pool)
		for off := int64(0); off < stream.size; off += step {
			read(t, stream, off, step)
		}
		if asked, ahead := file.asked.Load(), pool.Stats().Served; asked != stream.size || ahead < stream.size-2*BlockSize {
			t.Errorf("in steps of %d: %d bytes read, %d of them ahead", step, asked, ahead)
		}
		awaitEmpty(t, pool)
	}
}

func TestReorderedRequestsCountAsSequential(t *testing.T) {
	const step = 128 << 10
	pool, file := NewPool(32*BlockSize), &source{}
	stream := file.stream(pool)
	for i := range stream.size / step {
		read(t, stream, (i^1)*step, step)
	}
	if asked, ahead := file.asked.Load(), pool.Stats().Served; asked > stream.size || ahead < stream.size-2*BlockSize {
		t.Errorf("%d bytes read, %d of them ahead", asked, ahead)
	}
}

func TestRandomReaderFetchesOnlyWhatItAsksFor(t *testing.T) {
	file, random := &source{}, rand.New(rand.NewPCG(1, 2))
	stream := file.stream(NewPool(32 * BlockSize))
	for range 2000 {
		read(t, stream, random.Int64N(20*BlockSize-4096), 4096)
	}
	if asked := file.asked.Load(); asked != 2000*4096 {
		t.Errorf("%d bytes were read", asked)
	}
}

func TestAnyMixOfReadersGetsTheRightBytesWithinTheBudget(t *testing.T) {
	pool := NewPool(5 * BlockSize)
	var readers sync.WaitGroup
	streams := []*Stream{new(source).stream(pool), new(source).stream(pool), new(source).stream(pool)}
	for seed := range uint64(5) {
		readers.Go(func() {
			random, stream := rand.New(rand.NewPCG(seed, 3)), streams[seed%3]
			for off, i := int64(0), 0; i < 200; i++ {
				if off >= stream.size || random.IntN(30) == 0 {
					off = random.Int64N(stream.size)
				}
				length := 1 + random.Int64N(BlockSize/2)
				r := stream.Start(off, length)
				if random.IntN(40) == 0 {
					stream.Release()
				}
				if err := finish(t, r); err != nil || pool.Stats().Held > 5*BlockSize {
					t.Errorf("error %v, %+v", err, pool.Stats())
				}
				off += length
			}
		})
	}
	readers.Wait()
	awaitEmpty(t, pool) // by idleness
}

func TestFailedBlockSpoilsOnlyTheDamagedRead(t *testing.T) {
	const step, bad = 64 << 10, 6*BlockSize + 200_000
	stream := (&source{badByte: bad}).stream(NewPool(32 * BlockSize))
	for off := int64(0); off < stream.size; off += step {
		if err := finish(t, stream.Start(off, step)); errors.Is(err, errDamaged) != (off/step == bad/step) {
			t.Errorf("at %d: %v", off, err)
		}
	}
}

func TestStalledStreamThatSpendsTheBudgetStallsNoOther(t *testing.T) {
	pool, stalled := NewPool(2*BlockSize), &source{gate: make(chan struct{})}
	stream := stalled.stream(pool)
	for i := range int64(4) {
		stream.Start(stream.size%BlockSize+i*BlockSize, BlockSize).Release()
	}
	stream.Release()
	if held := pool.Stats().Held; held != 2*BlockSize {
		t.Errorf("%d bytes count as held, while two blocks are being written to", held)
	}
	var out bytes.Buffer
	if _, err := new(source).stream(pool).WriteTo(&out); err != nil || !bytes.Equal(out.Bytes(), content) {
		t.Errorf("wrong bytes, or %v", err)
	}
	close(stalled.gate)
	awaitEmpty(t, pool)
}

func TestWriteToStopsAtAFailure(t *testing.T) {
	n, err := (&source{badByte: 3*BlockSize + 5}).stream(NewPool(8 * BlockSize)).WriteTo(io.Discard)
	if n != 3*BlockSize || !errors.Is(err, errDamaged) {
		t.Errorf("wrote %d bytes: %v", n, err)
	}
	if _, err := NewPool(0).NewStream(bytes.NewReader(content[:10]), 11).WriteTo(io.Discard); err == nil {
		t.Error("a short read passed")
	}
}
