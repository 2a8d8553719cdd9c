package fs

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"runfs/internal/mounttest"
)

var cached = Options{Timeout: time.Minute}

func inBothModes(t *testing.T, test func(*testing.T, *fakeMount)) {
	t.Run("page cache", func(t *testing.T) { test(t, mountFake(t, cached)) })
	t.Run("direct", func(t *testing.T) { test(t, mountFake(t, Options{Timeout: time.Minute, DirectIO: true})) })
}

func open(t testing.TB, path string) *os.File {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	return file
}

func mapFile(t *testing.T, file *os.File, flags int) []byte {
	t.Helper()
	data, err := unix.Mmap(int(file.Fd()), 0, int(must(file.Stat()).Size()), unix.PROT_READ, flags)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { check(unix.Munmap(data)) })
	return data
}

func wantErrno(t *testing.T, what string, err error, want syscall.Errno) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s: got %v, want %v", what, err, want)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func wantPattern(t *testing.T, file io.ReaderAt, version uint64, off, length int64) {
	t.Helper()
	got := make([]byte, length)
	if _, err := file.ReadAt(got, off); err != nil || !bytes.Equal(got, pattern(version, off, length)) {
		t.Errorf("%d bytes at %d are not those of version %d (error: %v)", length, off, version, err)
	}
}

func TestConcurrentReadersGetTheRightBytes(t *testing.T) {
	inBothModes(t, func(t *testing.T, m *fakeMount) {
		shared := open(t, m.Path("big"))
		var readers sync.WaitGroup
		for i := range uint64(16) {
			file := shared
			if i%2 == 0 {
				file = open(t, m.Path("big"))
			}
			readers.Go(func() {
				random := rand.New(rand.NewPCG(i, 1))
				for off, step := random.Int64N(bigSize), 1+random.Int64N(300_000); off < bigSize; off += step {
					wantPattern(t, file, 0, off, min(step, bigSize-off))
				}
			})
		}
		readers.Wait()
		if n, err := shared.ReadAt(make([]byte, 10), bigSize-3); n != 3 || err != io.EOF {
			t.Errorf("across the end: %d, %v", n, err)
		}
	})
}

func TestOnlyDamagedPagesFail(t *testing.T) {
	inBothModes(t, func(t *testing.T, m *fakeMount) {
		for name, cause := range map[string]string{"damaged": "bad checksum", "short": "got ", "lost": "no such", "panics": "internal error"} {
			wantErrno(t, name, errorOf(os.ReadFile(m.Path(name))), syscall.EIO)
			if result := mounttest.Run(t, mounttest.Shell(t, m.Root, `cp "$1" "$2"`, name, t.TempDir())); result.Code == 0 {
				t.Errorf("cp of %s succeeded", name)
			}
			file := open(t, m.Path(name))
			for off := int64(damageAt - 1<<20); off < damageAt+1<<20; off += pageSize {
				if damageAt <= off && off < damageAt+damageLength {
					wantErrno(t, name, errorOf(file.ReadAt(make([]byte, pageSize), off)), syscall.EIO)
				} else {
					wantPattern(t, file, 0, off, pageSize)
				}
			}
			if !strings.Contains(m.Stderr(), name+": "+cause) {
				t.Errorf("the cause for %s was not reported", name)
			}
		}
		if strings.Contains(strings.ToLower(m.Stderr()), "splice") {
			t.Error("splicing was tried")
		}
	})
}

func TestReadAheadIsOnlyForSequentialReaders(t *testing.T) {
	inBothModes(t, func(t *testing.T, m *fakeMount) {
		file := open(t, m.Path("big"))
		for _, off := range []int64{7 << 20, 1 << 20, 4 << 20} {
			wantPattern(t, file, 0, off, pageSize)
		}
		if fetched := m.counter("read_ahead_bytes_fetched"); fetched != 0 {
			t.Errorf("random reads fetched %d bytes ahead", fetched)
		}
		file = open(t, m.Path("short"))
		for off := int64(0); off < 2<<20; off += 64 << 10 {
			wantPattern(t, file, 0, off, 64<<10)
		}
		m.awaitCounter("read_ahead_bytes_used", func(n int64) bool { return n > 0 })
		file.Close()
		m.awaitCounter("read_ahead_bytes_now", func(n int64) bool { return n == 0 })
	})
}

