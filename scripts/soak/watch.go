package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	descriptorLimit = 256
	allowanceMiB    = 100 // what the daemon may use beyond its cache
	// The daemon looks at its limit of 50,000 nodes once in 6,250 new ones, and more come while it prunes.
	mostNodes = 50_000 + 6_250 + 2_000
)

// sample is the daemon's state at one time.
type sample struct {
	rssMiB, peakMiB, descriptors, nodes, cacheMiB, errors int
}

func takeSample(pid int, root string) (sample, error) {
	memory, memoryErr := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	descriptors, descriptorsErr := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	text, statusErr := os.ReadFile(filepath.Join(root, ".runfs/status.json"))
	if err := errors.Join(memoryErr, descriptorsErr, statusErr); err != nil {
		return sample{}, err
	}
	var status struct {
		Errors int
		Cache  struct{ Bytes int }
		Fuse   struct{ Nodes int }
	}
	if err := json.Unmarshal(text, &status); err != nil {
		return sample{}, err
	}
	mebibytes := func(field string) int {
		var kB int
		_, rest, _ := strings.Cut(string(memory), field)
		_, _ = fmt.Sscan(rest, &kB)
		return (kB + 1023) >> 10
	}
	s := sample{mebibytes("VmRSS:"), mebibytes("VmHWM:"), len(descriptors), status.Fuse.Nodes, status.Cache.Bytes >> 20, status.Errors}
	if s.rssMiB == 0 || s.peakMiB == 0 || s.nodes == 0 {
		return s, fmt.Errorf("a counter is missing: %+v", s)
	}
	return s, nil
}

// highest is the maximum of each measure.
func highest(samples []sample) (top sample) {
	for _, s := range samples {
		top = sample{
			max(top.rssMiB, s.rssMiB), max(top.peakMiB, s.peakMiB), max(top.descriptors, s.descriptors),
			max(top.nodes, s.nodes), max(top.cacheMiB, s.cacheMiB), max(top.errors, s.errors),
		}
	}
	return top
}

func median(samples []sample, measure func(sample) int) int {
	values := make([]int, len(samples))
	for i, s := range samples {
		values[i] = measure(s)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// judge holds the samples to their bounds, and the last quarter to the level of the second.
// The first is left out, since the cache fills in it. Nodes are only bounded: they are
// meant to grow up to their limit, which takes as long as the machine is slow.
func judge(samples []sample, cacheMiB int) error {
	if len(samples) < 4 {
		return fmt.Errorf("only %d samples were taken", len(samples))
	}
	var failures []error
	atMost := func(what string, value, limit int) {
		if value > limit {
			failures = append(failures, fmt.Errorf("%s: %d, which is over %d", what, value, limit))
		}
	}
	top := highest(samples)
	atMost("peak RSS in MiB", top.peakMiB, cacheMiB+allowanceMiB)
	atMost("descriptors", top.descriptors, descriptorLimit-1)
	atMost("nodes", top.nodes, mostNodes)
	atMost("errors logged", top.errors, 0)

	early, late := samples[len(samples)/4:len(samples)/2], samples[len(samples)*3/4:]
	rss, descriptors := func(s sample) int { return s.rssMiB }, func(s sample) int { return s.descriptors }
	atMost("growth of RSS in MiB", median(late, rss)-median(early, rss), 16)
	atMost("growth of descriptors", median(late, descriptors)-median(early, descriptors), 8)
	return errors.Join(failures...)
}
