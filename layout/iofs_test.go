package layout_test

import (
	"errors"
	"io/fs"
	"os"
	"testing"
	"testing/fstest"
	"time"

	"runfs/layout"
)

func TestFS(t *testing.T) {
	s := newScene(t)
	s.write("other.hdf5", s.fixture("plain/other.hdf5"))
	s.copyFolder("demo/r0042", "r0042")
	opts := layout.Options{Refresh: time.Hour}
	s.open(opts, "other.hdf5")
	s.must(fstest.TestFS(s.tree.FS(), "far/values/data.npy", "far/values/data.zarr/.zgroup"))

	// TestFS reads each file a byte at a time, which is too slow for a whole run.
	s.open(opts, ".")
	for folder, expected := range map[string]string{
		"r0042/aliases":                        "motor",
		"r0042/aliases/motor/@index=:3/trains": "10002.npy",
	} {
		part, err := fs.Sub(s.tree.FS(), folder)
		s.must(err)
		s.must(fstest.TestFS(part, expected))
	}
}

func TestFSLinks(t *testing.T) {
	s := newScene(t)
	s.write("links.h5", s.fixture("export/links.h5"))
	s.open(quiet, "links.h5")
	fsys := s.tree.FS()
	if target, err := fsys.ReadLink("c/top/c/soft"); err != nil || target != "../a/values" {
		t.Errorf("the link leads to %q, %v", target, err)
	}
	if info, err := fsys.Lstat("c/soft"); err != nil || info.Mode().Type() != fs.ModeSymlink {
		t.Errorf("Lstat: %v, %v", info, err)
	}
	if info, err := fs.Stat(fsys, "c/soft"); err != nil || !info.IsDir() || info.Name() != "soft" || info.Sys().(*layout.Node).Path() != "a/values" {
		t.Errorf("Stat: %v, %v", info, err)
	}
	if data, err := fs.ReadFile(fsys, "c/soft/data.raw"); err != nil || string(data) != "\x01\x02\x03" {
		t.Errorf("through the link: %v, %v", data, err)
	}
	if _, err := fsys.ReadLink("a"); !errors.Is(err, fs.ErrInvalid) {
		t.Errorf("ReadLink of a folder: %v", err)
	}
	if _, err := fsys.Open("c/loop"); !errors.Is(err, layout.ErrLoop) {
		t.Errorf("a loop: %v", err)
	}
}

func TestFSListsAVastFolderInPieces(t *testing.T) {
	s := newScene(t)
	s.write("large.h5", s.fixture("hdf5/large_indexes_latest.h5.gz"))
	s.open(quiet, "large.h5")
	const vast = "vast/data.zarr/data"
	if _, err := fs.ReadDir(s.tree.FS(), vast); !errors.Is(err, layout.ErrTooLarge) {
		t.Errorf("all at once: %v", err)
	}
	folder, err := s.tree.FS().Open(vast)
	s.must(err)
	if entries, err := folder.(fs.ReadDirFile).ReadDir(3); err != nil || len(entries) != 3 {
		t.Errorf("a piece: %v, %v", entries, err)
	}
}

func TestErrorsMatchThoseOfPackageFS(t *testing.T) {
	s := newScene(t)
	s.copyFolder("demo/r0042", ".")
	s.open(quiet, ".")
	for _, name := range []string{"absent", "aliases/motor/absent", "@unknown", "@index=1000", "aliases/motor/trains/1.npy"} {
		_, followed := s.tree.Follow(name)
		_, opened := s.tree.FS().Open(name)
		_, linked := s.tree.FS().Lstat(name)
		for _, err := range []error{followed, opened, linked} {
			if !errors.Is(err, fs.ErrNotExist) || !errors.Is(err, layout.ErrNotFound) || errors.Is(err, fs.ErrPermission) {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
	if err := s.tree.Permit(t.Context(), ".runfs", layout.User{UID: 4711}, layout.ShownName); !errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Permit: %v", err)
	}
	if _, err := s.tryOpen(quiet, "absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent SOURCE: %v", err)
	}
}

// A reader that takes a path for absent may go on without it, as Zarr does with zeros.
func TestMissingSourceFileIsNotAnAbsentPath(t *testing.T) {
	const frames, middle = "aliases/frames/data.raw", "RAW-R0042-AGIPD00-S00001.h5"
	wantUnreadable := func(what string, err error) {
		t.Helper()
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", what, err)
		}
	}
	s := newScene(t)
	s.copyFolder("demo/r0042", "run")
	s.must(os.Remove(s.path("run/" + middle)))
	s.open(quiet, "run")
	_, err := fs.ReadFile(s.tree.FS(), frames)
	wantUnreadable("a gap in the sequence", err)

	s.must(os.Symlink("nowhere", s.path("run/"+middle)))
	s.open(quiet, "run")
	for _, name := range []string{frames, "aliases/frames/trains/10050.npy"} {
		_, err = fs.ReadFile(s.tree.FS(), name)
		wantUnreadable(name+" behind a dangling link", err)
	}

	s.write("links.h5", s.fixture("export/links.h5"))
	s.open(quiet, "links.h5")
	_, err = fs.ReadDir(s.tree.FS(), "b/absent")
	wantUnreadable("an external link", err)
}
