// Soak makes random reads through a mount of the run that scripts/fixtures/soak_run.py writes,
// checks every byte, and fails unless the daemon's memory, descriptors and nodes stay in bounds.
//
//	go run ./scripts/soak -runfs ./runfs RUN
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

var (
	runfs    = flag.String("runfs", "./runfs", "the binary")
	duration = flag.Duration("time", 10*time.Minute, "how long to read")
	readers  = flag.Int("readers", 64, "how many read at once")
	cacheMiB = flag.Int("cache-mib", 256, "the daemon's --cache-size, in MiB")
	seed     = flag.Uint64("seed", 1, "the seed of the reads")
)

const (
	sampleCount = 200
	linesShown  = 10
	// grace is how long the last reads may take before they count as hung.
	grace = 2 * time.Minute
)

func main() {
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: soak [flags] RUN")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := run(flag.Arg(0)); err != nil {
		fmt.Fprintln(os.Stderr, "FAILED:", err)
		os.Exit(1)
	}
	fmt.Println("ok")
}

func run(folder string) error {
	var size struct{ Aggregators, Trains int }
	text, err := os.ReadFile(filepath.Join(folder, "soak.json"))
	if err == nil {
		err = json.Unmarshal(text, &size)
	}
	if err != nil {
		return fmt.Errorf("%s is not a finished run of soak_run.py: %w", folder, err)
	}
	root, err := os.MkdirTemp("", "runfs-soak-")
	if err != nil {
		return err
	}
	defer os.Remove(root)
	model := reader{root: root, aggregators: size.Aggregators, whole: &wholeFiles{}}
	for i := range size.Trains {
		model.trains = append(model.trains, firstTrain+uint64(i))
	}
	inputs, err := os.MkdirTemp("", "runfs-soak-inputs-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(inputs)
	if err := writeInputs(inputs, model.trains); err != nil {
		return err
	}
	fmt.Printf("%d readers for %v on %d keys and %d trains, with a cache of %d MiB\n",
		*readers, *duration, size.Aggregators*keysPerAggregator, size.Trains, *cacheMiB)
	if err := whileMounted(folder, inputs, root, func(pid int) error { return soak(model, pid) }); err != nil {
		return err
	}
	return whileMounted(folder, inputs, root, func(int) error { return model.whole.readAgain(root) })
}

func whileMounted(folder, inputs, root string, read func(pid int) error) error {
	daemon, err := mount(folder, inputs, root)
	if err != nil {
		return err
	}
	// Killing the daemon frees readers that hang.
	watchdog := time.AfterFunc(*duration+grace, func() { _ = daemon.Process.Kill() })
	defer watchdog.Stop()
	failure := read(daemon.Process.Pid)
	_ = daemon.Process.Signal(syscall.SIGTERM)
	if err := daemon.Wait(); err != nil {
		_ = exec.Command(*runfs, "unmount", "--lazy", root).Run()
		return errors.Join(failure, fmt.Errorf("the daemon crashed or hung: %w", err))
	}
	return failure
}

func mount(folder, inputs, root string) (*exec.Cmd, error) {
	script := fmt.Sprintf(`ulimit -n %d && exec "$@"`, descriptorLimit)
	daemon := exec.Command("sh", "-c", script, "sh", *runfs, "mount", "--no-index", "--inputs", inputs,
		fmt.Sprintf("--cache-size=%dMiB", *cacheMiB), folder, root)
	daemon.Stderr = os.Stderr
	output, err := daemon.StdoutPipe()
	if err == nil {
		err = daemon.Start()
	}
	if err == nil && !bufio.NewScanner(output).Scan() {
		err = fmt.Errorf("runfs did not mount: %v", daemon.Wait())
	}
	return daemon, err
}

// progress is what the readers have checked.
type progress struct{ files, bytes atomic.Int64 }

func soak(model reader, pid int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, end := context.WithCancel(ctx)
	defer end()
	var done progress
	var running sync.WaitGroup
	failures := make([]error, *readers)
	for i := range failures {
		r := model
		r.Rand = rand.New(rand.NewPCG(*seed, uint64(i)))
		running.Go(func() {
			defer end()
			for ctx.Err() == nil && failures[i] == nil {
				var n int
				n, failures[i] = r.step()
				done.files.Add(1)
				done.bytes.Add(int64(n))
			}
		})
	}
	samples, err := watch(ctx, pid, model.root, &done)
	end()
	running.Wait()
	if err := errors.Join(append(failures, err)...); err != nil {
		return err
	}
	top := highest(samples)
	fmt.Printf("%d reads, %d MB checked; at most %d MiB of RSS, %d descriptors, %d nodes\n",
		done.files.Load(), done.bytes.Load()/1e6, top.peakMiB, top.descriptors, top.nodes)
	return judge(samples, *cacheMiB)
}

// watch samples the daemon until the time is up.
func watch(ctx context.Context, pid int, root string, done *progress) (samples []sample, err error) {
	fmt.Println("seconds    reads  RSS MiB  peak MiB  cache MiB  descriptors  nodes")
	ticker := time.NewTicker(*duration / sampleCount)
	defer ticker.Stop()
	for start, shown := time.Now(), time.Duration(0); shown < linesShown; {
		select {
		case <-ctx.Done():
			return nil, errors.New("stopped early")
		case <-ticker.C:
		}
		s, err := takeSample(pid, root)
		if err != nil {
			return nil, err
		}
		samples = append(samples, s)
		if due := time.Since(start) * linesShown / *duration; due > shown {
			shown = due
			fmt.Printf("%7.0f %8d %8d %9d %10d %12d %6d\n",
				time.Since(start).Seconds(), done.files.Load(), s.rssMiB, s.peakMiB, s.cacheMiB, s.descriptors, s.nodes)
		}
	}
	return samples, nil
}
