package store

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestManyFilesUnderALowLimit(t *testing.T) {
	names := make([]string, 1000)
	for i := range names {
		names[i] = fmt.Sprintf("%04d", i)
	}
	root := makeTree(t, names...)
	var limit unix.Rlimit
	check(t, unix.Getrlimit(unix.RLIMIT_NOFILE, &limit))
	check(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 256, Max: limit.Max}))
	defer func() { check(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &limit)) }()

	s := newStore(t, Options{Confined: true})
	folder := locate(t, s, root)
	files := make([]File, len(names))
	for i, name := range names {
		files[i] = open(t, folder.Child(name))
	}
	var readers sync.WaitGroup
	for seed := range uint64(200) {
		readers.Go(func() {
			r := rand.New(rand.NewPCG(seed, 0))
			for range 100 {
				i := r.IntN(len(files))
				wantBytes(t, files[i], []byte(names[i]), 0, 4)
				if _, err := folder.Child(names[i]).Stat(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	readers.Wait()
	if open := s.Stats().OpenDescriptors; open < 1 || open > 64 {
		t.Errorf("%d descriptors are open", open)
	}
	s.Close()
	wantEqual(t, s.Stats().OpenDescriptors, 0)
}

func TestIdleDescriptorsAreClosed(t *testing.T) {
	s := newStore(t, Options{})
	s.pool.idleTime = 10 * time.Millisecond
	f, _ := openWith(t, s, []byte("data"))
	for range 2 {
		for deadline := time.Now().Add(time.Minute); s.Stats().OpenDescriptors > 0; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the descriptor stays open")
			}
		}
		wantBytes(t, f, []byte("data"), 0, 4)
	}
}

func TestAHeldDescriptorFollowsAMoveButNotADeletion(t *testing.T) {
	s := newStore(t, Options{})
	defer Hold()()
	moved, from := openWith(t, s, []byte("data"))
	_, deleted := openWith(t, s, []byte("data"))
	check(t, os.Remove(deleted))
	_, hidden := openWith(t, s, []byte("data"))
	check(t, os.Rename(hidden, t.TempDir()+"/.nfs0001"))
	s.pool.mu.Lock()
	for d := s.pool.idle.next; d != &s.pool.idle; d = d.next {
		d.idleSince = time.Time{}
	}
	s.pool.closeIdle(time.Hour)
	s.pool.mu.Unlock()
	wantEqual(t, s.Stats().OpenDescriptors, 1)
	check(t, os.Rename(from, t.TempDir()+"/elsewhere"))
	wantBytes(t, moved, []byte("data"), 0, 4)
}

// othersGoOn fails unless files can be opened and read while 16 calls of stalled
// are blocked, in a pool of two.
func othersGoOn(t *testing.T, s *Store, stalled func(), release func()) {
	t.Helper()
	folder := locate(t, s, makeTree(t, "a", "b"))
	var blocked sync.WaitGroup
	for range 16 {
		blocked.Go(stalled)
	}
	time.Sleep(50 * time.Millisecond)
	rescue := time.AfterFunc(20*time.Second, release)
	wantEqual(t, content(t, folder.Child("a"))+content(t, folder.Child("b")), "ab")
	if rescue.Stop() {
		release()
	} else {
		t.Error("the other files had to wait")
	}
	blocked.Wait()
}

func TestStalledReadersTakeOneSlot(t *testing.T) {
	s := newStore(t, Options{})
	s.pool.slots = 2
	f, path := openWith(t, s, []byte("data"))
	tape := make(chan struct{})
	f.AllowGrowth(func(io.ReaderAt, int64) error { <-tape; return nil })
	check(t, appendTo(path, []byte("+")))
	othersGoOn(t, s, func() { wantBytes(t, f, []byte("data+"), 0, 5) }, func() { close(tape) })
}

func TestStalledOpensTakeOneSlot(t *testing.T) {
	s := newStore(t, Options{})
	s.pool.slots = 2
	path := makeTree(t, "slow") + "/slow"
	// Opening a leased file blocks in the kernel, as opening one on tape does.
	holder, err := os.Open(path)
	check(t, err)
	defer holder.Close()
	if _, err := unix.FcntlInt(holder.Fd(), unix.F_SETLEASE, unix.F_WRLCK); err != nil {
		t.Skipf("this file system has no leases: %v", err)
	}
	slow := locate(t, s, path)
	othersGoOn(t, s, func() {
		if _, err := slow.Open(); err != nil {
			t.Error(err)
		}
	}, func() { _ = holder.Close() })
}
