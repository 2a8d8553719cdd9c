package fs

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"runfs/internal/mounttest"
	"runfs/layout"
)

// onThread runs a system call on a thread that the test can send signals to.
func onThread(t *testing.T, call func() error) (send func(syscall.Signal), result <-chan error) {
	handled := make(chan os.Signal, 1)
	signal.Notify(handled, syscall.SIGINT, syscall.SIGUSR1, syscall.SIGALRM)
	t.Cleanup(func() { signal.Stop(handled) })
	thread, done := make(chan int), make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		thread <- unix.Gettid()
		done <- call()
	}()
	id := <-thread
	return func(s syscall.Signal) { check(unix.Tgkill(os.Getpid(), id, s)) }, done
}

func stalledCalls(t *testing.T, m *fakeMount) map[string]func() error {
	fd := int(open(t, m.Path("stalled/file")).Fd())
	return map[string]func() error{
		"lookup": func() error { return unix.Stat(m.Path("stalled-lookup"), new(unix.Stat_t)) },
		"read":   func() error { return errorOf(unix.Pread(fd, make([]byte, 100), 0)) },
	}
}

func positive(n int64) bool { return n > 0 }

func TestCtrlCInterruptsAStalledCall(t *testing.T) {
	inBothModes(t, func(t *testing.T, m *fakeMount) {
		calls := stalledCalls(t, m)
		for name, call := range calls {
			send, result := onThread(t, call)
			m.awaitCounter("slow_requests_now", positive)
			send(syscall.SIGINT)
			wantErrno(t, name, <-result, syscall.EINTR)
			m.awaitCounter("slow_requests_now", func(n int64) bool { return n == 0 })
		}
		// The abandoned read now fills its buffer, which must not be anyone else's.
		m.set("resume", 1)
		wantPattern(t, open(t, m.Path("big")), 0, 0, bigSize)
		for name, call := range calls {
			if err := call(); err != nil {
				t.Errorf("%s again: %v", name, err)
			}
		}
	})
}

func TestHarmlessSignalsInterruptNothing(t *testing.T) {
	m := mountFake(t, Options{Timeout: time.Minute, DirectIO: true})
	var results []<-chan error
	for _, call := range stalledCalls(t, m) {
		send, result := onThread(t, call)
		results = append(results, result)
		m.awaitCounter("slow_requests_now", func(n int64) bool { return n == int64(len(results)) })
		for _, s := range []syscall.Signal{syscall.SIGURG, syscall.SIGWINCH, syscall.SIGCHLD, syscall.SIGALRM, syscall.SIGUSR1} {
			send(s)
		}
	}
	time.Sleep(3 * watchInterval)
	m.set("resume", 1)
	for _, result := range results {
		if err := <-result; err != nil {
			t.Error(err)
		}
	}
}

func TestCtrlCDoesNotTurnAPageFaultIntoSIGBUS(t *testing.T) {
	m := mountFake(t, cached)
	mapped, sink := mapFile(t, open(t, m.Path("stalled/file")), unix.MAP_SHARED), must(os.Create(t.TempDir()+"/sink"))
	defer sink.Close()
	// The kernel takes the fault, so it shows as EFAULT and holds up no garbage collection here.
	send, result := onThread(t, func() error { return errorOf(unix.Write(int(sink.Fd()), mapped[:100])) })
	m.awaitCounter("slow_requests_now", positive)
	send(syscall.SIGINT)
	time.Sleep(3 * watchInterval)
	interrupted := m.counter("interrupted_requests")
	m.set("resume", 1)
	if err := <-result; err != nil || interrupted != 0 {
		t.Errorf("%d requests were interrupted; error: %v", interrupted, err)
	}
}

