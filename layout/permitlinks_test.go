package layout_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"testing"
	"time"

	"runfs/layout"
)

// A guest's rights are found in a tree where nothing else has been read, and in one where the owner has read all.
func TestAGuestsRightsDoNotDependOnWhatOthersRead(t *testing.T) {
	const overview = "overview/RAW-R0002-OVERVIEW.h5/"
	s := newScene(t)
	s.write("plain/tree.h5", s.fixture("plain/tree.h5"))
	s.write("plain/other.hdf5", s.fixture("plain/other.hdf5"))
	s.copyFolder("runs/raw/r0002", "raw/r0002")
	s.copyFolder("runs/overview", "overview")
	s.must(filepath.WalkDir(filepath.Dir(s.folder), func(path string, _ os.DirEntry, _ error) error { return os.Chmod(path, 0o755) }))
	s.must(errors.Join(os.Chmod(s.path("plain/other.hdf5"), 0o700), os.Chmod(s.path("raw/r0002/"+sequenceName(1)), 0o700)))
	guest := layout.User{UID: uint32(os.Getuid()) + 1, Groups: []uint32{uint32(os.Getgid()) + 1}}
	allowed := func(name string, shown layout.Shown) bool {
		node, err := s.tree.Resolve(t.Context(), name)
		switch { // what follows may fail, and is judged all the same
		case err != nil:
		case shown == layout.ShownXattrs:
			_, _ = node.Xattrs()
		case shown == layout.ShownContent:
			_, _ = node.List(t.Context())
			_, _ = io.Copy(io.Discard, node.Reader(t.Context()))
		}
		err = s.tree.Permit(t.Context(), name, guest, shown)
		if err != nil && !errors.Is(err, layout.ErrDenied) {
			t.Errorf("%s: %v", name, err)
		}
		return err == nil
	}
	options := layout.Options{Shared: true, Refresh: time.Hour, NoWait: true}
	s.open(options, ".")
	if !allowed("", layout.ShownName) {
		t.Skip("other users cannot reach the temporary folder")
	}
	used := s.tree
	var names []string
	for _, folder := range []string{"plain/tree.h5", "plain/tree.h5/links", "plain/tree.h5/entry/image/stats", overview[:len(overview)-1], overview + path.Dir(detectorData)} {
		entries, err := fs.ReadDir(used.FS(), folder)
		s.must(err)
		names = append(names, folder, folder+"/absent")
		for _, entry := range entries {
			names = append(names, folder+"/"+entry.Name())
		}
	}
	for _, name := range names {
		allowed(name, layout.ShownContent)
	}
	for _, name := range names {
		for _, shown := range []layout.Shown{layout.ShownName, layout.ShownContent, layout.ShownXattrs} {
			s.open(options, ".")
			alone := allowed(name, shown)
			s.tree = used
			if allowed(name, shown) != alone {
				t.Errorf("%s, as %d: allowed is %t only until the owner has read", name, shown, alone)
			}
		}
	}
	for name, want := range map[string]bool{
		"plain/tree.h5/entry/image/data.npy": true, "plain/tree.h5/links/external": false, overview + detectorData: false,
	} {
		if allowed(name, layout.ShownContent) != want {
			t.Errorf("%s: allowed is not %t", name, want)
		}
	}
}
