package hdf_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"runfs/cache"
	"runfs/hdf"
)

const fixtures = "../testdata/hdf5"

// folder resolves names within one folder, whose files are stored gzipped.
type folder struct {
	path  string
	cache *cache.Cache
	files sync.Map
}

func newFolder(path string) *folder { return &folder{path: path, cache: cache.New(64 << 20)} }

var errUnreadable = errors.New("unreadable")

func (f *folder) read(name string) ([]byte, error) {
	if !filepath.IsLocal(name) {
		return nil, errUnreadable
	}
	data, err := os.ReadFile(filepath.Join(f.path, name+".gz"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if err != nil {
		return nil, errUnreadable
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unpacked)
}

func (f *folder) OpenFile(name string) (*hdf.File, error) {
	if _, ok := f.files.Load(name); !ok {
		data, err := f.read(name)
		if err != nil {
			return nil, err
		}
		file, err := hdf.Open(bytes.NewReader(data), int64(len(data)), hdf.Options{Name: name, Cache: f.cache, Resolver: f})
		if err != nil {
			return nil, err
		}
		f.files.LoadOrStore(name, file)
	}
	file, _ := f.files.Load(name)
	return file.(*hdf.File), nil
}

func (f *folder) OpenRaw(name string) (io.ReaderAt, int64, error) {
	data, err := f.read(name)
	return bytes.NewReader(data), int64(len(data)), err
}

// must returns a function that unwraps a result, so that a call fits in an expression.
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func fixture(t testing.TB, name string) []byte { return must(newFolder(fixtures).read(name))(t) }

func openFixture(t testing.TB, name string) *hdf.Object {
	return must(must(newFolder(fixtures).OpenFile(name))(t).Root())(t)
}

func openReader(r io.ReaderAt, size int) (*hdf.Object, error) {
	file, err := hdf.Open(r, int64(size), hdf.Options{Name: "test.h5"})
	if err != nil {
		return nil, err
	}
	return file.Root()
}

func openBytes(data []byte) (*hdf.Object, error) { return openReader(bytes.NewReader(data), len(data)) }

func dataset(t testing.TB, root *hdf.Object, path string) *hdf.Dataset {
	t.Helper()
	return must(must(root.Open(path))(t).Dataset())(t)
}

func length(d *hdf.Dataset) int64 {
	if d.Null() {
		return 0
	}
	n := int64(1)
	for _, size := range d.Shape() {
		n *= size
	}
	return n
}

// countingReader counts calls, and the bytes that they ask for.
type countingReader struct {
	io.ReaderAt
	calls, bytes atomic.Int64
}

func (r *countingReader) ReadAt(dst []byte, offset int64) (int, error) {
	r.calls.Add(1)
	r.bytes.Add(int64(len(dst)))
	return r.ReaderAt.ReadAt(dst, offset)
}

// visitObjects visits each object that hard links lead to once, depth first, with its first path.
func visitObjects(root *hdf.Object, visit func(*hdf.Object)) (firstErr error) {
	seen := map[int64]bool{}
	var enter func(o *hdf.Object)
	enter = func(o *hdf.Object) {
		seen[o.Address()] = true
		visit(o)
		if o.Kind() != hdf.KindGroup {
			return
		}
		links, err := o.Links()
		firstErr = cmp.Or(firstErr, err)
		for _, link := range links {
			if link.Kind != hdf.HardLink || seen[link.Address] {
				continue
			}
			if child, err := o.Follow(link); err == nil {
				enter(child)
			} else if firstErr == nil {
				firstErr = err
			}
		}
	}
	enter(root)
	return firstErr
}

// wantInts checks elements of a dataset of int32.
func wantInts(t *testing.T, d *hdf.Dataset, selection []hdf.Slab, first int64, want ...int32) {
	t.Helper()
	got := make([]int32, len(want))
	must(binary.Decode(must(readDirty(d, selection, first, int64(len(want))))(t), binary.LittleEndian, got))(t)
	if !slices.Equal(got, want) {
		t.Errorf("%s: from %d: %v, want %v", d.Object().Path(), first, got, want)
	}
}

// wantError checks that an error is of one kind and no other, and says something.
func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	for _, other := range []error{hdf.ErrNotHDF5, hdf.ErrDamaged, hdf.ErrUnsupported, hdf.ErrNotFound, fs.ErrNotExist, errUnreadable} {
		if errors.Is(err, other) != errors.Is(kind, other) || !strings.Contains(fmt.Sprint(err), text) {
			t.Errorf("got %v; want %q, of the kind %q alone", err, text, kind)
			return
		}
	}
}

func openWith(data []byte, resolver hdf.Resolver) (*hdf.Object, error) {
	file, err := hdf.Open(bytes.NewReader(data), int64(len(data)), hdf.Options{Name: "test.h5", Resolver: resolver})
	if err != nil {
		return nil, err
	}
	return file.Root()
}

// readerFunc is an io.ReaderAt.
type readerFunc func(dst []byte, offset int64) (int, error)

func (f readerFunc) ReadAt(dst []byte, offset int64) (int, error) { return f(dst, offset) }
