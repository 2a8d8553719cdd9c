package export

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"runfs/layout"
)

// midway has an export do something once, when its first bytes are written.
func midway(action func()) Options {
	once := sync.OnceFunc(action)
	return Options{Jobs: 1, Progress: func(int64, int64) { once() }}
}

func write(name, content string) {
	check(os.MkdirAll(filepath.Dir(name), 0o777))
	check(os.WriteFile(name, []byte(content), 0o666))
}

func TestNothingIsOverwrittenUnasked(t *testing.T) {
	tree, folder := open(t, demoRun), t.TempDir()
	write(folder+"/data.npy", "mine")
	check(os.Symlink("elsewhere", folder+"/dangling"))
	for _, c := range [][2]string{
		{motor + "/data.npy", "data.npy"},
		{motor + "/data.npy", "."},
		{motor + "/data.npy", "dangling"},
		{motor, "data.npy"},
		{motor, "."},
	} {
		if _, err := Prepare(t.Context(), tree, c[0], folder+"/"+c[1], Options{}); !errors.Is(err, fs.ErrExist) {
			t.Errorf("%s to %s: %v", c[0], c[1], err)
		}
	}

	// A name that is taken meanwhile also takes back those already in place.
	folder = t.TempDir()
	_, err := try(t, tree, motor, folder, midway(func() { write(folder+"/counts.npy", "mine") }))
	wantError(t, err, "counts.npy", "--force")
	wantNames(t, folder, "counts.npy")
	if contentOf(folder+"/counts.npy") != "mine" {
		t.Error("overwritten")
	}
}

func TestForceReplacesOnlyWhatItWrites(t *testing.T) {
	tree, folder, outside := open(t, demoRun), t.TempDir(), t.TempDir()
	write(folder+"/notes.txt", "mine")
	write(folder+"/frames/00000099.tif", "from a longer export")
	write(outside+"/file", "mine")
	check(os.Symlink(outside+"/file", folder+"/info.json"))
	must(try(t, tree, detector+"/image.data/@id=10000/@entries=0", folder, Options{Format: TIFF, Force: true}))
	wantNames(t, folder, "notes.txt", "frames", "entry_train_ids.npy", "train_ids.npy", "counts.npy", "info.json")
	wantNames(t, folder+"/frames", "00000000.tif")
	if contentOf(outside+"/file") != "mine" {
		t.Error("wrote through a symlink")
	}

	check(unix.Mkfifo(folder+"/pipe", 0o666))
	_, err := try(t, tree, "info.txt", folder+"/pipe", Options{Force: true})
	wantError(t, err, "not a regular file")
	write(folder+"/info.txt/precious", "mine")
	_, err = try(t, tree, "info.txt", folder, Options{Force: true})
	wantError(t, err, "is a folder")
	_, err = try(t, tree, "info.txt", folder+"/absent/", Options{})
	wantError(t, err, "cannot write to")
}

func TestDestinationsThatAreNotFiles(t *testing.T) {
	tree := open(t, demoRun)
	for dest, cause := range map[string]string{"-": "runfs cat", "/dev/stdin": "runfs cat", "s3://bucket/out": "not a URL"} {
		// Prepare writes nothing.
		_, err := Prepare(t.Context(), tree, "info.txt", dest, Options{})
		wantError(t, err, cause)
	}
}

func TestWhatCouldBeMisreadGetsAWarning(t *testing.T) {
	tree, folder := open(t, demoRun), t.TempDir()
	for range 2 {
		if warnings := must(try(t, tree, motor, folder, Options{Force: true})); warnings != "" {
			t.Errorf("nothing is left over, but: %s", warnings)
		}
	}
	warnings := must(try(t, tree, motor+"/@index=5:7", folder, Options{Format: CSV, Force: true}))
	wantMentions(t, warnings, "not part of this export: data.npy, entry_train_ids.npy")
}

