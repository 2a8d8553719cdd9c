package fs

import (
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"runfs/internal/mounttest"
	"runfs/layout"
)

func inodeOf(path string) uint64 { return must(os.Lstat(path)).Sys().(*syscall.Stat_t).Ino }

func kernelBefore(major, minor int) bool {
	var name unix.Utsname
	check(unix.Uname(&name))
	running := make([]int, 2)
	must(fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &running[0], &running[1]))
	return slices.Compare(running, []int{major, minor}) < 0
}

func TestAttributes(t *testing.T) {
	m := mountFake(t, cached)
	for path, want := range map[string]os.FileMode{"big": 0o444, "secret": os.ModeDir | 0o555, "secret/link": os.ModeSymlink | 0o777} {
		info := must(os.Lstat(m.Path(path)))
		if info.Mode() != want || !info.ModTime().Equal(time.Unix(1_700_000_000, 5)) {
			t.Errorf("%s: mode %v, time %v", path, info.Mode(), info.ModTime())
		}
		hash := fnv.New64a()
		must(io.WriteString(hash, "/"+path))
		if got := inodeOf(m.Path(path)); got != hash.Sum64()>>1 {
			t.Errorf("%s: inode %d is not the hash of its path", path, got)
		}
	}
	if target, size := must(os.Readlink(m.Path("link"))), must(os.Lstat(m.Path("link"))).Size(); target != "big" || size != 3 {
		t.Errorf("link to %q, of size %d", target, size)
	}
	wantErrno(t, "access to execute", unix.Access(m.Path("big"), unix.X_OK), syscall.EACCES)
	var stat unix.Statfs_t
	if err := unix.Statfs(m.Root, &stat); err != nil || stat.Flags&unix.ST_RDONLY == 0 || stat.Bavail != 0 {
		t.Errorf("statfs: %+v, %v", stat, err)
	}
	if mount := mounttest.Mounts(t, m.Root)[0]; mount.FSType != "fuse.runfs" {
		t.Errorf("the type is %s", mount.FSType)
	}
}

func TestErrorsBecomeErrnosAndAreReported(t *testing.T) {
	m := mountFake(t, cached)
	for i, want := range []syscall.Errno{
		syscall.EACCES, syscall.ESTALE, syscall.ENOENT, syscall.ENOTDIR, syscall.ELOOP, syscall.EINVAL,
		syscall.ENOTSUP, syscall.ERANGE, syscall.EDOM, syscall.ENODATA, syscall.EFBIG,
	} {
		path := "errors/" + strconv.Itoa(i)
		wantErrno(t, path, errorOf(os.Stat(m.Path(path))), want)
		if !strings.Contains(m.Stderr(), path+": made up") {
			t.Errorf("%s was not reported", path)
		}
	}
	wantErrno(t, "opendir", errorOf(os.Open(m.Path("unlistable"))), syscall.EIO)
	wantErrno(t, "a panic", errorOf(os.Stat(m.Path("panics-at-lookup"))), syscall.EIO)
	wantErrno(t, "own mount", errorOf(os.Stat(m.Path("leads-to-own-mount"))), syscall.EIO)
	if !strings.Contains(m.Stderr(), "own mount: "+syscall.ELOOP.Error()) {
		t.Error("the daemon could use its own mount")
	}
}

func TestAbsenceIsNotCached(t *testing.T) {
	m := mountFake(t, cached)
	m.set("version", -1)
	wantErrno(t, "before", errorOf(os.Stat(m.Path("changing"))), syscall.ENOENT)
	m.set("version", 0)
	if _, err := os.Stat(m.Path("changing")); err != nil {
		t.Error(err)
	}
}

func TestShellStaysInAFolderThatChanges(t *testing.T) {
	m := mountFake(t, Options{Timeout: time.Millisecond})
	got := mounttest.Output(t, mounttest.Shell(t, m.Path("growing"),
		`ls | wc -l; printf 7 > "$1/version"; sleep 0.05; ls "$PWD" | wc -l; ls | wc -l; env pwd -P`, m.controls))
	if want := "2000\n2007\n2007\n" + m.Path("growing") + "\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFolderCanBecomeAFile(t *testing.T) {
	m := mountFake(t, Options{Timeout: time.Millisecond})
	must(os.ReadDir(m.Path("turncoat")))
	m.set("version", 1)
	mounttest.Eventually(t, "it is a file", func() bool { return must(os.Stat(m.Path("turncoat"))).Mode().IsRegular() })
}

func TestListingIsStreamedAndResolvesNoChild(t *testing.T) {
	m := mountFake(t, cached)
	folder := open(t, m.Path("many"))
	before := m.counter("resolved")
	if got := must(folder.Readdirnames(5000)); got[0] != "0" || got[4999] != "4999" {
		t.Errorf("listed from %s to %s", got[0], got[4999])
	}
	must(folder.Seek(manyNames, io.SeekStart))
	if got := must(folder.Readdirnames(-1)); !slices.Equal(got, []string{"999999998", "999999999"}) {
		t.Errorf("after a seek: %q", got)
	}
	mounttest.Output(t, mounttest.Shell(t, m.Root, "ls growing"))
	if resolved := m.counter("resolved") - before; resolved > 10 {
		t.Errorf("listing resolved %d paths", resolved)
	}
}

