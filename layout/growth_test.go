package layout_test

import (
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"runfs/layout"
)

// The detector of testdata/runs/raw/r0002 has two files, with the oldest superblock.
const (
	firstFixtureTrain = 1<<32 + 4
	detectorKey       = "sources/LAB_DET/DET/0CH0:xtdf/image.data/"
	detectorData      = detectorKey + "data.raw"
	longAgo           = 2 * time.Minute
)

func sequenceName(sequence int) string { return fmt.Sprintf("RAW-R0002-DET00-S%05d.h5", sequence) }

// twoFiles has the first of them in place.
type twoFiles struct {
	*scene
	first, second     []byte // the files
	start, everything []byte // the frames of the first, and of both
}

// newTwoFiles takes the frames from the whole run, which TestAgreesWithOtherReaders holds to EXtra-data.
func newTwoFiles(t *testing.T) twoFiles {
	t.Parallel()
	whole := newScene(t)
	whole.copyFolder("runs/raw/r0002", ".")
	whole.open(quiet, ".")
	s := twoFiles{scene: newScene(t), everything: whole.read(detectorData)}
	s.start = whole.read(fmt.Sprintf("@id=:%d/%s", firstFixtureTrain+5, detectorData))
	s.first, s.second = s.fixture("runs/raw/r0002/"+sequenceName(0)), s.fixture("runs/raw/r0002/"+sequenceName(1))
	s.write(sequenceName(0), s.first)
	s.open(quiet, ".")
	return s
}

func TestNewFileExtendsTheRun(t *testing.T) {
	s := newTwoFiles(t)
	s.wantTrains("", trainsFrom(firstFixtureTrain+1, 4)...)
	held, before := s.node(detectorData), s.generation()
	s.write("notes.txt", nil)
	if s.generation() != before || s.node(detectorData).Version() != held.Version() {
		t.Error("a file that is no part of the run made a new version")
	}
	s.write(sequenceName(1), s.second)
	s.want(detectorData, s.everything)
	if s.generation() == before || s.xattr(detectorData, "user.generation") != s.generation() {
		t.Error("user.generation did not follow the data")
	}
	if !s.wantOldOrStale(held, s.start) {
		t.Error("a new file spoilt one that was open")
	}
	after := s.generation()
	s.open(quiet, ".")
	if s.generation() != after {
		t.Error("user.generation differs in another tree of the same files")
	}
}

func TestNothingChangesBeforeTheRefresh(t *testing.T) {
	s := newTwoFiles(t)
	s.open(layout.Options{Refresh: time.Hour}, ".")
	s.want(detectorData, s.start)
	s.write(sequenceName(1), s.second)
	s.want(detectorData, s.start)
}

func TestUnfinishedLastFileIsLeftOut(t *testing.T) {
	s := newTwoFiles(t)
	before := s.generation()
	s.read("info.txt")
	for _, stage := range [][]byte{nil, s.second[:5], s.second[:2000], s.second[:len(s.second)-1], markHeld(s.second), s.fixture("growing/held.h5.gz")} {
		s.write(sequenceName(1), stage)
		s.want(detectorData, s.start)
		s.wantProblems()
		s.wantTexts(map[string][]string{"info.txt": {sequenceName(1) + ": still being written"}, "info.json": {sequenceName(1)}})
		if s.generation() != before {
			t.Errorf("a file of %d bytes that is left out changed user.generation", len(stage))
		}
	}
	s.write(sequenceName(1), s.second)
	s.want(detectorData, s.everything)
	s.wantTexts(map[string][]string{"info.txt": {"!being written"}})
}

func TestUnfinishedFileIsLostAfterAMinute(t *testing.T) {
	s := newTwoFiles(t)
	for _, stage := range [][]byte{s.second[:2000], s.fixture("growing/held.h5.gz")} {
		s.write(sequenceName(1), stage)
		s.age(sequenceName(1), 40*time.Second)
		s.want(detectorData, s.start)
		s.age(sequenceName(1), 61*time.Second)
		s.wantError(detectorData, "EIO")
		s.wantProblems(sequenceName(1))
		s.want("@partial/"+detectorData, s.start)
	}
}

// libhdf5 ignores the flag in an old superblock, because some writers left it set.
func TestMinutePassesWithNoChangeToTheFile(t *testing.T) {
	s := newTwoFiles(t)
	s.write(sequenceName(1), s.second)
	s.write(sequenceName(0), markHeld(s.first))
	s.wantError(detectorData, "EIO")
	s.wantProblems(sequenceName(0), "writer")
	s.age(sequenceName(0), time.Minute-2*time.Second)
	s.generation() // opens it while it is still young
	time.Sleep(2 * time.Second)
	s.want(detectorData, s.everything)
	s.wantProblems()
}

func TestEarlierFileIsLostAtOnce(t *testing.T) {
	s := newTwoFiles(t)
	s.write(sequenceName(1), s.second)
	s.write(sequenceName(0), s.first[:2000])
	s.wantError(detectorData, "EIO")
	s.wantProblems(sequenceName(0))
	s.want(detectorKey+"@partial/data.raw", s.everything[len(s.start):])
	s.write(sequenceName(0), s.first)
	s.want(detectorData, s.everything)
}

