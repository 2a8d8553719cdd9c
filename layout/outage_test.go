package layout_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"runfs/layout"
)

var errOutage = errors.New("the storage is away")

// outageFS fails one read: the one that brings countdown to zero.
type outageFS struct {
	fs.FS
	countdown atomic.Int64
}

type outageFile struct {
	fs.File
	fsys *outageFS
}

func (o *outageFS) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(o.FS, name) }
func (o *outageFS) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(o.FS, name) }

func (o *outageFS) Open(name string) (fs.File, error) {
	file, err := o.FS.Open(name)
	return outageFile{file, o}, err
}

func (f outageFile) ReadAt(p []byte, offset int64) (int, error) {
	if f.fsys.countdown.Add(-1) == 0 {
		return 0, errOutage
	}
	return f.File.(io.ReaderAt).ReadAt(p, offset)
}

// A failure of the storage must never pass for something absent, such as a unit, a key or a chunk.
func TestFailedReadGivesTheRightValueOrItsCause(t *testing.T) {
	const sampling = 3
	for _, folder := range []string{"runs", "openpmd", "plain"} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			failures := 0
			for _, s := range loadSuites(t, folder) {
				for i, c := range s.cases {
					if len(s.sources) == 1 && i%sampling == 0 && c.Error == "" && c.Link == "" && path.Base(c.Path) != "problems.txt" {
						failures += failEachRead(t, os.DirFS("../testdata/"+folder), s.sources[0], c)
					}
				}
			}
			if failures == 0 {
				t.Error("no read failed")
			}
		})
	}
}

// failEachRead begins once the source is open, since a file that fails before that is a lost one.
func failEachRead(t *testing.T, files fs.FS, source string, c treeCase) (failures int) {
	c.Path = path.Join(source, c.Path)
	for ; ; failures++ {
		fsys := &outageFS{FS: files}
		tree, err := layout.OpenFS(fsys, "data", layout.Options{Refresh: time.Hour})
		if err != nil {
			t.Fatal(err)
		}
		if root, err := tree.Resolve(t.Context(), path.Clean(source)); err != nil || root.Role() == layout.RoleOther {
			tree.Close()
			return failures
		}
		fsys.countdown.Store(int64(failures + 1))
		err = c.check(tree)
		tree.Close()
		if fsys.countdown.Load() > 0 {
			return failures
		}
		if err != nil && !strings.Contains(err.Error(), errOutage.Error()) {
			t.Errorf("%s, when read %d fails: %v", c.Path, failures+1, err)
		}
	}
}