func TestListingIsASnapshotUntilRewound(t *testing.T) {
	m := mountFake(t, cached)
	folder := open(t, m.Path("growing"))
	first := must(folder.Readdirnames(10))
	m.set("version", 5)
	if n := len(first) + len(must(folder.Readdirnames(-1))); n != 2000 {
		t.Errorf("%d names", n)
	}
	must(folder.Seek(0, io.SeekStart))
	if n := len(must(folder.Readdirnames(-1))); n != 2005 {
		t.Errorf("%d names after rewinding", n)
	}
}

func TestListingAgreesWithStatAndLeavesOutImpossibleNames(t *testing.T) {
	m := mountFake(t, cached)
	if got := must(open(t, m.Path("odd-names")).Readdirnames(-1)); !slices.Equal(got, []string{"a", "f"}) {
		t.Errorf("listed %.20q", got)
	}
	buffer := make([]byte, 4096)
	buffer = buffer[:must(unix.Getdents(int(open(t, m.Path("secret")).Fd()), buffer))]
	for _, name := range []string{".", "..", "file"} {
		var entry fuse.DirEntry
		buffer = buffer[entry.Parse(buffer):]
		if want := inodeOf(m.Path("secret", name)); entry.Name != name || entry.Ino != want {
			t.Errorf("got %v, want %s with inode %d", entry, name, want)
		}
	}
}

func TestXattrs(t *testing.T) {
	m := mountFake(t, cached)
	path, buffer := m.Path("attributes"), make([]byte, 64<<10)
	size := must(unix.Listxattr(path, nil))
	listed := strings.Split(string(buffer[:must(unix.Listxattr(path, buffer[:size]))]), "\x00")
	if want := []string{"user.units", "user.empty", "user.largest", fmt.Sprintf("user.%0100d", 0)}; !slices.Equal(listed[:4], want) {
		t.Errorf("listed %q", listed[:4])
	}
	for name, want := range map[string]string{"user.units": "μJ", "user.empty": "", "user.largest": strings.Repeat("v", 64<<10)} {
		if got := buffer[:must(unix.Getxattr(path, name, buffer))]; string(got) != want || must(unix.Getxattr(path, name, nil)) != len(want) {
			t.Errorf("%s is %.20q", name, got)
		}
	}
	wantErrno(t, "small buffer", errorOf(unix.Getxattr(path, "user.units", buffer[:2])), syscall.ERANGE)
	wantErrno(t, "small list", errorOf(unix.Listxattr(path, buffer[:size-1])), syscall.ERANGE)
	wantErrno(t, "too large", errorOf(unix.Getxattr(path, "user.too-large", buffer)), syscall.ENODATA)

	folder := m.Path("secret")
	must(os.Stat(folder))
	before := m.counter("resolved")
	wantErrno(t, "a label", errorOf(unix.Getxattr(folder, "security.selinux", buffer)), syscall.ENODATA)
	if m.counter("resolved") != before {
		t.Error("a name outside user. reached the tree")
	}
}

func TestNodesAreBounded(t *testing.T) {
	const limit = 400
	for name, byName := range map[string]bool{"best way": false, "as on old kernels": true} {
		t.Run(name, func(t *testing.T) {
			m := mountFake(t, Options{Timeout: time.Minute, pruning: pruning{limit, byName}})
			file, folder := open(t, m.Path("big")), open(t, m.Path("secret"))
			for i := range 10 * limit {
				must(os.Lstat(m.Path("many", strconv.Itoa(i))))
			}
			m.awaitCounter("nodes", func(n int64) bool { return n <= 2*limit })
			wantPattern(t, file, 0, 0, 100)
			wantStillAtItsPath(t, file)
			wantStillAtItsPath(t, folder)
		})
	}
}

// wantStillAtItsPath fails if the kernel has dropped the name, as getcwd would.
func wantStillAtItsPath(t *testing.T, file *os.File) {
	t.Helper()
	if got := must(os.Readlink(fmt.Sprint("/proc/self/fd/", file.Fd()))); got != file.Name() {
		t.Errorf("%s is now %s", file.Name(), got)
	}
}

func TestForgottenNodesAreFreed(t *testing.T) {
	table := newNodeTable(defaultNodeLimit)
	old := table.add("file", &fakeItem{kind: layout.File, version: 1})
	if table.add("file", &fakeItem{kind: layout.File, version: 1}) != old {
		t.Fatal("one version has two nodes")
	}
	newer := table.add("file", &fakeItem{kind: layout.File, version: 2})
	table.forget(old.id, 1)
	if table.get(old.id) != old {
		t.Error("freed while the kernel had a reference")
	}
	table.forget(old.id, 1)
	if table.get(old.id) != nil || table.byPath["file"] != newer {
		t.Error("forgetting the old node should leave just the new one")
	}
	table.forget(newer.id, 1)
	table.dropRecent(0)
	if len(table.byID) != 1 || len(table.byPath) != 1 || table.fresh(newer, time.Hour) != nil {
		t.Error("more than the root is left")
	}
}
