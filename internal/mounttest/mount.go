package mounttest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// Daemon is a process that serves a mount at Root, until the test ends.
type Daemon struct {
	*Process
	Root string
}

// Mount runs `runfs mount` with these flags and SOURCEs, and a new mountpoint.
func Mount(t testing.TB, args ...string) *Daemon {
	t.Helper()
	root := Mountpoint(t)
	return Serve(t, root, Command(t, slices.Concat([]string{"mount"}, args, []string{root})...))
}

// Mountpoint returns a path that does not exist yet. What is mounted there is removed with the test.
func Mountpoint(t testing.TB) string {
	t.Helper()
	NeedFUSE(t)
	root := filepath.Join(TempDir(t), "mnt")
	t.Cleanup(func() {
		for range Mounts(t, root) {
			if unix.Unmount(root, unix.MNT_DETACH) != nil {
				_ = exec.Command("fusermount3", "-uz", root).Run()
			}
		}
	})
	return root
}

// Serve starts a command that mounts at root, and waits until it says so.
func Serve(t testing.TB, root string, cmd *exec.Cmd) *Daemon {
	t.Helper()
	d := &Daemon{Process: Start(t, cmd), Root: root}
	Eventually(t, "the mount is ready", func() bool { return d.Exited() || strings.Contains(d.Stdout(), "Mounted at ") })
	if d.Exited() {
		t.Fatalf("%v did not mount: %s%s", cmd.Args, d.Stdout(), d.Stderr())
	}
	return d
}

// Path returns the absolute path of a file in the mount.
func (d *Daemon) Path(elements ...string) string {
	return filepath.Join(append([]string{d.Root}, elements...)...)
}

// Counter returns a number from a group of .runfs/status.json.
func (d *Daemon) Counter(t testing.TB, group, name string) int64 {
	t.Helper()
	text, err := os.ReadFile(d.Path(".runfs/status.json"))
	if err != nil {
		t.Fatal(err)
	}
	var groups map[string]json.RawMessage
	var counters map[string]int64
	if json.Unmarshal(text, &groups) != nil || json.Unmarshal(groups[group], &counters) != nil {
		t.Fatalf("no counters of %s in %s", group, text)
	}
	value, ok := counters[name]
	if !ok {
		t.Fatalf("no counter %s.%s in %s", group, name, text)
	}
	return value
}

// Mounts returns what is mounted on a folder, from the bottom up.
func Mounts(t testing.TB, folder string) []*mountinfo.Info {
	t.Helper()
	mounts, err := mountinfo.GetMounts(func(m *mountinfo.Info) (skip, stop bool) { return m.Mountpoint != folder, false })
	if err != nil {
		t.Fatal(err)
	}
	return mounts
}

func mayMount() bool {
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && sets[0].Effective&(1<<unix.CAP_SYS_ADMIN) != 0
}
