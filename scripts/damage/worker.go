package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"

	"runfs/internal/budget"
	"runfs/layout"
)

const (
	// memoryCapMiB is what a mount may take with the default cache. It is checked after each
	// walk; hardLimit keeps the machine safe until then.
	memoryCapMiB = 256 + 100
	hardLimit    = 3 << 30
	soundCache   = 8 << 20
)

// result is a worker's answer for one seed.
type result struct {
	Kind, Detail string
	Detectable   bool
	PeakMiB      int
	outcome
}

// bench holds one target, in a sound copy of the fixtures and in one to damage.
type bench struct {
	target
	anatomy  *anatomy
	sound    viewer // with no tree if the fixture is one that does not open
	problems string
	seen     map[string]map[string]string
}

// work answers each seed on standard input. The two folders have names of one length.
func work(soundFolder, ownFolder string) error {
	debug.SetMemoryLimit(budget.For(budget.DefaultCacheSize).Heap)
	debug.SetGCPercent(400)
	if err := syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: hardLimit, Max: hardLimit}); err != nil {
		return err
	}
	b := &bench{}
	for input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); ; {
		var next job
		err := input.Decode(&next)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if t := (target{next.File, next.Source}); err == nil && t != b.target {
			err = b.load(t, soundFolder)
		}
		var r result
		if err == nil {
			r, err = b.try(next.Seed, ownFolder)
		}
		if err == nil {
			err = output.Encode(r)
		}
		if err != nil {
			return err
		}
	}
}

func (b *bench) load(t target, folder string) error {
	if b.sound.Tree != nil {
		b.sound.Close()
	}
	data, err := os.ReadFile(filepath.Join(folder, t.file))
	if err != nil {
		return err
	}
	*b = bench{target: t, anatomy: dissect(filepath.Join(folder, t.file), data), seen: map[string]map[string]string{}}
	if b.sound, err = open(folder, t.source, soundCache); err == nil {
		b.problems = b.sound.problems()
	}
	return nil
}

func open(folder, source string, cacheSize int64) (viewer, error) {
	tree, err := layout.Open([]string{filepath.Join(folder, source)}, layout.Options{
		CacheSize: cacheSize, AllowPaths: []string{folder}, Inputs: []string{filepath.Join(folder, inputsFolder)},
	})
	return viewer{tree, folder}, err
}

func (b *bench) soundFacts(at string) map[string]string {
	if b.seen[at] == nil && b.sound.Tree != nil {
		b.seen[at] = b.sound.look(at).facts
	}
	return b.seen[at]
}

func (b *bench) try(seed int, folder string) (result, error) {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	h, name := b.anatomy.damage(random), filepath.Join(folder, b.file)
	if err := writeOld(name, h.data); err != nil {
		return result{}, err
	}
	w := walk{sound: b.soundFacts, soundProblems: b.problems, file: path.Base(b.file), shownAs: path.Base(cmp.Or(datasetOf(b.file), b.file)), random: random}
	var err error
	if w.damaged, err = open(folder, b.source, budget.DefaultCacheSize); err == nil {
		w.run()
		w.damaged.Close()
	} else {
		w.Errors++
		w.notePanic("opening", err.Error())
	}
	peak, err := peakMiB()
	if err == nil && *keep == "" {
		err = writeOld(name, b.anatomy.data)
	}
	return result{h.kind, h.detail, h.detectable, peak, w.outcome}, err
}

func peakMiB() (int, error) {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return 0, err
	}
	var kB int
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(rest, &kB)
	return (kB + 1023) >> 10, err
}
