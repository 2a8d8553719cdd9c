package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"runfs/internal/mounttest"
)

func wantCleanExit(t *testing.T, d *mounttest.Daemon) {
	t.Helper()
	if result := d.Wait(); result.Code != 0 || len(mounttest.Mounts(t, d.Root)) != 0 {
		t.Errorf("the daemon should unmount and exit with 0: %+v", result)
	}
}

func TestBadMountpoints(t *testing.T) {
	source := copyOf(t, demoRun)
	folder := filepath.Dir(source)
	mounttest.Output(t, mounttest.Shell(t, folder, "touch file; ln -s r0042 link; ln -s loop loop; mkdir -p a/b; ln -s a/b deep"))
	mounttest.Output(t, mounttest.Shell(t, folder, "mkdir -p proc/r0001; touch proc/r0001/data.h5"))
	for _, c := range []struct{ source, mountpoint, cause string }{
		{"r0042", "file", "it is a file"},
		{"r0042", "file/below", "not a directory"},
		{"r0042", "loop", "symbolic links"},
		{"r0042", "", "empty"},
		{"r0042", "proc", "would hide r0001/data.h5"},
		{"r0042", "proc/r0001", "would hide data.h5"},
		{"r0042", "s3://bucket/proc", "is the MOUNTPOINT missing"},
		{"r0042", "r0042", "overlaps"},
		{"r0042", "r0042/new/mnt", "overlaps"},
		{"r0042", ".", "overlaps"},
		{"r0042", "link/new", "overlaps"},
		{"link", "r0042/new", "overlaps"},
		{"r0042", "deep/../../r0042", "overlaps"},
		{"r0042/RAW-R0042-DA01-S00000.h5", "r0042", "overlaps"},
	} {
		cmd := mounttest.Command(t, "mount", c.source, c.mountpoint)
		cmd.Dir = folder
		wantFailure(t, mounttest.Run(t, cmd), exitFailure, c.cause)
	}
	if _, err := os.Stat(filepath.Join(source, "new")); err == nil {
		t.Error("a refused mountpoint was created")
	}
}

func TestSignalsUnmountEvenIfBusy(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		d := mounttest.Mount(t, demoRun)
		file := openFile(t, d.Path(framesNPY))
		noError(t, d.Signal(signal))
		wantCleanExit(t, d)
		if n, err := file.ReadAt(make([]byte, 10), 1<<20); err == nil {
			t.Errorf("read %d bytes with no daemon", n)
		}
	}
}

func TestUnmount(t *testing.T) {
	d := mounttest.Mount(t, demoRun)
	wantFailure(t, runfs(t, "unmount", filepath.Dir(d.Root)), exitFailure, "nothing is mounted")
	wantFailure(t, runfs(t, "mount", demoRun, d.Root), exitFailure, "already mounted")
	file := openFile(t, d.Path(framesNPY))
	wantFailure(t, runfs(t, "unmount", d.Root), exitFailure, "busy", "--lazy")
	file.Close()
	mounttest.Output(t, mounttest.Shell(t, filepath.Dir(d.Root), "ln -s mnt link; runfs unmount link/"))
	wantCleanExit(t, d)
}

func TestUnmountLeavesOtherFileSystemsAlone(t *testing.T) {
	mounttest.NeedRoot(t)
	root := mounttest.Mountpoint(t)
	noError(t, os.Mkdir(root, 0o755))
	noError(t, syscall.Mount("none", root, "tmpfs", 0, ""))
	wantFailure(t, runfs(t, "unmount", "--lazy", root), exitFailure, "tmpfs")
	if len(mounttest.Mounts(t, root)) != 1 {
		t.Error("it was unmounted")
	}
}

func TestLazyUnmountServesItsUsersAndSparesTheNextMount(t *testing.T) {
	for _, ending := range []string{"close", "signal"} {
		old := mounttest.Mount(t, demoRun)
		file := openFile(t, old.Path(framesNPY))
		mounttest.Output(t, mounttest.Command(t, "unmount", "--lazy", old.Root))
		next := mounttest.Serve(t, old.Root, mounttest.Command(t, "mount", demoRun, old.Root))
		wantFrames(t, "a descriptor in a detached mount", readFile(t, fmt.Sprint("/proc/self/fd/", file.Fd())))
		if ending == "close" {
			file.Close()
		} else {
			noError(t, old.Signal(syscall.SIGTERM))
		}
		if result := old.Wait(); result.Code != 0 {
			t.Errorf("the old daemon gave %+v", result)
		}
		wantFrames(t, "the next mount", readFile(t, next.Path(framesNPY)))
	}
}

func TestDeadMountIsCleared(t *testing.T) {
	d := mounttest.Mount(t, "--refresh=1h", demoRun)
	kill := func() {
		_, err := os.Stat(d.Root) // so that the kernel can answer the next one by itself
		noError(t, err)
		noError(t, d.Kill())
		d.Wait()
	}
	kill()
	d = mounttest.Serve(t, d.Root, mounttest.Command(t, "mount", demoRun, d.Root))
	wantFrames(t, "the second mount", readFile(t, d.Path(framesNPY)))
	if n := len(mounttest.Mounts(t, d.Root)); n != 1 {
		t.Errorf("%d mounts are stacked", n)
	}
	kill()
	mounttest.Output(t, mounttest.Command(t, "unmount", d.Root))
	if len(mounttest.Mounts(t, d.Root)) != 0 {
		t.Error("unmount left the dead mount")
	}
}

