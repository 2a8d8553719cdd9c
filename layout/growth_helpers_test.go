package layout_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"runfs/layout"
)

// A scene is a folder whose files a test changes, under a tree that looks again at every use.
type scene struct {
	testing.TB
	folder string
	tree   *layout.Tree
}

func newScene(tb testing.TB) *scene { return &scene{TB: tb, folder: tb.TempDir()} }

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) path(name string) string { return filepath.Join(s.folder, name) }

func (s *scene) tryOpen(opts layout.Options, names ...string) (*layout.Tree, error) {
	var sources []string
	for _, name := range names {
		sources = append(sources, s.path(name))
	}
	if opts.Refresh == 0 {
		opts.Refresh = time.Nanosecond
	}
	tree, err := layout.Open(sources, opts)
	if err == nil {
		s.Cleanup(tree.Close)
	}
	return tree, err
}

func (s *scene) open(opts layout.Options, names ...string) {
	s.Helper()
	var err error
	s.tree, err = s.tryOpen(opts, names...)
	s.must(err)
}

// fixture reads a file of testdata, unpacked.
func (s *scene) fixture(name string) []byte {
	s.Helper()
	data, err := os.ReadFile(filepath.Join("..", "testdata", name))
	s.must(err)
	if strings.HasSuffix(name, ".gz") {
		unpacker, err := gzip.NewReader(bytes.NewReader(data))
		s.must(err)
		data, err = io.ReadAll(unpacker)
		s.must(err)
	}
	return data
}

// write keeps the inode of a file that is there.
func (s *scene) write(name string, data []byte) {
	s.Helper()
	s.must(os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	s.must(os.WriteFile(s.path(name), data, 0o644))
}

func (s *scene) copyFolder(from, to string) {
	s.Helper()
	s.must(os.CopyFS(s.path(to), os.DirFS(filepath.Join("..", "testdata", from))))
}

// age dates a file's last change back.
func (s *scene) age(name string, by time.Duration) {
	s.Helper()
	s.must(os.Chtimes(s.path(name), time.Time{}, time.Now().Add(-by)))
}

func (s *scene) node(path string) *layout.Node {
	s.Helper()
	node, err := s.tree.Follow(path)
	s.must(err)
	return node
}

func (s *scene) read(path string) []byte {
	s.Helper()
	data, err := readWhole(s.node(path))
	s.must(err)
	return data
}

func (s *scene) want(path string, want []byte) {
	s.Helper()
	if got := s.read(path); !bytes.Equal(got, want) {
		s.Errorf("%s has %d bytes that are not the %d expected", path, len(got), len(want))
	}
}

func (s *scene) wantError(path, errno string) {
	s.Helper()
	if err := checkFailure(s.tree, path, errno); err != nil {
		s.Errorf("%s: %v", path, err)
	}
}

func (s *scene) wantNames(path string, names ...string) {
	s.Helper()
	if err := checkNames(s.node(path), names); err != nil {
		s.Errorf("%q: %v", path, err)
	}
}

// wantProblems with no words wants none.
func (s *scene) wantProblems(words ...string) {
	s.Helper()
	text := string(s.read("problems.txt"))
	if err := checkMentions(text, words); err != nil || len(words) == 0 && text != "" {
		s.Errorf("problems.txt is %q, want %q", text, words)
	}
}

func (s *scene) wantTrains(path string, want ...uint64) {
	s.Helper()
	raw := s.read(path + "train_ids.raw")
	got := make([]uint64, len(raw)/8)
	_, err := binary.Decode(raw, binary.LittleEndian, got)
	s.must(err)
	if !slices.Equal(got, want) {
		s.Errorf("the trains are %v, want %v", got, want)
	}
}

func (s *scene) xattr(path, name string) string {
	s.Helper()
	xattrs, err := s.node(path).Xattrs()
	s.must(err)
	for _, xattr := range xattrs {
		if xattr.Name == name {
			return xattr.Value
		}
	}
	s.Fatalf("%q has no %s", path, name)
	return ""
}

func (s *scene) generation() string { return s.xattr("", "user.generation") }

// wantOldOrStale reads a node from before a change, and reports whether it still has its bytes.
func (s *scene) wantOldOrStale(node *layout.Node, old []byte) bool {
	s.Helper()
	got, err := readWhole(node)
	if err == nil && !bytes.Equal(got, old) || err != nil && errnoName(err) != "ESTALE" {
		s.Errorf("%s has neither its old bytes nor ESTALE: %v", node.Path(), err)
	}
	return err == nil
}

// markHeld sets the flag that a writer sets in a version 0 superblock, which has no checksum.
func markHeld(file []byte) []byte {
	held := slices.Clone(file)
	held[20] = 1
	return held
}

func trainsFrom(first uint64, count int) []uint64 {
	trains := make([]uint64, count)
	for i := range trains {
		trains[i] = first + uint64(i)
	}
	return trains
}
