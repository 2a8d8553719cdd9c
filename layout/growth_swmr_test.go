package layout_test

import (
	"encoding/binary"
	"os"
	"testing"

	"runfs/layout"
)

// These tests replay the moments of a SWMR writer that scripts/fixtures/growing.py kept.
const (
	liveName   = "RAW-R0001-DA01-S00000.h5"
	liveFrames = "sources/LAB/CAM/1:output/image.packed/data.raw"
)

// writtenFrames is what the writer has after a multiple of four trains, which hold six frames.
func writtenFrames(trains int) []byte {
	var data []byte
	for place := range trains / 4 * 6 * 24 * 32 {
		data = binary.LittleEndian.AppendUint16(data, uint16(1+place*place%65521))
	}
	return data
}

// replay writes over the file without truncating it first, as its writer does.
func (s *scene) replay(moment string) {
	s.Helper()
	file, err := os.OpenFile(s.path(liveName), os.O_WRONLY|os.O_CREATE, 0o644)
	s.must(err)
	_, err = file.Write(s.fixture("growing/" + moment + ".h5.gz"))
	s.must(err)
	s.must(file.Close())
}

func eachCacheSize(t *testing.T, test func(s *scene)) {
	t.Helper()
	for name, size := range map[string]int64{"default cache": 0, "tiny cache": 1} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t)
			s.open(layout.Options{CacheSize: size}, ".")
			test(s)
		})
	}
}

func TestTrainsShowOnceTheyAreComplete(t *testing.T) {
	eachCacheSize(t, func(s *scene) {
		held := map[*layout.Node]int{}
		for _, step := range []struct {
			moment string
			trains int
		}{{"swmr_no_index", 0}, {"swmr_4_but_frames", 0}, {"swmr_4", 4}, {"swmr_8_but_frames", 4}, {"swmr_8", 8}, {"swmr_closed", 8}} {
			s.replay(step.moment)
			s.wantTrains("", trainsFrom(10000, step.trains)...)
			s.want(liveFrames, writtenFrames(step.trains))
			s.wantProblems()
			held[s.node(liveFrames)] = step.trains
		}
		for node, trains := range held {
			if !s.wantOldOrStale(node, writtenFrames(trains)) {
				s.Errorf("a file opened at %d trains did not survive the growth", trains)
			}
		}
	})
}

// The other values start with the same bytes, and lie at the same addresses.
func TestRestartedWriterIsNotTakenForGrowth(t *testing.T) {
	eachCacheSize(t, func(s *scene) {
		s.replay("swmr_8")
		held := s.node(liveFrames)
		s.replay("swmr_restarted")
		s.wantOldOrStale(held, writtenFrames(8))
		s.wantTrains("", trainsFrom(10000, 12)...)
	})
}

func TestTrainsOfADeadWriterAreReported(t *testing.T) {
	s := newScene(t)
	s.replay("swmr_8_but_frames")
	s.age(liveName, longAgo)
	s.open(quiet, ".")
	s.wantProblems(liveName, "10004")
	s.replay("swmr_8")
	s.age(liveName, longAgo)
	s.wantProblems()
}

func TestUnusedKeyHoldsNoTrainsUpForLong(t *testing.T) {
	s := newScene(t)
	s.replay("swmr_unused_key")
	s.open(quiet, ".")
	s.wantTrains("", trainsFrom(10000, 300)...)
	s.wantError(liveFrames, "EIO")
}

func TestSingleFileThatAWriterHoldsIsNoEmptyRun(t *testing.T) {
	s := newScene(t)
	s.replay("held")
	s.open(quiet, liveName)
	s.wantError("train_ids.npy", "EIO")
	s.replay("swmr_closed")
	s.want(liveFrames, writtenFrames(8))
}