func TestAFileIsNotNamedAsAnotherFormat(t *testing.T) {
	tree, folder := open(t, demoRun), t.TempDir()
	_, err := try(t, tree, motor+"/data.npy", folder+"/x.raw", Options{})
	wantError(t, err, "x.raw would hold the .npy format")
	if left := must(os.ReadDir(folder)); len(left) > 0 {
		t.Errorf("it wrote %v", left)
	}
	must(try(t, tree, motor+"/data.npy", folder+"/x.bak", Options{}))
}

func TestSourceIsNeverWritten(t *testing.T) {
	run, folder := copyOf(t, demoRun), t.TempDir()
	before := namesIn(run)
	check(os.Symlink(run, folder+"/link"))
	for _, dest := range []string{run, run + "/new", folder + "/link/new", folder + "/link/../r0042/new"} {
		_, err := try(t, open(t, run), motor, dest, Options{Force: true})
		wantError(t, err, "inside the SOURCE")
	}
	wantNames(t, run, before...)

	// The file has a group of this name.
	file := folder + "/a/links.h5"
	write(file, contentOf(testdata+"export/links.h5"))
	for path, dest := range map[string]string{"": folder, "a/values/data.h5": file} {
		_, err := try(t, open(t, file), path, dest, Options{Force: true})
		wantError(t, err, "would destroy the SOURCE")
	}
}

func TestInterruptedExportLeavesNothing(t *testing.T) {
	for _, path := range []string{"ramp", "ramp/data.npy"} {
		folder := t.TempDir()
		write(folder+"/out", "older")
		ctx, cancel := context.WithCancel(t.Context())
		opts := midway(func() {
			// This is what a kill would leave.
			check(filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
				if err == nil && entry.Type().IsRegular() && name != folder+"/out" && !strings.HasSuffix(name, ".partial") {
					t.Errorf("%s looks whole", name)
				}
				return err
			}))
			cancel()
		})
		opts.Force = true
		_, err := must(Prepare(t.Context(), open(t, testdata+"export/large.h5"), path, folder+"/out", opts)).Run(ctx)
		wantError(t, err, "interrupted")
		wantNames(t, folder, "out")
		if contentOf(folder+"/out") != "older" {
			t.Error("the older file is gone")
		}
	}
}

func TestUnreadableDataFailsTheExport(t *testing.T) {
	damaged, folder := filepath.Join(t.TempDir(), "damaged.h5"), t.TempDir()
	write(damaged, string(bytes.Replace(must(os.ReadFile(testdata+"export/large.h5")), []byte("0123456789"), []byte("0123456780"), 1)))
	_, err := try(t, open(t, damaged), "", folder+"/out", Options{})
	wantError(t, err, "checked/data.npy", "damaged.h5")
	wantNames(t, folder)

	lost := open(t, testdata+"runs/faults/r0022")
	_, err = try(t, lost, "", folder, Options{})
	wantError(t, err, "RAW-R0022-DET00-S00001.h5")
	wantNames(t, folder)
	_, warnings := exported(t, lost, "@partial", NPY)
	wantMentions(t, warnings, "problems.txt")
}

func TestChangeDuringExportIsAnError(t *testing.T) {
	run, folder := copyOf(t, demoRun), t.TempDir()
	last := run + "/RAW-R0042-AGIPD00-S00002.h5"
	check(os.Rename(last, last+".later"))
	_, err := try(t, open(t, run), "", folder, midway(func() {
		check(os.Rename(last+".later", last))
		time.Sleep(10 * refresh)
	}))
	if !errors.Is(err, layout.ErrChanged) {
		t.Errorf("a run that grew: %v", err)
	}

	plain := copyOf(t, testdata+"export")
	_, err = try(t, open(t, plain), "large.h5", folder, midway(func() {
		write(plain+"/new", contentOf(plain+"/large.h5"))
		check(os.Rename(plain+"/new", plain+"/large.h5"))
		time.Sleep(10 * refresh)
	}))
	if !errors.Is(err, layout.ErrChanged) {
		t.Errorf("a file that was replaced: %v", err)
	}
	wantNames(t, folder)
}