func TestStalledFilesHoldUpOnlyTheirReadersWhoCanBeKilled(t *testing.T) {
	inBothModes(t, func(t *testing.T, m *fakeMount) {
		readers := []*mounttest.Process{mounttest.Start(t, exec.Command("cat", m.Path("stalled-lookup")))}
		for i := range 20 {
			readers = append(readers, mounttest.Start(t, exec.Command("cat", m.Path("stalled", strconv.Itoa(i)))))
		}
		m.awaitCounter("slow_requests_now", func(n int64) bool { return n >= int64(len(readers)) })
		must(os.ReadDir(m.Root))
		if !bytes.Equal(must(os.ReadFile(m.Path("big"))), pattern(0, 0, bigSize)) {
			t.Error("wrong bytes")
		}
		for i, reader := range readers {
			check(reader.Signal([]os.Signal{syscall.SIGKILL, syscall.SIGTERM}[i%2]))
		}
		for _, reader := range readers {
			mounttest.Eventually(t, "the reader is dead", reader.Exited)
		}
		m.awaitCounter("slow_requests_now", func(n int64) bool { return n == 0 })
		if err := Unmount(m.Root, true); err != nil || m.Wait().Code != 0 {
			t.Errorf("the daemon did not exit cleanly with work still stalled: %v", err)
		}
	})
}

var secretProbes = []string{
	"cat secret/file", "stat secret/file", "stat --cached=always secret/file", "stat secret/absent", "stat secret",
	"ls secret", "cd secret", "readlink -v secret/link", "getfattr -n user.units secret",
}

func TestMountIsPrivate(t *testing.T) {
	mounttest.NeedRoot(t)
	m := mountFake(t, cached)
	must(os.ReadFile(m.Path("big")))
	wantDenied(t, mounttest.As(exec.Command("cat", m.Path("big")), mounttest.Nobody, secretGroup))
}

func wantDenied(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	cmd.Env = append(cmd.Environ(), "LC_ALL=C")
	if result := mounttest.Run(t, cmd); result.Code == 0 || !strings.Contains(result.Stderr, "Permission denied") {
		t.Errorf("%q was not refused: %.200v", cmd.Args, result)
	}
}

func TestNoCacheGivesAGuestWhatPermitRefuses(t *testing.T) {
	mounttest.NeedRoot(t)
	mounttest.NeedPrograms(t, "getfattr")
	m := mountFake(t, Options{Timeout: time.Minute, AllowOther: true})
	for _, probe := range secretProbes {
		if probe != "stat secret/absent" {
			mounttest.Output(t, mounttest.Shell(t, m.Root, probe))
			mounttest.Output(t, mounttest.As(mounttest.Shell(t, m.Root, probe), mounttest.Nobody, 7, secretGroup))
		}
		wantDenied(t, mounttest.As(mounttest.Shell(t, m.Root, probe), mounttest.Nobody, 7))
	}
	mounttest.Output(t, mounttest.As(mounttest.Shell(t, m.Root, "ls; head -c 10 big"), mounttest.Nobody))
	m.set("revoked", 1)
	wantDenied(t, mounttest.As(mounttest.Shell(t, m.Root, "head -c 10 big"), mounttest.Nobody))
}

func TestGuestIsRefusedWhatTheReadItselfLeadsTo(t *testing.T) {
	mounttest.NeedRoot(t)
	m := mountFake(t, Options{AllowOther: true})
	mounttest.Output(t, mounttest.As(mounttest.Shell(t, m.Root, ": < linking/file"), mounttest.Nobody))
	wantDenied(t, mounttest.As(mounttest.Shell(t, m.Root, "cat linking/file"), mounttest.Nobody))
}

func TestAGuestWhoHasLeftIsNotJudged(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	leave()
	f := &fileSystem{tree: &fakeTree{}}
	if err := f.permit(ctx, "secret/file", &layout.User{}, layout.ShownName); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestRefusedGuestDoesNotUnseatTheOwner(t *testing.T) {
	mounttest.NeedRoot(t)
	m := mountFake(t, Options{AllowOther: true})
	folder := open(t, m.Path("secret"))
	wantDenied(t, mounttest.As(mounttest.Shell(t, m.Root, "ls secret"), mounttest.Nobody))
	wantStillAtItsPath(t, folder)
}

func TestEveryWaitingCallerGetsATurn(t *testing.T) {
	const callers = 5*looksAtOnce + 1
	w, seen := watchdog{waiting: map[uint64]watched{}}, map[uint64]bool{}
	for i := range uint64(callers) {
		w.waiting[i] = watched{request: request{unique: i}}
	}
	for range 200 { // the chance that one is missed is below 1e-16
		due := w.due()
		if len(due) > looksAtOnce {
			t.Errorf("%d are looked at at once", len(due))
		}
		for _, req := range due {
			seen[req.unique] = true
		}
	}
	if len(seen) != callers {
		t.Errorf("%d of %d had a turn", len(seen), callers)
	}
}
