package fs

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"runfs/internal/mounttest"
)

// bypassesCache reads a page twice, and sees whether the daemon serves it again.
func bypassesCache(t *testing.T, m *fakeMount, name string) bool {
	const size = 64 << 10 // more than the counters take
	file := open(t, m.Path(name))
	wantPattern(t, file, 0, 1<<20, size)
	before := m.counter("bytes_read")
	for range 10 {
		wantPattern(t, file, 0, 1<<20, size)
	}
	return m.counter("bytes_read")-before >= 10*size
}

// readInCalls reads all of a file, and closes it.
func readInCalls(t *testing.T, m *fakeMount, name string, callBytes int64) {
	file := must(os.Open(m.Path(name)))
	defer file.Close()
	for off := int64(0); off < bigSize; off += callBytes {
		wantPattern(t, file, 0, off, min(callBytes, bigSize-off))
	}
}

func TestEachOpenChoosesDirectIO(t *testing.T) {
	canMap := !kernelBefore(6, 6)
	for mode, c := range map[string]struct {
		opts           Options
		chosen, others bool
	}{
		"by default":       {Options{}, canMap, false},
		"on an old kernel": {Options{oldKernel: true}, false, false},
		"never":            {Options{PageCache: true}, false, false},
		"always":           {Options{DirectIO: true}, true, true},
	} {
		c.opts.Timeout = time.Minute
		m := mountFake(t, c.opts)
		if got := bypassesCache(t, m, "verbatim"); got != c.others {
			t.Errorf("%s: a program's first file bypasses the page cache: %t", mode, got)
		}
		readInCalls(t, m, "other-verbatim", bigSize)
		for name, want := range map[string]bool{
			"other-verbatim": c.others, // which is in the page cache
			"verbatim":       c.chosen, "large-decoded": c.chosen,
			"small-verbatim": c.others, "decoded": c.others, "large-text": c.others,
		} {
			if got := bypassesCache(t, m, name); got != want {
				t.Errorf("%s: %s bypasses the page cache: %t", mode, name, got)
			}
		}
		if !c.opts.DirectIO && !bytes.Equal(mapFile(t, open(t, m.Path("verbatim")), unix.MAP_SHARED), pattern(0, 0, bigSize)) {
			t.Errorf("%s: a shared map has wrong bytes", mode)
		}
	}
}

func TestSmallCallsBringThePageCacheBack(t *testing.T) {
	if kernelBefore(6, 6) {
		t.Skip("this kernel always uses the page cache")
	}
	m := mountFake(t, cached)
	for _, callBytes := range []int64{bigSize, 16 << 10} {
		readInCalls(t, m, "other-verbatim", callBytes)
		readInCalls(t, m, "verbatim", callBytes)
		if got := bypassesCache(t, m, "large-decoded"); got != (callBytes == bigSize) {
			t.Errorf("after calls of %d bytes, the page cache is bypassed: %t", callBytes, got)
		}
	}
}

func TestNumPyIsTakenToLoadAnNPYInOneCall(t *testing.T) {
	m := mountFake(t, cached)
	if bypassesCache(t, m, "large-decoded.npy") {
		t.Error("a program without NumPy bypasses the page cache")
	}
	library := filepath.Join(t.TempDir(), "_multiarray_umath.so")
	check(os.WriteFile(library, []byte{0}, 0o600))
	mapped := must(unix.Mmap(int(open(t, library).Fd()), 0, 1, unix.PROT_READ, unix.MAP_SHARED))
	defer func() { check(unix.Munmap(mapped)) }()
	if npy, other := bypassesCache(t, m, "large-decoded.npy"), bypassesCache(t, m, "large-decoded"); npy == kernelBefore(6, 6) || other {
		t.Errorf("with NumPy, the page cache is bypassed for .npy: %t; for another file: %t", npy, other)
	}
}

// The kernel hides a program's counts during exec, which waits for the close.
func TestAProgramMayExecWithAFileOpen(t *testing.T) {
	m := mountFake(t, cached)
	cmd := exec.Command(must(os.Executable()))
	cmd.Env = append(os.Environ(), execVariable+"="+m.Path("verbatim"))
	if result := mounttest.Start(t, cmd).Wait(); result.Stdout != "replaced\n" {
		t.Errorf("got %+v", result)
	}
}

const execVariable = "RUNFS_READ_AND_EXEC"

func readAndExec(path string) {
	fd := must(unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0))
	must(unix.Read(fd, make([]byte, bigSize)))
	check(unix.Exec(must(exec.LookPath("echo")), []string{"echo", "replaced"}, nil))
}

func TestHundredsOfStalledReadersStallNoOther(t *testing.T) {
	const readers = 260
	if limit, err := os.ReadFile("/sys/module/fuse/parameters/max_user_bgreq"); err == nil && os.Geteuid() != 0 &&
		must(strconv.Atoi(string(bytes.TrimSpace(limit)))) < 4*readers {
		t.Skip("the kernel allows this user too few requests")
	}
	m := mountFake(t, cached)
	var stalled sync.WaitGroup
	defer stalled.Wait()
	defer m.set("resume", 1)
	for i := range int64(readers) {
		file := open(t, m.Path("stalled/file"))
		stalled.Go(func() { wantPattern(t, file, 0, i*8*pageSize, pageSize) })
	}
	m.awaitCounter("slow_requests_now", func(n int64) bool { return n >= readers })
	wantPattern(t, open(t, m.Path("big")), 0, 0, bigSize)
}
