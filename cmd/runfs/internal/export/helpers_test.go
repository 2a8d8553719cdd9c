package export

import (
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"runfs/internal/format"
	"runfs/layout"
)

const (
	testdata = "../../../../testdata/"
	demoRun  = testdata + "demo/r0042"
	detector = "sources/SPB_DET_AGIPD1M-1/DET/0CH0:xtdf"
	motor    = "sources/SPB_IRU_MOTORS/MDL/SAMPLE_X/actualPosition.value"
	refresh  = time.Millisecond
)

var (
	NPY, Raw        = format.NPYFormat, format.RawFormat
	CSV, TIFF, Zarr = must(format.Named("csv")), must(format.Named("tiff")), must(format.Named("zarr"))
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func open(t *testing.T, source string) *layout.Tree {
	tree := must(layout.Open([]string{source}, layout.Options{Refresh: refresh, Format: "npy", Log: slog.New(slog.DiscardHandler)}))
	t.Cleanup(tree.Close)
	return tree
}

func try(t *testing.T, tree *layout.Tree, path, dest string, opts Options) (warnings string, err error) {
	if top, err := tree.Follow(path); err == nil && top.Kind() == layout.Folder && opts.Format != nil {
		path += "/@format=" + opts.Format.Name
	}
	plan, err := Prepare(t.Context(), tree, path, dest, opts)
	if err != nil {
		return "", err
	}
	lines, err := plan.Run(t.Context())
	return strings.Join(lines, "\n"), err
}

// exported makes an export under a new name, and returns where it is.
func exported(t *testing.T, tree *layout.Tree, path string, form *format.Format) (dest, warnings string) {
	t.Helper()
	dest = filepath.Join(t.TempDir(), "out")
	warnings, err := try(t, tree, path, dest, Options{Format: form})
	if err != nil {
		t.Fatal(err)
	}
	wantNames(t, filepath.Dir(dest), "out")
	return dest, warnings
}

func namesIn(folder string) (names []string) {
	for _, entry := range must(os.ReadDir(folder)) {
		names = append(names, entry.Name())
	}
	return names
}

func wantNames(t *testing.T, folder string, want ...string) {
	t.Helper()
	slices.Sort(want)
	if diff := cmp.Diff(want, namesIn(folder)); diff != "" {
		t.Errorf("%s: %s", folder, diff)
	}
}

func wantMentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %q", part, text)
		}
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error about %q", parts)
	}
	wantMentions(t, err.Error(), parts...)
}

func contentOf(name string) string { return string(must(os.ReadFile(name))) }

// wantSameAsTree compares each file with the tree's, which layout's tests compare with other readers.
func wantSameAsTree(t *testing.T, tree *layout.Tree, path, dest string) {
	t.Helper()
	files := 0
	check(filepath.WalkDir(dest, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		files++
		node := must(tree.Follow(path + strings.TrimPrefix(name, dest)))
		want := make([]byte, node.Size())
		if n, err := node.ReadAtContext(t.Context(), want, 0); n < len(want) {
			return err
		}
		if contentOf(name) != string(want) {
			t.Errorf("%s differs from %s", name, node.Path())
		}
		if got := must(entry.Info()).ModTime(); got.Unix() != node.ModTime().Unix() {
			t.Errorf("%s is of %v, want %v", name, got, node.ModTime())
		}
		return nil
	}))
	if files == 0 {
		t.Errorf("%s has no files", dest)
	}
}

// copyOf returns a copy of a folder of fixtures that a test may change.
func copyOf(t *testing.T, folder string) string {
	name := filepath.Join(t.TempDir(), filepath.Base(folder))
	check(os.CopyFS(name, os.DirFS(folder)))
	return name
}
