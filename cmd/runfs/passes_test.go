package main

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"runfs/internal/mounttest"
	"runfs/internal/work"
)

// These have terabytes of values, so a pass over them outlasts any test.
var (
	endlessFile = mounttest.Path("testdata/reductions/plain.h5")
	endlessRun  = mounttest.Path("testdata/reductions/r0070")
)

const (
	endlessKey  = "sources/SPB/CAM/1:output/data.vast"
	endlessMean = "endless/stats/mean.npy"
)

func passes(t *testing.T, d *mounttest.Daemon) []work.Status {
	t.Helper()
	text, err := os.ReadFile(d.Path(".runfs/status.json"))
	noError(t, err)
	var status struct{ Passes []work.Status }
	noError(t, json.Unmarshal(text, &status))
	return status.Passes
}

// awaitPass returns the first that is seen to have got somewhere.
func awaitPass(t *testing.T, d *mounttest.Daemon) (found work.Status) {
	t.Helper()
	mounttest.Eventually(t, "a pass is under way", func() bool {
		for _, found = range passes(t, d) {
			if found.Done > 0 && found.Done < found.Total {
				return true
			}
		}
		return false
	})
	return found
}

// awaitRest waits until there is no pass, and the daemon has stopped computing.
func awaitRest(t *testing.T, d *mounttest.Daemon) {
	t.Helper()
	defer wantPrompt(t, time.Now())
	mounttest.Eventually(t, "the passes end", func() bool { return len(passes(t, d)) == 0 })
	processorTime := func() time.Duration {
		var used unix.Timespec
		noError(t, unix.ClockGettime(int32(^d.Pid<<3|2), &used)) // as clock_getcpuclockid makes it
		return time.Duration(used.Nano())
	}
	mounttest.Eventually(t, "the daemon rests", func() bool {
		before := processorTime()
		time.Sleep(200 * time.Millisecond)
		return processorTime()-before < 10*time.Millisecond
	})
}

func TestAPassEndsWithItsReader(t *testing.T) {
	for _, c := range []struct{ flag, path string }{
		{"--direct-io=false", endlessMean},
		{"--direct-io", endlessMean},
		{"--direct-io=false", "endless/@sum/stats/max.npy"},
		{"--direct-io=false", "endless/@sum/data.csv"}, // whose size takes the pass
	} {
		t.Run(c.flag+" "+c.path, func(t *testing.T) {
			d := mounttest.Mount(t, c.flag, endlessFile)
			reader := mounttest.Start(t, exec.Command("cat", d.Path(c.path)))
			awaitPass(t, d)
			noError(t, reader.Signal(syscall.SIGKILL))
			awaitRest(t, d)
			reader.Wait()
		})
	}
}

func TestAPassEndsWhenALivingReaderCloses(t *testing.T) {
	d := mounttest.Mount(t, endlessFile)
	for _, path := range []string{endlessMean, "endless/@sum=0,1/data.npy"} {
		file, err := os.Open(d.Path(path))
		noError(t, err)
		noError(t, unix.Fadvise(int(file.Fd()), 0, 64<<10, unix.FADV_WILLNEED)) // starts read-ahead, and does not wait for it
		awaitPass(t, d)
		noError(t, file.Close())
		awaitRest(t, d)
	}
}

func TestAPassOutlivesOneOfItsReadersAndIsTakenUpAgain(t *testing.T) {
	d := mounttest.Mount(t, endlessFile)
	read := func(name string) *mounttest.Process {
		return mounttest.Start(t, exec.Command("cat", d.Path("endless/stats", name)))
	}
	first, second := read("mean.npy"), read("std.npy")
	awaitPass(t, d)
	noError(t, first.Signal(syscall.SIGINT))
	first.Wait()
	time.Sleep(3 * time.Second) // longer than a pass lingers
	before := passes(t, d)
	if len(before) != 1 || second.Exited() {
		t.Fatalf("two files should share one pass, which goes on: %v", before)
	}
	noError(t, second.Signal(syscall.SIGINT))
	awaitRest(t, d)
	read("count.npy")
	if again := awaitPass(t, d); again.Name != before[0].Name || again.Done < before[0].Done {
		t.Errorf("it had come to %v, and goes on from %v", before[0], again)
	}
}

func TestListingStartsNoPass(t *testing.T) {
	d := mounttest.Mount(t, endlessRun)
	mounttest.NeedPrograms(t, "getfattr")
	for _, selectors := range []string{"", "@sum", "@max=train/@mean", "@sum/@dense/@fill=0", "@sum/@by=delay,0.01", "@by=entry"} {
		const script = `ls -l . stats trains; getfattr -d . data.npy stats/mean.npy; cat info.json`
		listing := mounttest.Output(t, mounttest.Shell(t, d.Path(endlessKey, selectors), script))
		if !strings.Contains(listing, " mean.npy") || strings.Contains(listing, "data.csv") || len(passes(t, d)) > 0 {
			t.Errorf("%s: passes %v after listing\n%s", selectors, passes(t, d), listing)
		}
	}
}

func TestATerminalShowsAPass(t *testing.T) {
	// It fits one read. Of a longer file, read-ahead may start the pass of later values first.
	const mean = "endless/@roi=:,:100000/stats/mean.npy"
	for _, args := range [][]string{{"cat", endlessFile, mean}, {"export", endlessFile, mean, filepath.Join(t.TempDir(), "mean.npy")}} {
		screen, terminal := newTerminal(t)
		cmd := mounttest.Command(t, args...)
		cmd.Stderr = terminal
		noError(t, cmd.Start())
		terminal.Close()
		giveUp := time.AfterFunc(mounttest.Timeout/2, func() { _ = cmd.Process.Kill() })
		shown := false
		for lines := bufio.NewReader(screen); !shown; {
			line, err := lines.ReadString('%')
			shown = strings.Contains(line, "statistics of /endless")
			if err != nil {
				t.Errorf("%s showed no pass: %q", args[0], line)
				break
			}
		}
		signalled := time.Now()
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
		giveUp.Stop()
		wantPrompt(t, signalled)
	}
}
