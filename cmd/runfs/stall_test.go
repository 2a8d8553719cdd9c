package main

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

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