func TestSecondReadComesFromThePageCache(t *testing.T) {
	m := mountFake(t, cached)
	must(os.ReadFile(m.Path("big")))
	before := m.counter("bytes_read")
	must(os.ReadFile(m.Path("big")))
	if again := m.counter("bytes_read") - before; before < bigSize || again > bigSize/2 {
		t.Errorf("served %d bytes, and then %d", before, again)
	}
}

func TestMmap(t *testing.T) {
	inBothModes(t, func(t *testing.T, m *fakeMount) {
		file := open(t, m.Path("big"))
		flags := unix.MAP_SHARED
		if data, err := unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_READ, flags); err == nil {
			check(unix.Munmap(data))
		} else if kernelBefore(6, 6) {
			flags = unix.MAP_PRIVATE // no shared maps with direct I/O
		}
		if !bytes.Equal(mapFile(t, file, flags), pattern(0, 0, bigSize)) {
			t.Error("wrong bytes")
		}
	})
}

func TestOpenFileKeepsItsVersion(t *testing.T) {
	for name, opts := range map[string]Options{"cached": {Timeout: 20 * time.Millisecond}, "shared": {AllowOther: true}} {
		t.Run(name, func(t *testing.T) {
			if opts.AllowOther {
				mounttest.NeedRoot(t)
			}
			m := mountFake(t, opts)
			old := open(t, m.Path("changing"))
			mapped, inode := mapFile(t, old, unix.MAP_SHARED), inodeOf(m.Path("changing"))
			// Version 1 has the same size, and version 2 is longer.
			for version, size := range []int64{100_000, 100_000, 105_000} {
				if version == 0 {
					continue
				}
				m.set("version", version)
				mounttest.Eventually(t, "the new version shows", func() bool {
					return bytes.Equal(must(os.ReadFile(m.Path("changing"))), pattern(uint64(version), 0, size))
				})
				if inodeOf(m.Path("changing")) != inode {
					t.Error("the inode number changed")
				}
			}
			m.set("version", -1)
			mounttest.Eventually(t, "the file is gone", func() bool { return os.IsNotExist(errorOf(os.Stat(m.Path("changing")))) })
			wantFirstVersion(t, old, mapped)
		})
	}
}

func wantFirstVersion(t *testing.T, file *os.File, mapped []byte) {
	var stat unix.Statx_t
	if err := unix.Statx(int(file.Fd()), "", unix.AT_EMPTY_PATH|unix.AT_STATX_FORCE_SYNC, unix.STATX_SIZE, &stat); err != nil || stat.Size != 100_000 {
		t.Errorf("fstat: %d bytes, %v", stat.Size, err)
	}
	if want := pattern(0, 0, 100_000); !bytes.Equal(must(io.ReadAll(file)), want) || !bytes.Equal(mapped, want) {
		t.Error("the descriptor or the map has other bytes")
	}
	value := make([]byte, 10)
	if n, err := unix.Fgetxattr(int(file.Fd()), "user.generation", value); err != nil || string(value[:n]) != "0" {
		t.Errorf("fgetxattr: %q, %v", value, err)
	}
}

func TestOpenOfAnOutdatedNodeLooksUpAgain(t *testing.T) {
	m := mountFake(t, cached)
	must(os.Stat(m.Path("changing")))
	m.set("version", 2)
	// The kernel keeps the name for a minute, but the daemon soon drops the lookup's item.
	mounttest.Eventually(t, "open finds the new version", func() bool {
		return bytes.Equal(must(os.ReadFile(m.Path("changing"))), pattern(2, 0, 105_000))
	})
}

func TestFileThatAlwaysChangesOpens(t *testing.T) {
	m := mountFake(t, cached)
	if data, err := os.ReadFile(m.Path("restless")); err != nil || len(data) != 10 {
		t.Errorf("got %d bytes, %v", len(data), err)
	}
}

