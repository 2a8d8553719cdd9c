package inputs

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"runfs/cache"
	"runfs/internal/budget"
	"runfs/internal/fault"
	"runfs/internal/store"
	"runfs/internal/work"
)

// scene has the inputs folders "first" and "second", and one that does not exist.
type scene struct {
	*testing.T
	*Folders
	root string
	ctx  context.Context
}

func newScene(t *testing.T, refresh time.Duration, files ...string) scene {
	s := scene{T: t, Folders: &Folders{Cache: cache.New(1 << 20), Refresh: refresh}, root: t.TempDir()}
	s.ctx = work.In(t.Context(), work.NewPool(s.Cache, budget.For(1<<20)))
	for _, name := range files {
		s.write(name, name)
	}
	storage, err := store.New(store.Options{})
	s.must(err)
	t.Cleanup(storage.Close)
	root, err := storage.Locate(s.root)
	s.must(err)
	for _, name := range []string{"absent", "first", "second"} {
		s.List = append(s.List, Folder{Location: root.Child(name)})
	}
	return s
}

func (s scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s scene) write(name, text string) {
	s.must(os.MkdirAll(filepath.Dir(filepath.Join(s.root, name)), 0o755))
	s.must(os.WriteFile(filepath.Join(s.root, name), []byte(text), 0o644))
}

func (s scene) read(file File, limit int64, parses *int) (string, error) {
	return Parse(s.ctx, file, limit, func(_ context.Context, text io.Reader) (string, int64, error) {
		*parses++
		data, err := io.ReadAll(text)
		return string(data), int64(len(data)), err
	})
}

func TestFirstFolderWinsAndThenTheFirstEnding(t *testing.T) {
	s := newScene(t, 0, "first/a.txt", "second/a.csv", "second/b.txt", "second/b.csv", "first/b.csv/inside", "outside.csv")
	for name, want := range map[string]string{"a": "first/a.txt", "b": "second/b.csv"} {
		file, err := s.Find(s.ctx, name, ".csv", ".txt")
		s.must(err)
		if got, err := s.read(file, 100, new(int)); got != want {
			t.Errorf("%s is %q, want %q: %v", name, got, want, err)
		}
	}
	for _, name := range []string{"c", "A", "../outside", "../second/b", "a\x00", strings.Repeat("a", 253)} {
		if _, err := s.Find(s.ctx, name, ".csv", ".txt"); !errors.Is(err, fault.ErrNotFound) || !strings.Contains(err.Error(), "second") {
			t.Errorf("%q: %v, want an absence that says where it looked", name, err)
		}
	}
	if _, err := (*Folders)(nil).Find(s.ctx, "a", ".txt"); !errors.Is(err, fault.ErrNotFound) || !strings.Contains(err.Error(), "--inputs") {
		t.Errorf("with no folders: %v", err)
	}
}

func TestAllAndNames(t *testing.T) {
	s := newScene(t, 0, "first/b.geom", "second/b.geom", "second/a.geom", "second/.geom", "second/c.txt", "first/d.geom/inside")
	if names, err := s.Names(s.ctx, ".geom"); !slices.Equal(names, []string{"a", "b"}) {
		t.Errorf("the names are %q: %v", names, err)
	}
	if files, err := s.All(s.ctx, "b.geom"); len(files) != 2 || files[0].Location.Parent().Base() != "first" {
		t.Errorf("the files are %v: %v", files, err)
	}
}

func TestUsesTellOfEveryChangeThatWouldGiveAnotherFile(t *testing.T) {
	s := newScene(t, 0, "second/a.txt")
	use := func() Uses {
		ctx := Record(s.ctx)
		_, _ = s.Find(ctx, "a", ".csv", ".txt")
		return Used(ctx)
	}
	if found := slices.DeleteFunc(use(), func(u Use) bool { return !u.Found }); len(found) != 1 || found[0].Location.Base() != "a.txt" {
		t.Errorf("a guest would need the right to read %v", found)
	}
	for i, change := range []func(){
		func() { s.write("second/a.txt", "edited") },
		func() { s.write("first/a.csv", "hides it") },
		func() { s.must(os.Remove(filepath.Join(s.root, "first/a.csv"))) },
	} {
		before := use()
		s.write("first/other.txt", strings.Repeat("x", i))
		if before.Changed() {
			t.Errorf("another file counts before change %d", i)
		}
		change()
		if !before.Changed() || use().Mix(work.ID{}) == before.Mix(work.ID{}) {
			t.Errorf("change %d goes unnoticed", i)
		}
	}
}

func TestEachVersionIsParsedOnceAndNeverMixed(t *testing.T) {
	s := newScene(t, time.Hour, "first/a.txt")
	find := func() File {
		file, err := s.Find(s.ctx, "a", ".txt")
		s.must(err)
		return file
	}
	old, parses := find(), 0
	s.write("first/a.txt", "new")
	if _, err := s.read(old, 100, &parses); !errors.Is(err, fault.ErrChanged) {
		t.Errorf("a file that changed after it was found: %v", err)
	}
	if _, err := s.read(find(), 2, &parses); !errors.Is(err, fault.ErrTooLarge) {
		t.Errorf("over the limit: %v", err)
	}
	for range 2 {
		if got, err := s.read(find(), 3, &parses); got != "new" || parses != 1 {
			t.Errorf("it is %q after %d parses: %v", got, parses, err)
		}
	}
}
