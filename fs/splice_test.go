package fs

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/hanwen/go-fuse/v2/fuse"

	"runfs/internal/array"
	"runfs/internal/store"
	"runfs/layout"
)

// storedItem is a source file as it is, in extents of one length.
type storedItem struct {
	*fakeItem
	source store.File
	extent int64
}

func (s storedItem) ReadAtContext(_ context.Context, p []byte, off int64) (int, error) {
	for done := int64(0); done < int64(len(p)); {
		e := s.extentAt(off+done, int64(len(p))-done)
		if _, err := s.source.ReadAt(p[done:][:e.Length], e.Offset); err != nil {
			return 0, err
		}
		done += e.Length
	}
	return len(p), nil
}

// extentAt skips a byte of the source after each extent.
func (s storedItem) extentAt(off, most int64) array.Extent {
	return array.Extent{File: s.source, Offset: off + off/s.extent, Length: min(most, s.extent-off%s.extent)}
}

func (s storedItem) Extents(_ context.Context, off, length int64) (all []array.Extent, found, isArray bool) {
	for end := off + length; off < end; off += all[len(all)-1].Length {
		all = append(all, s.extentAt(off, end-off))
	}
	return all, true, true
}

// unmounted is one open file of a file system whose handlers the test calls, as go-fuse would.
type unmounted struct {
	*fileSystem
	handle uint64
	source string
}

func openUnmounted(t *testing.T, extent int64) unmounted {
	var stored []byte
	for off := int64(0); off < bigSize; off += extent {
		stored = append(append(stored, pattern(0, off, extent)...), 0)
	}
	source, files := filepath.Join(t.TempDir(), "source"), must(store.New(store.Options{}))
	t.Cleanup(files.Close)
	check(os.WriteFile(source, stored, 0o600))
	it := storedItem{&fakeItem{kind: layout.File, size: bigSize}, must(must(files.Locate(source)).Open()), extent}
	if !store.IsOnLocalDisk(it.source) {
		t.Skip("the temporary folder is not on a local disk")
	}
	f := newFileSystem(&fakeTree{}, Options{DirectIO: true}, -1)
	f.watchdog.device, f.watchdog.waiting = -1, map[uint64]watched{}
	var out fuse.OpenOut
	if status := f.Open(nil, &fuse.OpenIn{InHeader: fuse.InHeader{NodeId: f.nodes.add("file", it).id}}, &out); !status.Ok() || out.OpenFlags&fuse.FOPEN_NOFLUSH != 0 {
		t.Fatalf("the open gave %v and the flags %#x", status, out.OpenFlags)
	}
	t.Cleanup(func() { f.Release(nil, &fuse.ReleaseIn{Fh: out.Fh}) })
	return unmounted{f, out.Fh, source}
}

// read checks the n-th large read, and returns its reply before that is done.
func (u unmounted) read(t *testing.T, n int64) fuse.ReadResult {
	t.Helper()
	result, status := u.Read(nil, &fuse.ReadIn{Fh: u.handle, Offset: uint64(n * maxRequest), Size: maxRequest}, nil)
	if !status.Ok() {
		t.Fatal(status)
	}
	var got []byte
	if copied, ok := result.(reply); ok {
		got = bytes.Join(copied.read.Bytes(), nil)
	} else {
		got, _ = result.Bytes(make([]byte, maxRequest))
	}
	if !bytes.Equal(got, pattern(0, n*maxRequest, maxRequest)) {
		t.Fatalf("read %d has wrong bytes", n)
	}
	return result
}

func isSpliced(result fuse.ReadResult) bool {
	_, ok := result.(*spliced)
	return ok
}

func TestOnlyWhatFitsInAPipeIsSpliced(t *testing.T) {
	for extent, want := range map[int64]bool{3 << 20: true, 128 << 10: true, 40 << 10: false} {
		u, got := openUnmounted(t, extent), false
		for n := range int64(8) {
			result := u.read(t, n)
			got = got || isSpliced(result)
			result.Done()
		}
		if status := u.Flush(nil, &fuse.FlushIn{Fh: u.handle}); got != want || !status.Ok() || !u.splices.TryAcquire(mostSplices()) {
			t.Errorf("extents of %d bytes: spliced %t, the close gave %v, or a pipe is still in use", extent, got, status)
		}
	}
}

func TestARewriteUnderTheLastSpliceFailsTheClose(t *testing.T) {
	u := openUnmounted(t, bigSize)
	for n := range int64(4) {
		u.read(t, n).Done()
	}
	last := u.read(t, 4)
	check(os.WriteFile(u.source, make([]byte, bigSize), 0o600))
	last.Done()
	if status := u.Flush(nil, &fuse.FlushIn{Fh: u.handle}); !isSpliced(last) || status != fuse.Status(syscall.ESTALE) {
		t.Errorf("spliced %t, and the close gave %v", isSpliced(last), status)
	}
}
