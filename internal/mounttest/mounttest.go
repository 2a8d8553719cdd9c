// Package mounttest builds runfs and runs it as a subprocess, for tests. A process
// that serves a mount must not use it, and one that hangs must be killed from outside.
package mounttest

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// scratch holds the binary, while Main runs.
var scratch string

// Main runs a package's tests and removes the binary. Call it from TestMain.
func Main(m *testing.M) {
	var err error
	if scratch, err = publicTempDir(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	os.RemoveAll(scratch)
	os.Exit(code)
}

// Binary returns the path of runfs, built once, and with -race if the test was.
func Binary(t testing.TB) string {
	t.Helper()
	if scratch == "" {
		t.Fatal("call mounttest.Main from TestMain")
	}
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "runfs")
	args := []string{"build", "-buildvcs=false", "-ldflags=-w", "-o", path}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if output, err := exec.Command("go", append(args, "runfs/cmd/runfs")...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building runfs: %w\n%s", err, output)
	}
	// go test caches a result by the files that the test looked at, and cannot see the compiler's.
	return path, filepath.WalkDir(Path(), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" {
			return fs.SkipDir
		}
		if strings.HasSuffix(name, ".go") || strings.HasSuffix(name, ".s") {
			_, _ = os.Stat(name)
		}
		return nil
	})
})

var moduleRoot = func() string {
	folder, _ := os.Getwd()
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
	}
	return folder
}()

// Path returns the absolute path of a file of the repository, such as "testdata/demo/r0042".
func Path(elements ...string) string {
	return filepath.Join(append([]string{moduleRoot}, elements...)...)
}

// Missing skips a test for what this machine lacks, or fails it if CI is "true".
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// NeedPrograms is Missing unless the programs are on PATH.
func NeedPrograms(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			Missing(t, "%v", err)
		}
	}
}

// NeedFUSE is Missing unless this user can expect to mount.
func NeedFUSE(t testing.TB) {
	t.Helper()
	device, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	if err != nil {
		Missing(t, "FUSE is not available: %v", err)
	}
	device.Close()
	if os.Geteuid() != 0 {
		NeedPrograms(t, "fusermount3")
	} else if !mayMount() {
		Missing(t, "FUSE is not available: root lacks CAP_SYS_ADMIN")
	}
}

// NeedRoot is Missing unless the test can act as other users.
func NeedRoot(t testing.TB) {
	t.Helper()
	if os.Geteuid() != 0 {
		Missing(t, "acting as another user needs root")
	}
}

// TempDir is like t.TempDir, but other users can enter it, and its path has no symlinks.
func TempDir(t testing.TB) string {
	t.Helper()
	folder, err := publicTempDir()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(folder) })
	return folder
}

func publicTempDir() (string, error) {
	folder, err := os.MkdirTemp("", "runfs-test-")
	if err != nil {
		return "", err
	}
	if err := os.Chmod(folder, 0o755); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(folder)
}

// Eventually polls until a condition holds, and fails the test if that takes too long.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Timeout / 2); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
