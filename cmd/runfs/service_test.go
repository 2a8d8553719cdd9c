package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"runfs/internal/mounttest"
	"runfs/layout"
)

// wantLine checks that one line of a text has all the parts.
func wantLine(t *testing.T, text string, parts ...string) {
	t.Helper()
	for line := range strings.Lines(text) {
		if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) }) {
			return
		}
	}
	t.Errorf("no line has all of %q in\n%.3000s", parts, text)
}

func ownVersion(t *testing.T) string { return strings.Fields(runfs(t, "version").Stdout)[1] }

func TestLogSaysWhenAndWhyAMountStops(t *testing.T) {
	version := "version=" + ownVersion(t)
	for reason, stop := range map[string]func(*mounttest.Daemon){
		"INFO reason=SIGTERM":   func(d *mounttest.Daemon) { noError(t, d.Signal(syscall.SIGTERM)) },
		"INFO reason=unmounted": func(d *mounttest.Daemon) { mounttest.Output(t, mounttest.Command(t, "unmount", d.Root)) },
		`WARN reason="SIGHUP`:   func(d *mounttest.Daemon) { noError(t, d.Signal(syscall.SIGHUP)) },
	} {
		root := mounttest.Mountpoint(t)
		// The tests may run under nohup.
		d := mounttest.Serve(t, root, exec.Command("env", "--default-signal=HUP", "-u", "NOTIFY_SOCKET", mounttest.Binary(t), "mount", demoRun, root))
		stop(d)
		wantCleanExit(t, d)
		wantLine(t, d.Stderr(), "level=INFO msg=started", version, "mountpoint="+root, demoRun)
		wantLine(t, d.Stderr(), append(strings.Fields(reason), "msg=stopped", version)...)
	}
}

func TestDaemonOutlivesSIGHUPAndOpensItsLogAgain(t *testing.T) {
	root, folder := mounttest.Mountpoint(t), t.TempDir()
	mounttest.Output(t, mounttest.Shell(t, folder, `env --default-signal=HUP runfs mount --daemon --log-file log "$1" "$2"
		mv log log.1; kill -HUP "$(grep -oP 'pid=\K\d+' log.1)"`, demoRun, root))
	hasLogged := func(text string) func() bool {
		return func() bool {
			log, _ := os.ReadFile(filepath.Join(folder, "log"))
			return bytes.Contains(log, []byte(text))
		}
	}
	mounttest.Eventually(t, "the new log tells of the signal", hasLogged("SIGHUP"))
	wantFrames(t, "the daemon", readFile(t, filepath.Join(root, framesNPY)))
	mounttest.Output(t, mounttest.Command(t, "unmount", root))
	mounttest.Eventually(t, "the daemon has stopped", hasLogged("reason=unmounted"))
}

// asService makes a command notify a socket of the test's, and returns a check of the next message.
func asService(t *testing.T, cmd *exec.Cmd) (hear func(want string)) {
	path := filepath.Join(mounttest.TempDir(t), "notify")
	socket, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: path})
	noError(t, err)
	t.Cleanup(func() { socket.Close() })
	cmd.Env = append(cmd.Environ(), "NOTIFY_SOCKET="+path)
	return func(want string) {
		t.Helper()
		noError(t, socket.SetReadDeadline(time.Now().Add(mounttest.Timeout/2)))
		message := make([]byte, 100)
		if n, err := socket.Read(message); err != nil || string(message[:n]) != want {
			t.Fatalf("want %s, heard %q, %v", want, message[:max(n, 0)], err)
		}
	}
}

// startUnit runs the ExecStart of the package's unit, as systemd would.
func startUnit(t *testing.T, arguments ...string) (*mounttest.Process, func(string)) {
	line := regexp.MustCompile(`(?m)^ExecStart=/usr/bin/runfs (.*) \$ARGUMENTS$`).FindSubmatch(readFile(t, mounttest.Path("packaging/runfs@.service")))
	if line == nil {
		t.Fatal("the unit has no such ExecStart")
	}
	cmd := exec.Command("env", slices.Concat([]string{"--default-signal=HUP", mounttest.Binary(t)}, strings.Fields(string(line[1])), arguments)...)
	hear := asService(t, cmd)
	p := mounttest.Start(t, cmd)
	hear("READY=1")
	return p, hear
}

