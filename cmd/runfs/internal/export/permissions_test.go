package export

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"runfs/layout"
)

func TestExportIsNoMoreOpenThanItsSources(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o002))
	for _, c := range []struct {
		changed    string
		mode, want fs.FileMode
	}{
		{"master.h5", 0o664, 0o664},
		{"master.h5", 0o444, 0o644},
		{"master.h5", 0o640, 0o640},
		{"master.h5", 0o600, 0o600},
		{"data.h5", 0o600, 0o600}, // behind a link
		{".", 0o750, 0o660},
		{".", 0o700, 0o600},
		{"..", 0o700, 0o664}, // DEST is in there too
	} {
		source := copyOf(t, testdata+"field/linked")
		check(os.Chmod(filepath.Join(source, c.changed), c.mode))
		wantModes(t, source, c.want)
	}
}

func TestAnotherGroupGetsNothingOfTheSourcesGroup(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o002))
	source := copyOf(t, testdata+"field/linked")
	if err := os.Chown(source+"/data.h5", -1, 54321); err != nil {
		if os.Getenv("CI") == "" {
			t.Skip("only root can give a file to any group")
		}
		t.Fatal(err)
	}
	wantModes(t, source, 0o644)
	check(os.Chmod(source+"/data.h5", 0o660))
	wantModes(t, source, 0o600)
}

// wantModes exports the master file in source, whole and as one file, to beside that folder.
func wantModes(t *testing.T, source string, want fs.FileMode) {
	t.Helper()
	opened := &Opened{}
	tree := must(layout.Open([]string{source + "/master.h5"}, layout.Options{Format: "npy", Opened: opened.Add}))
	defer tree.Close()
	for _, path := range []string{"", "entry/data_000001/data.npy"} {
		dest := filepath.Join(filepath.Dir(source), "out")
		must(try(t, tree, path, dest, Options{Opened: opened}))
		check(filepath.WalkDir(dest, func(name string, entry fs.DirEntry, err error) error {
			want := want
			if entry.IsDir() {
				want |= want & 0o444 >> 2
			}
			if got := must(entry.Info()).Mode().Perm(); got != want && entry.Type() != fs.ModeSymlink {
				t.Errorf("%s has the mode %04o, want %04o", name, got, want)
			}
			return err
		}))
		check(os.RemoveAll(dest))
	}
}
