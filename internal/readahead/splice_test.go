package readahead

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"runfs/internal/array"
	"runfs/internal/fault"
	"runfs/internal/store"
)

const split = 6*BlockSize + 12345

// halves is content, in two files.
type halves [2]store.File

func (h halves) locate(off, length int64) (extents []array.Extent) {
	if off < split {
		extents = append(extents, array.Extent{File: h[0], Offset: off, Length: min(length, split-off)})
	}
	if from := max(off, split); from < off+length {
		extents = append(extents, array.Extent{File: h[1], Offset: from - split, Length: off + length - from})
	}
	return extents
}

func (h halves) ReadAt(p []byte, off int64) (n int, err error) {
	for _, extent := range h.locate(off, int64(len(p))) {
		if _, err := extent.File.ReadAt(p[n:][:extent.Length], extent.Offset); err != nil {
			return n, err
		}
		n += int(extent.Length)
	}
	return n, nil
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// storedInHalves also returns the path of the first.
func storedInHalves(t *testing.T) (halves, string) {
	files, err := store.New(store.Options{})
	noError(t, err)
	t.Cleanup(files.Close)
	folder, h := t.TempDir(), halves{}
	for i, data := range [][]byte{content[:split], content[split:]} {
		path := filepath.Join(folder, "ab"[i:i+1])
		noError(t, os.WriteFile(path, data, 0o600))
		location, err := files.Locate(path)
		noError(t, err)
		h[i], err = location.Open()
		noError(t, err)
	}
	if !store.IsOnLocalDisk(h[0]) {
		t.Skip("the temporary folder is not on a local disk")
	}
	return h, filepath.Join(folder, "a")
}

func splicingStream(t *testing.T) (*Stream, string) {
	h, first := storedInHalves(t)
	stream := NewPool(32*BlockSize).NewStream(h, int64(len(content)))
	stream.SetVerbatim(h.locate)
	stream.AllowSplices()
	t.Cleanup(stream.Release)
	return stream, first
}

// splice checks the bytes of the extents that it is offered.
func splice(t *testing.T, r *Read) bool {
	t.Helper()
	return r.Splice(func(extents []array.Extent) bool {
		var got bytes.Buffer
		for _, e := range extents {
			if _, err := io.Copy(&got, io.NewSectionReader(e.File, e.Offset, e.Length)); err != nil {
				return true // Splice must see the change for itself
			}
		}
		if !bytes.Equal(got.Bytes(), content[r.off:r.end]) {
			t.Errorf("the extents from %d on are wrong", r.off)
		}
		return true
	})
}

// serve answers a read as a mount does.
func serve(t *testing.T, r *Read) error {
	t.Helper()
	if splice(t, r) {
		r.Release()
		return nil
	}
	return finish(t, r)
}

// streamUpTo returns the read of block n, after reading those before it.
func streamUpTo(t *testing.T, s *Stream, n int64) *Read {
	t.Helper()
	for i := range n {
		noError(t, serve(t, s.Start(i*BlockSize, BlockSize)))
	}
	return s.Start(n*BlockSize, BlockSize)
}

func TestOnlyLargeRequestsAreSpliced(t *testing.T) {
	for step, least := range map[int64]int64{largeRead: 16 * BlockSize, 128 << 10: 0} {
		stream, _ := splicingStream(t)
		read(t, stream, 0, 4000)
		for off := int64(4000); off < stream.size; off += step {
			noError(t, serve(t, stream.Start(off, step)))
		}
		if spliced := stream.pool.Stats().Spliced; spliced < least || least == 0 && spliced > 0 {
			t.Errorf("in steps of %d, %d bytes were spliced", step, spliced)
		}
		stream.Release()
		awaitEmpty(t, stream.pool)
	}
}

func TestSourceThatChangesAfterItWasLocatedIsNotSent(t *testing.T) {
	for name, change := range map[string]func(path string) error{
		"truncated": func(path string) error { return os.Truncate(path, 4*BlockSize+5) },
		"rewritten": func(path string) error { return os.WriteFile(path, make([]byte, split), 0o600) },
	} {
		stream, path := splicingStream(t)
		r := streamUpTo(t, stream, 4)
		for _, b := range r.blocks {
			<-b.done
		}
		noError(t, change(path))
		if located, err := r.isLocated(), serve(t, r); !located || !errors.Is(err, fault.ErrChanged) {
			t.Errorf("%s: located %t, error %v", name, located, err)
		}
	}
}

func TestSourceThatChangesDuringTheCopyFailsWhatFollows(t *testing.T) {
	stream, path := splicingStream(t)
	r := streamUpTo(t, stream, 6) // the last to need the first file
	if !splice(t, r) {
		t.Fatal("it was not spliced")
	}
	noError(t, os.Truncate(path, 0))
	r.Release()
	for _, length := range []int64{BlockSize, 10} {
		if err := serve(t, stream.Start(7*BlockSize, length)); !errors.Is(err, fault.ErrChanged) {
			t.Errorf("a later read of %d bytes gave %v", length, err)
		}
	}
}

func TestChmodDuringTheCopyIsHarmless(t *testing.T) {
	stream, path := splicingStream(t)
	r := streamUpTo(t, stream, 4)
	if !splice(t, r) {
		t.Fatal("it was not spliced")
	}
	noError(t, os.Chmod(path, 0o640))
	r.Release()
	noError(t, stream.Settle())
}