func TestUnitIsReadyReloadsAndIsUpgraded(t *testing.T) {
	mounttest.NeedRoot(t)
	root, source := mounttest.Mountpoint(t), copyOf(t, demoRun)
	old, hearOld := startUnit(t, source, root)
	wantFrames(t, "a guest, as soon as it is ready", []byte(catAsGuest(t, filepath.Join(root, framesNPY)).Stdout))
	noError(t, old.Signal(syscall.SIGHUP))
	mounttest.Eventually(t, "the reload is logged", func() bool { return strings.Contains(old.Stderr(), "going on after SIGHUP") })

	file := openFile(t, filepath.Join(root, framesNPY))
	mounttest.Output(t, mounttest.Command(t, "unmount", "--lazy", root))
	next, hearNext := startUnit(t, source, root)
	wantFrames(t, "a file from before the upgrade", readFile(t, fmt.Sprint("/proc/self/fd/", file.Fd())))
	file.Close()
	hearOld("STOPPING=1")
	if old.Wait().Code != 0 {
		t.Errorf("systemd would restart the old instance: %+v", old.Wait())
	}
	wantFrames(t, "the next instance", readFile(t, filepath.Join(root, framesNPY)))
	noError(t, next.Signal(syscall.SIGTERM))
	hearNext("STOPPING=1")
	wantCleanExit(t, &mounttest.Daemon{Process: next, Root: root})
}

func TestServerIsAService(t *testing.T) {
	cmd := mounttest.Command(t, "serve", "--listen", "127.0.0.1:0", demoRun)
	hear := asService(t, cmd)
	p := mounttest.Start(t, cmd)
	hear("READY=1")
	noError(t, p.Signal(syscall.SIGTERM))
	hear("STOPPING=1")
	wantLine(t, p.Wait().Stderr, "msg=started", "address=127.0.0.1:")
	wantLine(t, p.Stderr(), "msg=stopped", "reason=SIGTERM")
}

func TestMountFromTheFstabLine(t *testing.T) {
	mounttest.NeedRoot(t)
	mounttest.NeedFUSE(t)
	mounttest.NeedPrograms(t, "mount.fuse3", "unshare", "setpriv", "findmnt")
	// mount(8) looks for runfs on the standard PATH, which a namespace of the test's own may change.
	const script = `mount --bind "$(dirname "$0")" /usr/local/bin
		mkdir mnt proc raw; cp -Rp "$2" raw/; chmod -R a+rX .
		sed "s|/mnt/runs|$PWD/mnt|; s|/data|$PWD|g; s|/var/log|$PWD|" "$1" > fstab
		trap 'umount -l mnt 2>/dev/null || true' EXIT
		mount -T fstab "$PWD/mnt"; mount -T fstab -a; findmnt -no FSTYPE mnt >&2
		setpriv --reuid 65534 --regid 65534 --clear-groups cat "mnt/r0042/$3"
		umount mnt
		mount -t fuse.runfs -o ro,format=zarr,x-systemd.automount "$PWD/raw/r0042" mnt; ls "mnt/$(dirname "$3")" >&2
		umount mnt
		if mount -t fuse.runfs -o cache_sise=1G "$PWD/raw" mnt; then exit 1; fi
		cat runfs.log >&2`
	result := mounttest.Run(t, mounttest.Shell(t, mounttest.TempDir(t), `unshare --mount sh -ec "$@"`,
		script, mounttest.Binary(t), mounttest.Path("packaging/fstab"), copyOf(t, demoRun), framesNPY))
	wantFrames(t, "a guest", []byte(result.Stdout))
	wantText(t, result.Stderr, "fuse.runfs\n", "data.zarr\n", "unknown flag: --cache-sise", "msg=started")
	if result.Code != 0 || strings.Contains(result.Stderr, "data.npy\n") {
		t.Errorf("exit code %d: %s", result.Code, result.Stderr)
	}
}

