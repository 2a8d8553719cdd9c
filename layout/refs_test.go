package layout_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"runfs/layout"
)

func TestTablesOfARunNeverPassOverLostSources(t *testing.T) {
	s := newScene(t)
	s.copyFolder("field/unopened", "unopened")
	s.copyFolder("choosing/p000007/raw/r0001", "run")
	s.write("run/RAW-R0001-DA01-S00000.h5", []byte("not HDF5"))
	for _, name := range []string{"unopened/RAW-R0001-DA01-S00000.h5", "unopened/RAW-R0001-DA01-S00001.h5", "run/RAW-R0001-DA01-S00000.h5"} {
		s.age(name, time.Hour)
	}
	s.open(layout.Options{}, ".")
	for _, path := range []string{"unopened/keys.csv", "unopened/@partial/changed.csv", "run/changed.csv"} {
		s.wantError(path, "EIO")
	}
	s.want("run/@partial/changed.csv", []byte("source,key,min,max,units\n"))
}

func TestTildesInREFsAndViews(t *testing.T) {
	s := newScene(t)
	s.copyFolder("choosing/p000007/raw", "raw")
	s.write("usr/runfs/views.yml", []byte(
		"colons: sources/LAB/CAM/1:output/data.pixels/@roi=0:1/@sum\ntildes: sources/LAB/CAM/1~output/data.pixels/@roi=0~1/@sum\n"))
	s.open(layout.Options{}, "raw")
	s.wantNames("r0001/aliases", "colons", "tildes")
	s.want("r0001/aliases/tildes/data.raw", s.read("r0001/aliases/colons/data.raw"))
	s.want("r0001/@require=tildes/train_ids.raw", s.read("r0001/@require=colons/train_ids.raw"))
	// The key is found, and so is seen not to fit, where it would otherwise leave empty cells.
	s.wantError("@columns=LAB+CAM+1~output+data.pixels/@runs.csv", "EINVAL")
}

func TestAREFHasTheUnitsThatItsAliasShows(t *testing.T) {
	s := newScene(t)
	s.copyFolder("openpmd/files", "series")
	// The stored values are a few units, and unitSI is 1e-6.
	s.write("inputs/views.yml", []byte("farthest: sources/particles/electrons/position.x/@max=train\n"))
	s.open(layout.Options{Inputs: []string{s.path("inputs")}}, "series/sim_%T.h5")
	s.wantTrains("@where=farthest,-1e-4:1e-4/")
	s.wantTrains("@si/@where=farthest,-1e-4:1e-4/", 0, 100)
	s.wantTrains("@absolute/@where=farthest,2.49:2.51/", 0, 100)
}

func TestAViewOfAPartIsNoProblem(t *testing.T) {
	s := newScene(t)
	s.copyFolder("choosing/p000007/raw/r0001", "raw/r0001")
	s.write("usr/runfs/views.yml", []byte("last: sources/LAB/MOTOR/X/position/@trains_per_part=1/11\n"))
	s.open(layout.Options{}, "raw/r0001")
	s.wantTrains("aliases/last/", 10011)
	s.wantTexts(map[string][]string{"problems.txt": {"!the view"}})
}

func TestASharedTreeSaysWhyItPassesOverAProposalsInputs(t *testing.T) {
	s := newScene(t)
	s.copyFolder("choosing/p000007/raw/r0002", "raw/r0002")
	s.write("usr/runfs/hits.txt", []byte("20001\n"))
	s.open(layout.Options{Shared: true}, "raw/r0002")
	if _, err := s.tree.Resolve(t.Context(), "@list=hits"); !errors.Is(err, layout.ErrNotFound) || !strings.Contains(err.Error(), "--allow-path") {
		t.Errorf("got %v", err)
	}
	s.open(layout.Options{Shared: true, AllowPaths: []string{s.path("usr")}}, "raw/r0002")
	s.wantTrains("@list=hits/", 20001)
}

func TestADamagedKeyKeepsItsLine(t *testing.T) {
	onTestdata(t, nil).wantTexts(map[string][]string{"openpmd/odd.h5/keys.csv": {"\nparticles/alone,mass,,,,sources/particles/alone/mass\n"}})
}

func TestTimesFollowInputsAndRuns(t *testing.T) {
	s := newScene(t)
	const file, list = "raw/r0002/RAW-R0002-DA01-S00000.h5", "usr/runfs/hits.txt"
	s.copyFolder("choosing/p000007/raw/r0002", "raw/r0002")
	s.write(list, []byte("20001\n"))
	s.open(layout.Options{}, "raw")
	wantTime := func(path, of string) {
		t.Helper()
		info, err := os.Stat(s.path(of))
		s.must(err)
		if got := s.node(path).ModTime(); !got.Equal(info.ModTime()) {
			t.Errorf("%s has the time %v, and %s has %v", path, got, of, info.ModTime())
		}
	}
	s.age(file, time.Hour)
	wantTime("r0002/@list=hits/train_ids.npy", list)
	wantTime("@runs.csv", file)
	s.age(list, 2*time.Hour)
	wantTime("r0002/@list=hits/train_ids.npy", file)
}

func TestARejectedFileExplainsItsNamesAndNoLaterFileLendsThem(t *testing.T) {
	s := newScene(t)
	s.copyFolder("choosing/p000007/raw/r0001", "raw/r0001")
	const motor, camera = "sources/LAB/MOTOR/X/position", "sources/LAB/CAM/1:output/data.pixels"
	s.write("mine.yml", []byte("Stage: [LAB/MOTOR/X, position]\nlight: a\n  b: c\n"))
	s.write("usr/extra-data-aliases.yml", []byte("stage: LAB/CAM/1:output\nmotor: LAB/MOTOR/X\n"))
	s.write("inputs/views.yml", []byte("spot: "+motor+"\nopen: 'x\n"))
	s.write("usr/runfs/views.yml", []byte("spot: "+camera+"\nlight: "+camera+"\nframes: "+camera+"\n"))
	s.open(layout.Options{Aliases: s.path("mine.yml"), Inputs: []string{s.path("inputs")}}, "raw/r0001")
	s.wantNames("aliases", "frames", "motor")
	s.wantProblems("mine.yml: line 3: mapping values", "views.yml: line 2: found unexpected end")
	for _, path := range []string{"aliases/stage", "aliases/spot", "@where=light,0:1"} {
		_, err := s.tree.Follow(path)
		if err == nil || checkMentions(err.Error(), []string{"mine.yml: line 3", "views.yml: line 2"}) != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}
