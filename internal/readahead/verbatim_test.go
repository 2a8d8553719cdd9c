package readahead

import (
	"errors"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"runfs/internal/array"
	"runfs/internal/fault"
)

// paced is content that takes a set time for each block.
type paced struct {
	source
	blockTime time.Duration
}

func (p *paced) ReadAt(b []byte, off int64) (int, error) {
	time.Sleep(p.blockTime * time.Duration(len(b)) / BlockSize)
	return p.source.ReadAt(b, off)
}

func TestVerbatimFileIsReadAheadOnlyWhileItsStorageIsSlow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, file := NewPool(32*BlockSize), &paced{}
		stream := pool.NewStream(file, int64(len(content)))
		stream.SetVerbatim(func(int64, int64) []array.Extent { return nil })
		defer stream.Release()
		for _, pass := range []struct {
			blockTime   time.Duration
			least, most int64 // blocks read ahead
		}{
			{memoryBlockTime / 2, 0, 0},
			{10 * time.Millisecond, 19, 20},
			{0, 1, 16},
			{0, 0, 0},
		} {
			synctest.Wait()
			before := pool.Stats().Fetched
			file.blockTime = pass.blockTime
			for off := int64(0); off < stream.size; off += 128 << 10 {
				read(t, stream, off, 128<<10)
			}
			if ahead := (pool.Stats().Fetched - before) / BlockSize; ahead < pass.least || ahead > pass.most {
				t.Errorf("at %v for a block, %d were read ahead", pass.blockTime, ahead)
			}
		}
	})
}

func TestVerbatimFileIsCopiedFromItsSourcesAndStillChecked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // in which a read takes no time
		sources, first := storedInHalves(t)
		file := &source{}
		stream := file.stream(NewPool(32 * BlockSize))
		stream.SetVerbatim(sources.locate)
		defer stream.Release()
		for off := int64(0); off < stream.size; off += largeRead {
			noError(t, serve(t, stream.Start(off, largeRead)))
		}
		if asked, stats := file.asked.Load(), stream.pool.Stats(); asked != 0 || stats != (Stats{}) {
			t.Errorf("the file was asked for %d bytes, and the pool has %+v", asked, stats)
		}
		noError(t, os.WriteFile(first, make([]byte, split), 0o600))
		stream.file = sources
		if err := serve(t, stream.Start(split-10, 20)); !errors.Is(err, fault.ErrChanged) {
			t.Errorf("a read of a rewritten source gave %v", err)
		}
	})
}

func TestSlowLocalDiskIsReadAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sources, _ := storedInHalves(t)
		stream := new(source).stream(NewPool(32 * BlockSize))
		stream.SetVerbatim(func(off, length int64) []array.Extent {
			time.Sleep(mostLag)
			return sources.locate(off, length)
		})
		defer stream.Release()
		read(t, stream, 0, BlockSize)
		read(t, stream, BlockSize, BlockSize)
		if stream.pool.Stats().Fetched == 0 {
			t.Error("nothing was read ahead")
		}
	})
}

// A copy from the extents could not be cancelled.
func TestRemoteExtentsAreLeftToTheFile(t *testing.T) {
	remote := &source{}
	stream := new(source).stream(NewPool(0))
	stream.SetVerbatim(func(off, length int64) []array.Extent {
		return []array.Extent{{File: remote, Offset: off, Length: length}}
	})
	if read(t, stream, 5, 1000); remote.asked.Load() != 0 {
		t.Error("they were read")
	}
}