func TestDaemon(t *testing.T) {
	root, log := mounttest.Mountpoint(t), filepath.Join(t.TempDir(), "log")
	// $(...) would wait for ever if the daemon kept the pipe.
	script := `said=$(runfs mount --daemon --log-level debug --log-file "$1" tree.h5 "$2" 2>&1); echo "$said"; ls "$2"`
	said := mounttest.Output(t, mounttest.Shell(t, filepath.Dir(damagedCopy(t)), script, log, root))
	wantText(t, said, "Mounted at "+root, "entry\n")
	if _, err := os.ReadFile(filepath.Join(root, "entry/image/data.npy")); err == nil {
		t.Error("the damaged chunk was read")
	}
	wantFailure(t, runfs(t, "mount", "--daemon", demoRun, root), exitFailure, "already mounted")
	wantFailure(t, runfs(t, "mount", "--daemon", "--log-file", "/nonexistent/log", demoRun, root), exitFailure, "cannot write the log")

	logged := string(readFile(t, log))
	wantText(t, logged, "entry/image/data.npy")
	pid := regexp.MustCompile(`pid=(\d+)`).FindStringSubmatch(logged)[1]
	mounttest.Output(t, mounttest.Command(t, "unmount", root))
	mounttest.Eventually(t, "the daemon has exited", func() bool {
		status, err := os.ReadFile("/proc/" + pid + "/status")
		return err != nil || strings.Contains(string(status), "zombie")
	})
}

func TestDaemonHoldsNothingOfItsCaller(t *testing.T) {
	mounttest.NeedPrograms(t, "flock")
	root, folder := mounttest.Mountpoint(t), filepath.Dir(copyOf(t, demoRun))
	script := `echo 'beam: [SA1_XTD2_XGM/DOOCS/MAIN:output, data.intensityTD]' > names.yml
		{ flock 9; runfs mount --daemon --refresh 1ms --aliases names.yml --log-level debug --log-file /dev/fd/8 r0042 "$1"; } 8>log 9>lock
		flock -n lock true
		readlink "/proc/$(grep -oP 'pid=\K\d+' log)/cwd"`
	wantText(t, mounttest.Output(t, mounttest.Shell(t, folder, script, root)), "\n/\n")
	// The relative paths still lead where they did.
	wantFrames(t, "the daemon", readFile(t, filepath.Join(root, framesNPY)))
	readFile(t, filepath.Join(root, "aliases/beam/info.json"))
}

func TestExec(t *testing.T) {
	mounttest.NeedFUSE(t)
	execute := func(script string) *mounttest.Process {
		return mounttest.Start(t, mounttest.Command(t, "exec", demoRun, "--", "bash", "-c", `echo "$RUNFS_ROOT" >&2; `+script))
	}
	finish := func(p *mounttest.Process, code int) string {
		result := p.Wait()
		root, _, _ := strings.Cut(result.Stderr, "\n")
		if _, err := os.Stat(root); result.Code != code || !filepath.IsAbs(root) || !os.IsNotExist(err) {
			t.Errorf("want exit code %d and no mountpoint left; got %d, %q, %v", code, result.Code, result.Stderr, err)
		}
		return result.Stdout
	}
	wantFrames(t, "exec", []byte(finish(execute(`cat "$RUNFS_ROOT/`+framesNPY+`"`), 0)))
	finish(execute(`exec 7< "$RUNFS_ROOT/info.txt"; sleep 1 & exit 42`), 42)
	finish(execute(`kill -KILL $$`), 128+9)
	if descriptors := finish(execute(`ls -l /proc/$$/fd/`), 0); strings.Contains(descriptors, "/dev/fuse") || strings.Contains(descriptors, ".h5") {
		t.Errorf("the child has:\n%s", descriptors)
	}
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGQUIT} {
		p := execute(`trap 'cat "$RUNFS_ROOT/info.txt" && exit 7' ` + strconv.Itoa(int(signal)) + `; echo ready; while sleep 0.02; do :; done`)
		mounttest.Eventually(t, "the trap is set", func() bool { return p.Stdout() != "" || p.Exited() })
		noError(t, p.Signal(signal))
		finish(p, 7)
	}
	root := mounttest.Mountpoint(t)
	wantFailure(t, runfs(t, "exec", "--mountpoint", root, demoRun, "--", "no-such-program"), exitNoSuchFile, "no-such-program")
	wantFailure(t, runfs(t, "exec", "--mountpoint", root, demoRun, "--", mounttest.Path("go.mod")), exitCannotRun, "permission denied")
	if len(mounttest.Mounts(t, root)) != 0 {
		t.Error("a command that did not start left a mount")
	}
}

func TestExecDoesNotDoubleCtrlC(t *testing.T) {
	mounttest.NeedFUSE(t)
	screen, terminal := newTerminal(t)
	cmd := mounttest.Command(t, "exec", demoRun, "--", "bash", "-c",
		`trap 'echo INT' INT; trap exit TERM; echo ready; while :; do :; done`)
	cmd.Stdin, cmd.SysProcAttr = terminal, &syscall.SysProcAttr{Setctty: true}
	p := mounttest.Start(t, cmd)
	mounttest.Eventually(t, "the trap is set", func() bool { return p.Stdout() != "" })
	_, err := screen.WriteString("\x03")
	noError(t, err)
	mounttest.Eventually(t, "Ctrl-C arrives", func() bool { return strings.Contains(p.Stdout(), "INT") })
	noError(t, p.Signal(syscall.SIGTERM))
	if got := p.Wait().Stdout; got != "ready\nINT\n" {
		t.Errorf("got %q", got)
	}
}
