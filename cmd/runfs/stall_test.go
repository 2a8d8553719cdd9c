package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"runfs/internal/mounttest"
)

func TestStalledServerHoldsUpOnlyItsReaders(t *testing.T) {
	const slowFile, otherFile = "RAW-R0042-AGIPD00-S00000.h5", "RAW-R0042-DA01-S00000.h5"
	var stalling atomic.Bool
	var stalled atomic.Int64
	resumed := make(chan struct{})
	resume := sync.OnceFunc(func() { close(resumed) })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if stalling.Load() && path.Base(r.URL.Path) == slowFile {
			stalled.Add(1)
			<-resumed
		}
		http.ServeFile(w, r, filepath.Join(demoRun, path.Base(r.URL.Path)))
	}))
	defer server.Close()
	defer resume()
	const otherTrain = xgmKey + "/trains/10003.npy"
	d := mounttest.Mount(t, "--refresh=1h", server.URL+"/"+slowFile, server.URL+"/"+otherFile)
	openFile(t, d.Path(framesNPY)) // fetches the metadata
	cat := func(name string) *exec.Cmd { return exec.Command("cat", d.Path(name)) }

	stalling.Store(true)
	doomed, patient := cat(framesNPY), cat(framesNPY)
	killed := mounttest.Start(t, doomed)
	mounttest.Eventually(t, "the reader stalls", func() bool { return stalled.Load() > 0 })
	if mounttest.Output(t, cat(otherTrain)) != runfs(t, "cat", demoRun, otherTrain).Stdout {
		t.Error("the other file gave wrong bytes")
	}
	if killed.Exited() {
		t.Fatal("the reader did not wait for the server")
	}
	noError(t, doomed.Process.Kill())
	mounttest.Eventually(t, "the stalled reader dies", killed.Exited)

	waiting := mounttest.Start(t, patient)
	resume()
	if waiting.Wait().Stdout != runfs(t, "cat", filepath.Join(demoRun, slowFile), framesNPY).Stdout {
		t.Error("the slow file gave other bytes than its local copy")
	}
}

// stallingURL serves a file of the demo run, but while stalls says so it gives no answer.
// It counts the requests that are waiting for one.
func stallingURL(t *testing.T, stalls func() bool) (url string, waiting *atomic.Int64) {
	waiting = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if stalls() {
			waiting.Add(1)
			defer waiting.Add(-1)
			<-r.Context().Done()
			return
		}
		http.ServeFile(w, r, filepath.Join(demoRun, "RAW-R0042-AGIPD00-S00000.h5"))
	}))
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	return server.URL + "/RAW-R0042-AGIPD00-S00000.h5", waiting
}

// wantPrompt fails if what follows a signal takes as long as a request's timeout.
func wantPrompt(t *testing.T, since time.Time) {
	t.Helper()
	if took := time.Since(since); took > 15*time.Second {
		t.Errorf("it took %v", took)
	}
}

func TestSignalEndsADaemonThatIsStarting(t *testing.T) {
	url, waiting := stallingURL(t, func() bool { return true })
	starter := mounttest.Start(t, mounttest.Command(t, "mount", "--daemon", url, mounttest.Mountpoint(t)))
	mounttest.Eventually(t, "the daemon stalls", func() bool { return waiting.Load() > 0 })
	signalled := time.Now()
	noError(t, starter.Signal(syscall.SIGTERM))
	wantFailure(t, starter.Wait(), exitFailure, "interrupted")
	mounttest.Eventually(t, "the daemon hangs up", func() bool { return waiting.Load() == 0 })
	wantPrompt(t, signalled)
}

func TestSignalEndsAStalledExport(t *testing.T) {
	folder := t.TempDir()
	isStaged := func() bool {
		entries, _ := os.ReadDir(folder)
		return len(entries) > 0
	}
	url, waiting := stallingURL(t, isStaged)
	process := mounttest.Start(t, mounttest.Command(t, "export", url, framesNPY, folder))
	mounttest.Eventually(t, "the export stalls", func() bool { return waiting.Load() > 0 })
	signalled := time.Now()
	noError(t, process.Signal(syscall.SIGTERM))
	wantFailure(t, process.Wait(), exitFailure, "interrupted")
	wantPrompt(t, signalled)
	if isStaged() {
		t.Error("something was left at DEST")
	}
}
