package main

import (
	"strings"
	"testing"
)

func TestJudge(t *testing.T) {
	for want, change := range map[string]func(s *sample, i int){
		"":                      func(s *sample, i int) { s.rssMiB = min(s.rssMiB, 20*i) }, // the cache fills
		"peak RSS":              func(s *sample, _ int) { s.peakMiB = 357 },
		"growth of RSS":         func(s *sample, i int) { s.rssMiB += i / 2 },
		"growth of descriptors": func(s *sample, i int) { s.descriptors += i / 4 },
		"nodes":                 func(s *sample, i int) { s.nodes = 600 * i },
		"errors":                func(s *sample, i int) { s.errors = i / 99 },
	} {
		samples := make([]sample, 100)
		for i := range samples {
			samples[i] = sample{rssMiB: 300, peakMiB: 356, descriptors: 80, nodes: 50_000}
			change(&samples[i], i)
		}
		if err := judge(samples, 256); (err == nil) != (want == "") || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
