package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"runfs/internal/mounttest"
)

// Each way of reading gets a new mount, or the page cache would answer for the daemon.
func TestEveryWayOfReadingAgrees(t *testing.T) {
	for how, read := range map[string]func(*mounttest.Daemon) []byte{
		"a whole read": func(d *mounttest.Daemon) []byte { return readFile(t, d.Path(framesNPY)) },
		"cp": func(d *mounttest.Daemon) []byte {
			return []byte(mounttest.Output(t, mounttest.Shell(t, t.TempDir(), `cp "$1" copy; cat copy`, d.Path(framesNPY))))
		},
		"tar": func(d *mounttest.Daemon) []byte {
			script := `tar --sparse -cf key.tar -C "$1" .; tar -xOf key.tar ./data.npy`
			return []byte(mounttest.Output(t, mounttest.Shell(t, t.TempDir(), script, d.Path(framesKey))))
		},
		"mmap": func(d *mounttest.Daemon) []byte {
			file := openFile(t, d.Path(framesNPY))
			mapped, err := unix.Mmap(int(file.Fd()), 0, int(sizeOf(t, file)), unix.PROT_READ, unix.MAP_PRIVATE)
			noError(t, err)
			defer func() { noError(t, unix.Munmap(mapped)) }()
			return slices.Clone(mapped)
		},
		"16 readers at arbitrary offsets": func(d *mounttest.Daemon) []byte { return readInPieces(t, d.Path(framesNPY)) },
	} {
		wantFrames(t, how, read(mounttest.Mount(t, demoRun)))
		wantFrames(t, how+", direct", read(mounttest.Mount(t, "--direct-io", "--cache-size=1MiB", demoRun)))
	}
}

func sizeOf(t *testing.T, file *os.File) int64 {
	t.Helper()
	info, err := file.Stat()
	noError(t, err)
	return info.Size()
}

// readInPieces has 16 readers each read the whole file, in pieces and an order of their own.
func readInPieces(t *testing.T, path string) []byte {
	copies := make([][]byte, 16)
	var readers sync.WaitGroup
	for i := range copies {
		file, random := openFile(t, path), rand.New(rand.NewPCG(uint64(i), 0))
		copies[i] = make([]byte, sizeOf(t, file))
		readers.Go(func() {
			step := 5001 + random.IntN(200_000)
			pieces := slices.Collect(slices.Chunk(copies[i], step))
			for _, n := range random.Perm(len(pieces)) {
				if _, err := file.ReadAt(pieces[n], int64(n*step)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	readers.Wait()
	if len(slices.CompactFunc(copies, bytes.Equal)) != 1 {
		t.Error("the readers disagree")
	}
	return copies[0]
}

func TestDamagedChunkIsEIO(t *testing.T) {
	d := mounttest.Mount(t, damagedCopy(t))
	for _, path := range []string{"entry/image/data.npy", "entry/image/chunks/stored/0_0_0.npy"} {
		if _, err := os.ReadFile(d.Path(path)); !errors.Is(err, syscall.EIO) {
			t.Errorf("%s: got %v", path, err)
		}
		wantText(t, string(readFile(t, d.Path(".runfs/errors.log"))), path, "tree.h5")
	}
	const sound = "entry/image/chunks/stored/2_0_0.npy"
	if !expected(t, "plain", sound).matches(readFile(t, d.Path(sound))) {
		t.Error("a sound chunk has wrong bytes")
	}
}

func TestCopyOfAVastSparseDataset(t *testing.T) {
	d := mounttest.Mount(t, mounttest.Path("testdata/plain/sparse.h5"))
	folder := t.TempDir()
	mounttest.Output(t, mounttest.Shell(t, folder, `cp "$1" copy`, d.Path("data/data.raw")))
	copied := openFile(t, filepath.Join(folder, "copy"))
	var nonzero bytes.Buffer
	page := make([]byte, 4096)
	for off, err := copied.Seek(0, unix.SEEK_DATA); err == nil; off, err = copied.Seek(off+int64(len(page)), unix.SEEK_DATA) {
		n, _ := copied.ReadAt(page, off)
		for i, b := range page[:n] {
			if b != 0 {
				fmt.Fprintf(&nonzero, "%d=%d\n", off+int64(i), b)
			}
		}
	}
	if sizeOf(t, copied) != 4<<40 || digestOf(nonzero.Bytes()) != expected(t, "plain", "data/data.raw").Sparse.Digest {
		t.Error("the copy differs")
	}
	if served := d.Counter(t, "fuse", "bytes_read"); served > 64<<20 {
		t.Errorf("%d bytes were read for two chunks", served)
	}
}

func TestInodesAreTheSameOnEveryMount(t *testing.T) {
	list := func() string {
		return mounttest.Output(t, mounttest.Shell(t, mounttest.Mount(t, demoRun).Path(xgmKey), `find . -printf '%i %s %T@ %p\n'`))
	}
	if first := list(); first != list() || !strings.Contains(first, "trains/10003.npy") {
		t.Error("two mounts differ")
	}
}

func TestRunGrowsUnderAShellAndAnOpenFile(t *testing.T) {
	source := copyOf(t, demoRun)
	last, hidden := filepath.Join(source, "RAW-R0042-AGIPD00-S00002.h5"), filepath.Join(filepath.Dir(source), "hidden")
	noError(t, os.Rename(last, hidden))
	d := mounttest.Mount(t, "--refresh=100ms", source)
	early := openFile(t, d.Path(framesKey, "data.raw"))
	earlySize := sizeOf(t, early)

	mounttest.Output(t, mounttest.Shell(t, d.Path(framesKey), `
		before=$(ls trains | wc -l)
		mv "$1" "$2"
		sleep 0.2
		test "$(ls trains | wc -l)" -gt "$before"
		test "$(env pwd -P)" = "$0"`, hidden, last))
	wantFrames(t, "the grown run", readFile(t, d.Path(framesNPY)))

	whole := readFile(t, d.Path(framesKey, "data.raw"))
	kept, err := io.ReadAll(early)
	noError(t, err)
	if earlySize >= int64(len(whole)) || sizeOf(t, early) != earlySize || !bytes.Equal(kept, whole[:earlySize]) {
		t.Errorf("a file opened with %d bytes gave %d, of %d now", earlySize, len(kept), len(whole))
	}
}

func TestSourceChangedUnderAReaderGivesOldBytesOrAnError(t *testing.T) {
	const victim, other = "RAW-R0042-AGIPD00-S00002.h5", "RAW-R0042-AGIPD00-S00000.h5"
	for _, change := range []string{
		"cp " + other + " new; mv new " + victim,
		"cp " + other + " " + victim,
		"truncate -s 100000 " + victim,
		"rm " + victim,
	} {
		source := copyOf(t, demoRun)
		d := mounttest.Mount(t, "--refresh=10ms", source)
		file, head := openFile(t, d.Path(framesNPY)), make([]byte, 4096)
		_, err := io.ReadFull(file, head)
		noError(t, err)
		mounttest.Output(t, mounttest.Shell(t, source, change))
		if rest, err := io.ReadAll(file); err == nil {
			wantFrames(t, change, slices.Concat(head, rest))
		} else if !errors.Is(err, syscall.EIO) && !errors.Is(err, syscall.ESTALE) {
			t.Errorf("%s: %v", change, err)
		}
	}
}
