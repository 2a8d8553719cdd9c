package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"runfs/internal/mounttest"
)

// These run in a run's folder, and leave its bytes alone.
var harmlessCommands = []string{
	`chmod a-w *.h5`,
	`touch -a *.h5`,
	`for f in *.h5; do ln $f $f.link; done`,
	`for f in *.h5; do mv $f $f.moved; done`,
	`mv "$PWD" "$PWD.moved"`,
}

func TestReadersOutliveChmodAndMv(t *testing.T) {
	for _, command := range harmlessCommands {
		t.Run(command, func(t *testing.T) {
			run := copyOf(t, demoRun)
			d := mounttest.Mount(t, "--refresh=1ms", run)
			frames, other := openFile(t, d.Path(framesNPY)), openFile(t, d.Path(framesKey, "data.raw"))
			mapped, err := unix.Mmap(int(other.Fd()), 0, int(sizeOf(t, other)), unix.PROT_READ, unix.MAP_SHARED)
			noError(t, err)
			defer func() { noError(t, unix.Munmap(mapped)) }()

			mounttest.Output(t, mounttest.Shell(t, run, command))
			_, _ = os.ReadDir(d.Root) // brings the refresh; the run may be gone
			// Copied by the kernel, so that a failed page is an error and not SIGBUS.
			copied := filepath.Join(t.TempDir(), "copy")
			noError(t, os.WriteFile(copied, mapped, 0o600))
			npy, err := io.ReadAll(frames)
			noError(t, err)
			wantFrames(t, "an open file", npy)
			if !bytes.HasSuffix(npy, readFile(t, copied)) {
				t.Error("the memory map has other bytes")
			}
		})
	}
}

// rewriteUnderOldMtime changes every byte in place, and leaves only the ctime to tell.
func rewriteUnderOldMtime(t *testing.T, run string) {
	t.Helper()
	paths, err := filepath.Glob(run + "/*.h5")
	noError(t, err)
	for _, path := range paths {
		before, err := os.Stat(path)
		noError(t, err)
		noError(t, os.WriteFile(path, bytes.Repeat([]byte{1}, int(before.Size())), 0o644))
		noError(t, os.Chtimes(path, time.Time{}, before.ModTime()))
	}
}

func TestRewriteUnderTheOldMtimeIsStale(t *testing.T) {
	run := copyOf(t, demoRun)
	d := mounttest.Mount(t, "--direct-io", run)
	frames := openFile(t, d.Path(framesNPY))
	rewriteUnderOldMtime(t, run)
	if _, err := io.ReadAll(frames); !errors.Is(err, syscall.ESTALE) {
		t.Errorf("got %v", err)
	}
}

// exportAround stops an export that has opened its run, for longer than a mount's default refresh.
func exportAround(t *testing.T, change func(run string)) (result mounttest.Result, dest string) {
	t.Helper()
	for range 20 {
		run, folder := copyOf(t, demoRun), t.TempDir()
		cmd := mounttest.Command(t, "export", "--jobs=1", run, ".", folder+"/out")
		export := mounttest.Start(t, cmd)
		for staged := []os.DirEntry(nil); len(staged) == 0 && !export.Exited(); {
			staged, _ = os.ReadDir(folder)
		}
		_ = cmd.Process.Signal(syscall.SIGSTOP) // it may have ended
		if _, err := os.Stat(folder + "/out"); err == nil {
			_ = cmd.Process.Signal(syscall.SIGCONT)
			continue // too late
		}
		change(run)
		time.Sleep(2100 * time.Millisecond)
		noError(t, cmd.Process.Signal(syscall.SIGCONT))
		return export.Wait(), folder + "/out"
	}
	t.Fatal("no export could be stopped before its end")
	return result, ""
}

func TestExportOutlivesChmodAndMv(t *testing.T) {
	result, dest := exportAround(t, func(run string) {
		mounttest.Output(t, mounttest.Shell(t, run, strings.Join(harmlessCommands, "\n")))
	})
	if result.Code != 0 {
		t.Fatal(result.Stderr)
	}
	wantFrames(t, "the export", readFile(t, filepath.Join(dest, framesNPY)))
}
