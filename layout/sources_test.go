package layout_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"runfs/layout"
)

func TestMergedRunFollowsItsSources(t *testing.T) {
	s := newScene(t)
	s.copyFolder("runs/raw/r0002", "raw/r0002")
	s.must(os.Mkdir(s.path("proc"), 0o755))
	s.open(quiet, "proc", "raw")
	raw := s.read("r0002/" + detectorData)
	s.must(os.Mkdir(s.path("proc/r0002"), 0o755))
	s.want("r0002/"+detectorData, raw)

	s.copyFolder("runs/proc/r0002", "proc/r0002")
	for key, origin := range map[string]string{detectorKey: "proc", "sources/LAB/MOTOR/X/position": "raw"} {
		if got := s.xattr("r0002/"+key, "user.origin"); got != s.path(origin) {
			t.Errorf("%s is from %s, want %s", key, got, origin)
		}
	}
	// Raw frames must not stand in for corrected ones that are lost.
	const corrected = "proc/r0002/CORR-R0002-DET00-S00000.h5"
	s.must(os.Truncate(s.path(corrected), 2000))
	s.age(corrected, longAgo)
	s.wantError("r0002/"+detectorData, "EIO")
	s.wantError("r0002/"+detectorKey+"trains/4294967302.npy", "EIO")

	s.open(quiet, "raw", "proc")
	s.want("r0002/"+detectorData, raw)
}

func TestSourcesThatCannotBeMerged(t *testing.T) {
	s := newScene(t)
	s.copyFolder("runs/raw/r0002", "raw/r0002")
	s.write("plain.h5", s.fixture("plain/types.h5"))
	for _, sources := range [][]string{{"raw", "raw/r0002"}, {"raw/r0002", "plain.h5"}} {
		if _, err := s.tryOpen(quiet, sources...); !errors.Is(err, layout.ErrInvalid) {
			t.Errorf("%v: %v", sources, err)
		}
	}
}

func TestExistingNameIsNoPattern(t *testing.T) {
	s := newScene(t)
	s.write("50%Transmission/at%T.h5", s.fixture("plain/other.hdf5"))
	s.open(quiet, "50%Transmission")
	s.wantNames("", "at%T.h5")
	s.open(quiet, "50%Transmission/at%T.h5")
	s.wantNames("far", "values")
}

func TestPiecesOfOneSequenceAreNotMerged(t *testing.T) {
	s := newScene(t)
	s.copyFolder("runs/raw/r0002", ".")
	s.write("sim_020.h5", s.fixture("openpmd/files/sim_20.h5"))
	s.write("sim_100.h5", s.fixture("openpmd/files/sim_100.h5"))
	for advice, sources := range map[string][]string{
		"their folder": {"RAW-R0002-DA01-S00000.h5", "RAW-R0002-DET00-S00000.h5", "RAW-R0002-DA01-S00001.h5"},
		"sim_%T.h5":    {"sim_020.h5", "sim_100.h5"},
	} {
		if _, err := s.tryOpen(quiet, sources...); !errors.Is(err, layout.ErrInvalid) || !strings.Contains(err.Error(), advice) {
			t.Errorf("%v: %v", sources, err)
		}
	}
	s.open(quiet, "RAW-R0002-DA01-S00000.h5", "RAW-R0002-DET00-S00000.h5")
	s.wantNames("sources", "LAB", "LAB_DET")
}

func TestTrainsChosenByALostSourceNeedPartial(t *testing.T) {
	const lost, required = "RAW-R0002-DET00-S00000.h5", "@require=LAB_DET+DET+0CH0:xtdf/"
	s := newScene(t)
	s.copyFolder("runs/raw/r0002", ".")
	s.must(os.Remove(s.path(lost)))
	s.open(quiet, ".")
	paths := []string{
		required + "train_ids.npy", required + "timestamps.raw",
		required + "sources/LAB/MOTOR/X/position/train_ids.raw", detectorKey + "@nonempty/train_ids.npy",
	}
	left := map[string][]byte{}
	for _, path := range paths {
		left[path] = s.read("@partial/" + path)
		s.wantError(path, "EIO")
	}
	s.write(lost, []byte("damaged"))
	for _, path := range paths {
		s.wantError(path, "EIO")
		s.want("@partial/"+path, left[path])
	}
	s.read("train_ids.npy")
	s.read(detectorKey + "train_ids.npy")
}

