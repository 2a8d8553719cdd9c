package layout_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"runfs/layout"
)

func (s *scene) counter(group, name string) int64 {
	s.Helper()
	var status map[string]json.RawMessage
	var counters map[string]int64
	s.must(json.Unmarshal(s.read(".runfs/status.json"), &status))
	s.must(json.Unmarshal(status[group], &counters))
	return counters[name]
}

const xgmTrace = "sources/SA1_XTD2_XGM/DOOCS/MAIN:output/data.intensityTD/data.npy"

// seenBefore is the demo run, in a tree that has the index cache of an earlier one.
func seenBefore(t *testing.T, change func(*scene)) (s *scene, files int, trains, trace []byte) {
	s = newScene(t)
	s.copyFolder("demo/r0042", "run")
	s.must(os.Remove(s.path("run/extra-data-aliases.yml")))
	names, _ := filepath.Glob(s.path("run/*.h5"))
	for _, name := range names {
		s.age("run/"+filepath.Base(name), time.Hour)
	}
	opts := layout.Options{IndexCache: s.path("cache"), Refresh: time.Hour}
	s.open(opts, "run")
	trains, trace = s.read("train_ids.npy"), s.read(xgmTrace)
	s.wantProblems()
	s.tree.Close()
	change(s)
	s.open(opts, "run")
	return s, len(names), trains, trace
}

func TestARunThatWasSeenBeforeOpensOnlyTheFilesThatAreRead(t *testing.T) {
	s, files, trains, trace := seenBefore(t, func(*scene) {})
	s.want("train_ids.npy", trains)
	if open := s.counter("files", "descriptors"); open != 0 {
		t.Errorf("entering opened %d files", open)
	}
	before := s.counter("index_cache", "hits")
	s.wantProblems()
	if s.counter("index_cache", "hits")-before != int64(files) {
		t.Error("the findings were not kept")
	}
	s.must(os.Chmod(s.path("run/RAW-R0042-DA01-S00000.h5"), 0o600))
	s.want(xgmTrace, trace)
	if open := s.counter("files", "descriptors"); open == 0 || open >= int64(files) {
		t.Errorf("one key opened %d of %d files", open, files)
	}
}

func TestTheIndexCacheDoesNotOutliveARewriteThatKeepsSizeAndTime(t *testing.T) {
	const name = "run/RAW-R0042-DA01-S00000.h5"
	s, _, _, _ := seenBefore(t, func(s *scene) {
		before, err := os.Stat(s.path(name))
		s.must(err)
		s.write(name, bytes.Repeat([]byte{1}, int(before.Size())))
		s.must(os.Chtimes(s.path(name), time.Time{}, before.ModTime()))
	})
	s.wantProblems(filepath.Base(name))
}
