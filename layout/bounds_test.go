package layout_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"runfs/layout"
)

// problems.txt opens every dataset of a run, and ls -l asks for its size.
func TestProblemsLeaveNoHeadersInTheCache(t *testing.T) {
	const files = 7
	tree, err := layout.Open([]string{"../testdata/demo/r0042"}, layout.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	entriesAfter := func(path string) int {
		if _, err := tree.Resolve(t.Context(), path); err != nil {
			t.Fatal(err)
		}
		node, err := tree.Resolve(t.Context(), ".runfs/status.json")
		if err != nil {
			t.Fatal(err)
		}
		var status struct{ Cache struct{ Entries int } }
		if err := json.NewDecoder(node.Reader(t.Context())).Decode(&status); err != nil {
			t.Fatal(err)
		}
		return status.Cache.Entries
	}
	for _, name := range []string{"MID", "SPB"} { // it compares the indexes of their modules
		entriesAfter("detectors/" + name + "_DET_AGIPD1M-1-corr/@info.json")
	}
	var before int
	for _, alias := range []string{"xgm", "pulse-energy", "motor", "frames"} { // it checks these against their sources' keys
		before = entriesAfter("aliases/" + alias)
	}
	if added := entriesAfter("problems.txt") - before; added < 1 || added > 4*files {
		t.Errorf("it added %d entries to the cache, for %d files", added, files)
	}
}

// Each of the 2,000 elements of "shared parts" is one sequence of 2²⁰ zeros.
func TestLongSequencesAreReadInSmallBatches(t *testing.T) {
	s := newScene(t)
	s.write("special.h5", s.fixture("hdf5/special.hdf5.gz"))
	s.open(layout.Options{}, "special.h5")
	if _, err := s.tree.Resolve(t.Context(), "shared parts/data.json"); !errors.Is(err, layout.ErrTooLarge) {
		t.Errorf("2,000 sequences: got %v, want ErrTooLarge", err)
	}
	node, err := s.tree.Resolve(t.Context(), "shared parts/@roi=:2/data.json")
	s.must(err)
	var got [][]int
	s.must(json.NewDecoder(node.Reader(t.Context())).Decode(&got))
	if len(got) != 2 || !slices.Equal(got[1], make([]int, 1<<20)) {
		t.Errorf("got %d sequences, or the wrong ones", len(got))
	}
	s.must(s.tree.Check(t.Context(), true, nil, func(line string) {
		if strings.Contains(line, "shared parts") {
			t.Errorf("check says %s", line)
		}
	}))
}

func TestUnitsAreUnknownWithoutTheirPrefix(t *testing.T) {
	const name = "RAW-R0042-DA01-S00000.h5"
	s := newScene(t)
	sound := s.fixture("demo/r0042/" + name)
	// An object of the global heap: its length, and its text.
	prefix := []byte("\x01\x00\x00\x00\x00\x00\x00\x00u\x00")
	for want, data := range map[string][]byte{"μJ": sound, "": bytes.ReplaceAll(sound, prefix, append([]byte{2}, prefix[1:]...))} {
		s.write(want+name, data)
		s.open(layout.Options{}, want+name)
		node, err := s.tree.Resolve(t.Context(), "sources/SA1_XTD2_XGM/DOOCS/MAIN:output/data.intensityTD")
		s.must(err)
		xattrs, err := node.Xattrs()
		s.must(err)
		got := ""
		for _, xattr := range xattrs {
			if xattr.Name == "user.units" {
				got = xattr.Value
			}
		}
		if got != want {
			t.Errorf("the units are %q, want %q", got, want)
		}
	}
}