func TestVolatileFileIsNewEachTimeAndHasATrueSize(t *testing.T) {
	m := mountFake(t, cached)
	var last []byte
	for range 20 {
		file := open(t, m.Path(".runfs/status.json"))
		m.counter("nodes")
		data := must(io.ReadAll(file))
		if size := must(file.Stat()).Size(); size != int64(len(data)) || bytes.Equal(data, last) || !bytes.HasSuffix(data, []byte("}}")) {
			t.Fatalf("size %d for %q, after %q", size, data, last)
		}
		last = data
	}
}

func TestHoles(t *testing.T) {
	m := mountFake(t, cached)
	dense, sparse := open(t, m.Path("big")), open(t, m.Path("sparse"))
	const none = -1
	for _, c := range []struct {
		file      *os.File
		whence    int
		off, want int64
	}{
		{dense, unix.SEEK_DATA, 5, 5},
		{dense, unix.SEEK_HOLE, 5, bigSize},
		{dense, unix.SEEK_HOLE, bigSize, none},
		{dense, unix.SEEK_DATA, -1, none},
		{sparse, unix.SEEK_HOLE, 0, 0},
		{sparse, unix.SEEK_DATA, 0, sparseRuns[0]},
		{sparse, unix.SEEK_HOLE, sparseRuns[1], sparseRuns[1] + sparseLength},
		{sparse, unix.SEEK_DATA, sparseRuns[1] + sparseLength, none},
	} {
		got, err := c.file.Seek(c.off, c.whence)
		if c.want == none {
			wantErrno(t, "seek past the data", err, syscall.ENXIO)
		} else if got != c.want || err != nil {
			t.Errorf("seek %d from %d in %s: got %d, %v; want %d", c.whence, c.off, c.file.Name(), got, err, c.want)
		}
	}
	for file, want := range map[*os.File]int64{dense: bigSize/512 + 1, sparse: 1} {
		if got := must(file.Stat()).Sys().(*syscall.Stat_t).Blocks; got != want {
			t.Errorf("%s has %d blocks, want %d", file.Name(), got, want)
		}
	}
	copied := filepath.Join(t.TempDir(), "copy")
	mounttest.Output(t, mounttest.Shell(t, m.Root, `cp sparse "$1"`, copied))
	for _, start := range sparseRuns {
		wantPattern(t, open(t, copied), 0, start, sparseLength)
	}
}

func TestEveryWriteIsEROFS(t *testing.T) {
	m := mountFake(t, cached)
	file, fresh := m.Path("big"), m.Path("new")
	tryWrites := func() {
		for what, err := range map[string]error{
			"open":        errorOf(unix.Open(file, unix.O_WRONLY, 0)),
			"O_TRUNC":     errorOf(unix.Open(file, unix.O_RDONLY|unix.O_TRUNC, 0)),
			"create":      errorOf(unix.Open(fresh, unix.O_WRONLY|unix.O_CREAT, 0o666)),
			"truncate":    unix.Truncate(file, 0),
			"chmod":       unix.Chmod(file, 0o777),
			"chown":       unix.Chown(file, 1, 1),
			"utimes":      os.Chtimes(file, time.Now(), time.Now()),
			"unlink":      unix.Unlink(file),
			"rename":      unix.Rename(file, fresh),
			"link":        unix.Link(file, fresh),
			"symlink":     unix.Symlink("big", fresh),
			"mkdir":       unix.Mkdir(fresh, 0o777),
			"mkfifo":      unix.Mkfifo(fresh, 0o666),
			"rmdir":       unix.Rmdir(m.Path("many")),
			"setxattr":    unix.Setxattr(file, "user.x", []byte("y"), 0),
			"removexattr": unix.Removexattr(file, "user.x"),
			"access":      unix.Access(file, unix.W_OK),
		} {
			wantErrno(t, what, err, syscall.EROFS)
		}
	}
	tryWrites()
	if os.Geteuid() == 0 {
		check(unix.Mount("", m.Root, "", unix.MS_REMOUNT|unix.MS_NOSUID|unix.MS_NODEV, ""))
		tryWrites()
	}
}