func TestGapBetweenFilesIsALoss(t *testing.T) {
	s := newTwoFiles(t)
	s.write(sequenceName(2), s.second)
	s.wantError(detectorData, "EIO")
	s.wantProblems(sequenceName(1))
	s.must(os.Rename(s.path(sequenceName(2)), s.path(sequenceName(1))))
	s.want(detectorData, s.everything)
	s.must(os.Symlink("nowhere", s.path(sequenceName(2))))
	s.wantError(detectorData, "EIO")
}

func TestFileChangedUnderAReader(t *testing.T) {
	name := sequenceName(1)
	other := func(s twoFiles) []byte { return s.fixture("runs/raw/r0005/RAW-R0005-DET00-S00001.h5") }
	for how, change := range map[string]func(s twoFiles){
		"deleted":   func(s twoFiles) { s.must(os.Remove(s.path(name))) },
		"truncated": func(s twoFiles) { s.must(os.Truncate(s.path(name), 3000)) },
		"rewritten": func(s twoFiles) { s.write(name, append(other(s), make([]byte, len(s.second))...)) },
		"replaced": func(s twoFiles) {
			s.write("new", other(s))
			s.must(os.Rename(s.path("new"), s.path(name)))
		},
	} {
		t.Run(how, func(t *testing.T) {
			s := newTwoFiles(t)
			s.write(name, s.second)
			held := s.node(detectorData)
			change(s)
			s.wantOldOrStale(held, s.everything)
			now := s.read(detectorData)
			s.open(quiet, ".")
			s.want(detectorData, now)
			if string(now) == string(s.everything) {
				t.Error("the change does not show")
			}
		})
	}
}

func TestStaleReadBringsTheRefreshForward(t *testing.T) {
	s := newTwoFiles(t)
	s.open(layout.Options{Refresh: time.Hour}, ".")
	held := s.node(detectorData)
	s.write(sequenceName(0), s.second)
	if s.wantOldOrStale(held, s.start) {
		t.Fatal("frames that were never read have survived their file")
	}
	s.want(detectorData, s.everything[len(s.start):])
}

func TestRunsComeAndGo(t *testing.T) {
	s := newScene(t)
	s.open(quiet, ".")
	s.wantNames("")
	s.must(os.Mkdir(s.path("r0002"), 0o755))
	s.wantNames("r0002")
	s.copyFolder("runs/raw/r0002", "r0002")
	s.read("r0002/" + detectorData)
	s.must(os.RemoveAll(s.path("r0002")))
	s.wantError("r0002/"+detectorData, "ENOENT")
	s.write("r0002", nil)
	s.wantNames("")
}

func TestVirtualSourceAppearsAndChanges(t *testing.T) {
	const overview, source = "overview/RAW-R0002-OVERVIEW.h5", "raw/r0002/RAW-R0002-DET00-S00001.h5"
	s := newTwoFiles(t)
	s.copyFolder("runs/overview", "overview")
	s.write("raw/r0002/"+sequenceName(0), s.first)
	s.open(layout.Options{AllowPaths: []string{s.folder}}, overview)
	generations := map[string]bool{}
	for _, stage := range [][]byte{nil, s.second, nil, s.second[:2000], s.second} {
		s.write(source, stage)
		if stage == nil {
			s.must(os.Remove(s.path(source)))
		}
		if len(stage) == len(s.second) {
			s.want(detectorData, s.everything)
		} else {
			s.wantError(detectorData, "EIO")
		}
		generations[s.generation()] = true
	}
	if len(generations) != 5 {
		t.Errorf("five states had %d generations", len(generations))
	}
	s.write(source, s.fixture("growing/held.h5.gz"))
	s.wantProblems("writer")
}

func TestOverviewLacksALaterFile(t *testing.T) {
	const overview = "overview/RAW-R0002-OVERVIEW.h5"
	s := newTwoFiles(t)
	s.copyFolder("runs/overview", "overview")
	s.copyFolder("runs/raw/r0002", "raw/r0002")
	s.write("raw/r0002/RAW-R0003-DET00-S00002.h5", s.second)
	s.open(layout.Options{AllowPaths: []string{s.folder}}, overview)
	s.want(detectorData, s.everything)
	s.write("raw/r0002/"+sequenceName(2), s.second)
	s.open(layout.Options{AllowPaths: []string{s.folder}}, overview)
	s.wantProblems("outdated", sequenceName(2))
	s.wantError(detectorData, "EIO")
	s.want("@partial/"+detectorData, s.everything)
}

func TestTinyCacheWhileFilesComeAndGo(t *testing.T) {
	s := newTwoFiles(t)
	s.open(layout.Options{CacheSize: 1}, ".")
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for range 30 {
				node, err := s.tree.Resolve(t.Context(), detectorData)
				var got []byte
				if err == nil {
					got, err = readWhole(node)
				}
				if err != nil || string(got) != string(s.start) && string(got) != string(s.everything) {
					t.Errorf("read %d bytes that are no prefix: %v", len(got), err)
					return
				}
			}
		})
	}
	s.write(sequenceName(1), s.second[:2000])
	s.write("new", s.second)
	s.must(os.Rename(s.path("new"), s.path(sequenceName(1))))
	readers.Wait()
	s.want(detectorData, s.everything)
}