func TestEachUserReadsTheirOwnCausesAndIsCounted(t *testing.T) {
	mounttest.NeedRoot(t)
	const ada, bob = 60001, 60002
	source, metrics := filepath.Dir(damagedCopy(t)), filepath.Join(mounttest.TempDir(t), "runs.prom")
	mounttest.Output(t, mounttest.Shell(t, source, `mkdir -m 755 linked; cp types.h5 ../hidden.h5; chmod 600 ../hidden.h5; ln -s ../../hidden.h5 linked/x.h5`))
	noError(t, os.Chown(filepath.Dir(metrics), 0, 4242))
	d := mounttest.Mount(t, "--allow-other", "--allow-path", filepath.Dir(source), "--metrics-file", metrics, source)
	as := func(uid uint32, script string) mounttest.Result {
		return mounttest.Run(t, mounttest.As(mounttest.Shell(t, d.Path("tree.h5/entry"), script), uid))
	}
	own := map[uint32]string{
		ada: as(ada, `cat image/@roi=99/data.npy || cat ../../linked/x.h5/@info.json || cd image/stats && cat @errors.log`).Stdout,
		bob: as(bob, `cat image/data.npy >/dev/null || cat @errors.log`).Stdout,
		0:   as(0, `ls image/@dtype=zz || cat ../../@errors.log`).Stdout,
	}
	for uid, cause := range map[uint32]string{ada: "@roi=99: 99 is outside", bob: "damaged", 0: `"zz" is not`} {
		for reader, log := range own {
			if strings.Contains(log, cause) != (reader == uid) {
				t.Errorf("user %d caused %q, and user %d reads:\n%s", uid, cause, reader, log)
			}
		}
		wantLine(t, string(readFile(t, d.Path(".runfs/errors.log"))), fmt.Sprintf(" uid=%d ", uid), cause)
	}
	wantLine(t, own[ada], "linked/x.h5", "permission denied")
	if strings.Contains(own[ada], source) {
		t.Errorf("a refusal names a file behind it:\n%s", own[ada])
	}
	wantLine(t, d.Stderr(), "level=ERROR", "uid=60002", "damaged")
	wantLine(t, d.Stderr(), "level=INFO", "uid=60001", "@roi=99")

	// The two share one name in the kernel.
	loop := func(uid uint32) *mounttest.Process {
		return mounttest.Start(t, mounttest.As(mounttest.Shell(t, d.Root, `for i in {1..200}; do read -r line < @errors.log; echo "$line"; done | sort -u`), uid))
	}
	for uid, p := range map[uint32]*mounttest.Process{ada: loop(ada), bob: loop(bob)} {
		if result := p.Wait(); result.Code != 0 || result.Stdout == "" || !strings.HasPrefix(own[uid], result.Stdout) {
			t.Errorf("beside another reader, user %d got %+v", uid, result)
		}
	}

	for _, path := range []string{d.Path(".runfs/status.json"), d.Path(".runfs/metrics.txt"), metrics} {
		wantRefused(t, catAsGuest(t, path))
	}
	wantLine(t, catAsGuest(t, metrics, 4242).Stdout, `runfs_build_info{version="`+ownVersion(t)+`",daemon="runs"} 1`)
	size := len(catAsGuest(t, d.Path("tree.h5/entry/image/info.json")).Stdout)
	var status struct {
		Version string
		Errors  int
		Users   map[uint32]map[string]int
	}
	noError(t, json.Unmarshal(readFile(t, d.Path(".runfs/status.json")), &status))
	if users := status.Users; status.Version != ownVersion(t) || size == 0 || users[mounttest.Nobody]["bytes_read"] != size ||
		users[ada]["errors"] != 0 || users[ada]["bad_requests"] == 0 || users[bob]["errors"] == 0 || users[bob]["errors"] != status.Errors {
		t.Errorf("a guest read %d bytes, and the status is %+v", size, status)
	}
	wantText(t, string(readFile(t, d.Path(".runfs/metrics.txt"))), `runfs_user_bytes_read_total{uid="65534"} `+strconv.Itoa(size)+"\n")
}

func TestMetricsFileIsTheLatestDaemons(t *testing.T) {
	path := filepath.Join(t.TempDir(), "runs.prom")
	start := func(version string) *metricsFile {
		tree, err := layout.Open([]string{demoRun}, layout.Options{Version: version})
		noError(t, err)
		t.Cleanup(tree.Close)
		file, err := newMetricsFile(path, tree)
		noError(t, err)
		file.start(slog.Default())
		return file
	}
	old := start("1")
	next := start("2")
	noError(t, next.write())
	old.stop()
	wantText(t, string(readFile(t, path)), `version="2"`)
	next.stop()
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) > 0 {
		t.Errorf("they left %v", left)
	}
	wantFailure(t, runfs(t, "serve", "--metrics-file", "/nonexistent/runs.prom", demoRun), exitFailure, "cannot write the metrics")
}
