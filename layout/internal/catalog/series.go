package catalog

import (
	"context"
	"errors"
	"sync"
	"time"

	"runfs/cache"
	"runfs/internal/backend"
	"runfs/internal/filepattern"
	"runfs/internal/parallel"
	"runfs/internal/run"
	"runfs/internal/store"
)

// probePatience is how long a listing waits to learn whether numbered files are a series.
// A file on tape must not hold up its whole folder.
const probePatience = 2 * time.Second

// seriesSearch finds the file-based series among the files of one folder.
type seriesSearch struct {
	catalog *Catalog
	folder  store.Location
	files   []string // sorted

	mu       sync.Mutex
	patterns []string
	matched  map[string]bool // the files of those
}

// seriesIn names the file-based series in folders. It opens about one file of each.
func (c *Catalog) seriesIn(surveys []survey) (patterns []string) {
	var searches []*seriesSearch
	var probes []func()
	for _, surveyed := range surveys {
		search := &seriesSearch{catalog: c, folder: surveyed.location, matched: map[string]bool{}}
		for _, entry := range surveyed.entries {
			if backend.CountsAsFile(entry) && readerOfName(entry.Name) == nil {
				search.files = append(search.files, entry.Name)
			}
		}
		searches = append(searches, search)
		for _, candidate := range filepattern.Candidates(search.files) {
			probes = append(probes, func() { search.probe(candidate.Files) })
		}
	}
	done := make(chan error, 1)
	go func() {
		done <- parallel.Each(context.Background(), len(probes), func(i int) error { probes[i](); return nil })
	}()
	select {
	case <-done:
	case <-time.After(probePatience):
	}
	for _, search := range searches {
		search.mu.Lock()
		patterns = append(patterns, search.patterns...)
		search.mu.Unlock()
	}
	return patterns
}

// probe asks files that are named alike, until one is of no series or a few have not opened.
// They may be of several, if what differs is a number after the iteration.
func (s *seriesSearch) probe(alike []string) {
	const mostFailures = 3
	failures := 0
	for _, name := range alike {
		s.mu.Lock()
		known := s.matched[name]
		s.mu.Unlock()
		if known {
			continue
		}
		switch pattern, err := s.catalog.patternOf(s.folder, name); {
		case err != nil:
			if failures++; failures == mostFailures {
				return
			}
		case pattern == nil:
			return
		default:
			s.add(pattern.Among(s.files))
		}
	}
}

func (s *seriesSearch) add(found filepattern.Candidate) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.patterns = append(s.patterns, found.Pattern.String())
	for _, name := range found.Files {
		s.matched[name] = true
	}
}

type probeKey struct {
	location string
	version  uint64
}

// patternOf is nil for a file that is of no series.
func (c *Catalog) patternOf(folder store.Location, name string) (*filepattern.Pattern, error) {
	seen := statData(folder, store.Entry{Name: name})
	return cache.Load(c.cache, cache.Metadata, probeKey{seen.location.String(), seen.info.Version}, func() (*filepattern.Pattern, int64, error) {
		opened := c.load(seen, series, seriesReader())
		if pattern, ok := opened.pattern(); ok && opened.err == nil {
			return &pattern, int64(len(name)), nil
		}
		if errors.Is(opened.err, run.ErrOtherLayout) {
			return nil, 0, nil
		}
		return nil, 0, opened.err
	})
}
