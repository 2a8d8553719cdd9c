package layout_test

import (
	"fmt"
	"strings"
	"testing"
)

// longListing is what ls -l does. It returns the names.
func (s *scene) longListing(folder string) (names string) {
	listing, err := s.node(folder).List(s.Context())
	s.must(err)
	for i := range listing.Len() {
		_, err := s.tree.Resolve(s.Context(), strings.TrimPrefix(folder+"/"+listing.At(i).Name, "/"))
		s.must(err)
		names += listing.At(i).Name + " "
	}
	return names
}

func TestListingALargeRunReadsNoIndex(t *testing.T) {
	const files = 300
	r := newManyFiles(t, files)
	r.open(quiet, ".")
	r.node("sources")
	before := r.counter("cache", "misses")
	names := r.longListing("")
	if read := r.counter("cache", "misses") - before; read >= files/2 || strings.Contains(names, "problems.txt") {
		t.Errorf("%d things were read, to list %s", read, names)
	}
	r.wantProblems()
	// The detector misses one of each file's four trains.
	if text, want := string(r.read("info.txt")), fmt.Sprintf("75%%  %d of %d trains", 3*files, 4*files); !strings.Contains(text, want) {
		t.Errorf("info.txt lacks %q:\n%s", want, text)
	}
}

func TestProblemsAreListedByTheWorkOfFindingThem(t *testing.T) {
	for files, want := range map[int]bool{2: true, 200: false} {
		r := newManyFiles(t, files)
		r.open(quiet, ".")
		r.node("sources")
		entering := r.counter("cache", "misses")
		names := r.longListing("")
		if strings.Contains(names, "problems.txt") != want {
			t.Errorf("a run of %d files lists %s", files, names)
		}
		if both := r.counter("cache", "misses"); !want && both > 2*entering {
			t.Errorf("entering read %d things, and with ls -l %d", entering, both)
		}
	}
}

func TestEnteringARunHoldsLittleForEachFile(t *testing.T) {
	const files = 1000
	r := newManyFiles(t, files)
	r.tree = nil
	heap := liveHeap()
	opts := quiet
	opts.CacheSize = 1 << 20 // so that only what cannot be dropped is counted
	r.open(opts, ".")
	r.node("sources")
	if each := (liveHeap() - heap) / files; each > 6<<10 {
		t.Errorf("%d bytes for each file", each)
	} else {
		t.Logf("%d bytes for each file", each)
	}
}