func TestKeysThatChangeBetweenFilesAreProblems(t *testing.T) {
	s := newScene(t)
	s.copyFolder("changed/r0060", ".")
	s.open(quiet, ".")
	s.wantError("sources/CAM:out/data.early/data.npy", "EIO")
	s.wantError("sources/CAM:out/data.trace/data.npy", "EIO")
	s.wantProblems("S00001.h5", "data.early is missing", "data.late is new", "data.trace is |u1 [3] in place of |u1 [2]")
	if text := string(s.read("problems.txt")); strings.Contains(text, "same") || strings.Contains(text, "IDLE") {
		t.Errorf("problems.txt names what is sound: %s", text)
	}
}

func TestAliasFiles(t *testing.T) {
	const own, proposal = "raw/r0002/extra-data-aliases.yml", "usr/extra-data-aliases.yml"
	const motor, monitor, detector = "LAB/MOTOR/X", "LAB/XGM/MAIN:output", "LAB_DET/DET/0CH0:xtdf"
	s := newScene(t)
	wantLink := func(name, source string) {
		t.Helper()
		if err := checkLink(s.tree, "aliases/"+name, "sources/"+source); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	s.copyFolder("runs/raw/r0002", "raw/r0002")
	s.open(quiet, "raw/r0002")
	s.wantNames("aliases")
	before := s.generation()

	s.write(proposal, []byte("best: "+motor+"\nshared: "+motor+"\n"))
	wantLink("best", motor)
	s.write(own, []byte("best: "+monitor+"\n"))
	wantLink("best", monitor)
	wantLink("shared", motor)
	s.write("mine.yml", []byte("best: "+detector+"\n"))
	s.open(layout.Options{Aliases: s.path("mine.yml")}, "raw/r0002")
	wantLink("best", detector)

	s.write(own, []byte("best: [unclosed\n"))
	s.wantProblems(s.path(own))
	wantLink("shared", motor)
	s.must(os.Remove(s.path("mine.yml")))
	s.wantProblems("mine.yml")
	if s.generation() != before {
		t.Error("aliases changed user.generation")
	}
	if _, err := s.tryOpen(layout.Options{Aliases: s.path("mine.yml")}, "raw/r0002"); err == nil {
		t.Error("an alias file that is not there was accepted")
	}
}

func TestPermit(t *testing.T) {
	s := newScene(t)
	s.copyFolder("runs/raw/r0005", "raw/r0005")
	s.copyFolder("runs/raw/r0002", "raw/r0002")
	s.copyFolder("runs/overview", "overview")
	s.must(filepath.WalkDir(filepath.Dir(s.folder), func(path string, _ os.DirEntry, _ error) error { return os.Chmod(path, 0o755) }))
	s.open(layout.Options{Shared: true}, ".")
	guest := layout.User{UID: uint32(os.Getuid()) + 1, Groups: []uint32{uint32(os.Getgid()) + 1}}
	colleague := layout.User{UID: guest.UID + 1, Groups: []uint32{uint32(os.Getgid())}}
	permit := func(path string, user layout.User) error {
		_, _ = s.tree.Resolve(t.Context(), path) // Permit comes after it, whatever it gives
		return s.tree.Permit(t.Context(), path, user, layout.ShownName)
	}
	if err := permit("", guest); err != nil {
		t.Skipf("other users cannot reach the temporary folder: %v", err)
	}
	for _, c := range []struct{ closed, denied, allowed string }{
		{"raw", "raw/r0005/train_ids.npy", ""},
		{"raw/r0005", "raw/r0005/absent", "raw/r0002/train_ids.npy"},
		{"raw/r0005/RAW-R0005-DA01-S00001.h5", "raw/r0005/" + detectorData, "raw"},
		{"raw/r0005/extra-data-aliases.yml", "raw/r0005/aliases", "raw/r0005/" + detectorData},
		{"raw/r0002/" + sequenceName(1), "overview/RAW-R0002-OVERVIEW.h5/" + detectorData, "overview"},
	} {
		s.must(permit(c.denied, guest))
		s.must(os.Chmod(s.path(c.closed), 0o750))
		if err := permit(c.denied, guest); !errors.Is(err, layout.ErrDenied) {
			t.Errorf("with %s closed, %s gave %v", c.closed, c.denied, err)
		}
		s.must(errors.Join(permit(c.allowed, guest), permit(c.denied, colleague)))
		s.must(os.Chmod(s.path(c.closed), 0o755))
	}
	if err := permit(".runfs/errors.log", colleague); !errors.Is(err, layout.ErrDenied) {
		t.Errorf("the error log gave %v", err)
	}
}
