package layout_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"runfs/layout"
)

func (s *scene) chunksDecoded() int64 {
	var status struct {
		ChunksDecoded int64 `json:"chunks_decoded"`
	}
	s.must(json.Unmarshal(s.read(".runfs/status.json"), &status))
	return status.ChunksDecoded
}

func TestAChainDecodesOnlyWhatItNeeds(t *testing.T) {
	const chunks, chain = 12, "relating/r0080/aliases/camera/@where=@sum,20000:/@over=@max/@where=@mean,0.4:/@roi=1:/"
	s := onTestdata(t, nil)
	before := s.chunksDecoded()
	s.node(chain)
	if s.chunksDecoded() > before {
		t.Errorf("opening the folder decoded %d chunks", s.chunksDecoded()-before)
	}
	s.read(chain + "trains/10003.npy")
	if s.chunksDecoded() != before+1 {
		t.Errorf("a train in one chunk decoded %d", s.chunksDecoded()-before)
	}
	s = onTestdata(t, nil)
	before = s.chunksDecoded()
	s.read("relating/r0080/aliases/camera/@where=@sum,20000:/@minus=1/stats/mean.npy")
	if s.chunksDecoded() > before+2*chunks {
		t.Errorf("a key and one REF decoded %d chunks of %d", s.chunksDecoded()-before, chunks)
	}
}

func TestAnUnpairedTrainIsNamedWithBothCounts(t *testing.T) {
	_, err := onTestdata(t, nil).tree.Follow("relating/r0080/aliases/counter/@entries=:2/@times=diode/data.npy")
	for _, words := range []string{"train 10005", "2 entries", "[6]", "5 of diode", "@partial"} {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%v lacks %q", err, words)
		}
	}
}

func TestANewDarkReplacesTheCachedOne(t *testing.T) {
	const path = "r0080/aliases/camera/@minus=dark.npy/data.raw"
	s := newScene(t)
	s.copyFolder("relating/r0080", "runs/r0080")
	s.write("dark.npy", s.fixture("relating/inputs/dark.npy"))
	s.write("other.npy", s.fixture("relating/inputs/good.npy"))
	s.open(layout.Options{Inputs: []string{s.folder}, Refresh: time.Nanosecond}, "runs")
	old, other := s.read(path), s.read("r0080/aliases/camera/@minus=other.npy/data.raw")
	s.must(os.Rename(s.path("other.npy"), s.path("dark.npy")))
	if string(old) == string(other) {
		t.Fatal("the two darks are alike")
	}
	s.want(path, other)
}
