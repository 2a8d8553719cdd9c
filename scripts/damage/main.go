// Damage spoils copies of the fixtures, one seeded way at a time, and walks the tree of each.
// It fails on a crash, a recovered panic, a hang or too much memory. After truncation, or
// damage that a checksum covers, it also fails on anything but the right bytes or an error.
//
//	go run ./scripts/damage                                  # 10,000 ways
//	go run ./scripts/damage -first 4711 -count 1 -keep DIR   # one again, left in DIR/01
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

var (
	testdata  = flag.String("testdata", "testdata", "the fixtures' folder")
	first     = flag.Int("first", 0, "the first seed")
	count     = flag.Int("count", 10_000, "the number of seeds")
	workers   = flag.Int("workers", min(runtime.NumCPU(), mostWorkers), "the number of processes")
	timeLimit = flag.Duration("time-limit", time.Minute, "for one seed")
	keep      = flag.String("keep", "", "with -count 1, a `folder` to leave the damaged copy in")
	isWorker  = flag.Bool("worker", false, "internal")
)

const (
	mostWorkers = 99
	// enoughToTell is so many seeds that they must do every kind of damage, and some must go undetected.
	enoughToTell = 200
)

func main() {
	flag.Parse()
	var err error
	switch {
	case *isWorker:
		err = work(flag.Arg(0), flag.Arg(1))
	case flag.NArg() > 0 || *first < 0 || *count < 1 || *workers < 1 || *workers > mostWorkers || *keep != "" && *count != 1:
		flag.Usage()
		os.Exit(2)
	default:
		err = run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "FAILED:", err)
		os.Exit(1)
	}
}

func run() error {
	all, err := loadFixtures(*testdata)
	if err != nil {
		return err
	}
	scratch, err := filepath.Abs(*keep)
	if *keep == "" {
		scratch, err = os.MkdirTemp("", "runfs-damage-")
		defer os.RemoveAll(scratch)
	}
	if err != nil {
		return err
	}
	folder := func(i int) string { return filepath.Join(scratch, fmt.Sprintf("%02d", i)) }
	if err := all.writeTo(folder(0)); err != nil {
		return err
	}
	targets := all.targets()
	batches, totals := plan(targets), &tally{kinds: map[string]*counts{}}
	var running sync.WaitGroup
	for i := range min(*workers, *count) {
		running.Go(func() {
			p := &process{fixtures: all, soundFolder: folder(0), ownFolder: folder(i + 1)}
			defer p.stop()
			for batch := range batches {
				for _, j := range batch {
					r, err := p.do(j)
					totals.add(j, r, err)
				}
			}
		})
	}
	running.Wait()
	fmt.Printf("%d ways to damage %d files\n", *count, min(*count, len(targets)))
	return totals.report()
}

// plan groups the seeds by target, so that a worker reads each sound tree once.
func plan(targets []target) <-chan []job {
	byTarget := make([][]job, len(targets))
	for seed := *first; seed < *first+*count; seed++ {
		i := seed % len(targets)
		byTarget[i] = append(byTarget[i], job{seed, targets[i].file, targets[i].source})
	}
	batches := make(chan []job, len(targets))
	for _, batch := range byTarget {
		batches <- batch
	}
	close(batches)
	return batches
}

// counts are of seeds.
type counts struct{ all, withErrors, changed int }

type tally struct {
	mu                       sync.Mutex
	kinds                    map[string]*counts
	paths, peakMiB, failures int
}

func (t *tally) add(j job, r result, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r.Panic != "" {
		err = fmt.Errorf("panic: %s", r.Panic)
	} else if err == nil && r.Detectable && len(r.Wrong) > 0 {
		err = fmt.Errorf("wrong, with no error, at %d paths:\n  %s", len(r.Wrong), strings.Join(r.Wrong[:min(len(r.Wrong), 12)], "\n  "))
	}
	if err != nil {
		t.failures++
		fmt.Printf("seed %d, %s (%s, %s): %v\n", j.Seed, j.File, r.Kind, r.Detail, err)
	}
	if r.Kind == "" {
		return
	}
	if t.kinds[r.Kind] == nil {
		t.kinds[r.Kind] = &counts{}
	}
	c := t.kinds[r.Kind]
	c.all, c.withErrors, c.changed = c.all+1, c.withErrors+min(r.Errors, 1), c.changed+min(len(r.Wrong), 1)
	t.paths, t.peakMiB = t.paths+r.Paths, max(t.peakMiB, r.PeakMiB)
}

func (t *tally) report() error {
	fmt.Printf("%-26s %6s %12s %21s\n", "damage", "seeds", "with errors", "changed, no error")
	changed := 0
	for _, kind := range slices.Sorted(maps.Keys(t.kinds)) {
		c := t.kinds[kind]
		changed += c.changed
		fmt.Printf("%-26s %6d %12d %21d\n", kind, c.all, c.withErrors, c.changed)
	}
	fmt.Printf("%d paths read; peak RSS %d MiB, of %d allowed\n", t.paths, t.peakMiB, memoryCapMiB)
	if t.failures > 0 {
		return fmt.Errorf("%d of %d seeds", t.failures, *count)
	}
	if *count < enoughToTell {
		return nil
	}
	for _, kind := range guardNames {
		if t.kinds[kind] == nil {
			return fmt.Errorf("no seed damaged this: %s", kind)
		}
	}
	if changed == 0 {
		return errors.New("no change was seen even where no checksum guards the data, so the comparison is blind")
	}
	return nil
}
