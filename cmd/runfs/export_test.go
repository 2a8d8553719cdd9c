package main

import (
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"runfs/internal/mounttest"
)

func TestExportCommand(t *testing.T) {
	dest := filepath.Join(t.TempDir(), "out")
	wantText(t, onTerminal(t, mounttest.Command(t, "export", demoRun, "aliases/frames", dest)), "Exporting [", "100%")
	wantFrames(t, "export", readFile(t, dest+"/data.npy"))
	wantFailure(t, runfs(t, "export", demoRun, "aliases/frames", dest), exitFailure, "--force")

	result := runfs(t, "export", demoRun, "aliases/motor", dest, "--force", "--format", "tiff")
	if result.Code != 0 || result.Stdout != "" {
		t.Errorf("with --force: %+v", result)
	}
	wantText(t, result.Stderr, "runfs: warning: written as data.npy", "actualPosition.value")

	wantFailure(t, runfs(t, "export", demoRun, "aliases/frame", dest), exitFailure, "frames")
	wantFailure(t, runfs(t, "export", demoRun, ".", dest, "--format", "hdf"), exitUsage, "zarr")
	wantFailure(t, runfs(t, "export", demoRun, dest), exitUsage, "a DEST")
}

func TestExportJoinsRuns(t *testing.T) {
	dest, runs := filepath.Join(t.TempDir(), "out"), mounttest.Path("testdata/joins/raw")
	if result := runfs(t, "export", runs+"/r0001", runs+"/r0002", "aliases/motor/data.csv", dest); result.Code != 0 || result.Stderr != "" {
		t.Fatalf("%+v", result)
	}
	wantText(t, string(readFile(t, dest)), "\n10010,1", "\n10015,1.25\n10020,2", "\n10023,2.25\n")
}

func TestExportCleansUpOnASignal(t *testing.T) {
	for _, stopping := range []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(stopping) { // as under nohup, which the export then heeds
			t.Run(stopping.String(), func(t *testing.T) { wantCleanExport(t, stopping) })
		}
	}
}

func wantCleanExport(t *testing.T, stopping os.Signal) {
	folder := t.TempDir()
	isStaged := func() bool {
		entries, _ := os.ReadDir(folder)
		return len(entries) > 0
	}
	// Its 256 GiB of holes make thousands of Zarr chunks, which takes long enough.
	sparse := mounttest.Path("testdata/plain/sparse.h5")
	process := mounttest.Start(t, mounttest.Command(t, "export", sparse, "data/@roi=:65536", folder+"/out", "--format", "zarr"))
	mounttest.Eventually(t, "the export has begun", isStaged)
	noError(t, process.Signal(stopping))
	wantFailure(t, process.Wait(), exitFailure, "interrupted")
	if isStaged() {
		t.Error("something was left at DEST")
	}
}
