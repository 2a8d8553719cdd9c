package layout_test

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runfs/layout"
)

const (
	joinedCamera   = "sources/HED_EXP/CAM/1:output/data.pixels/"
	joinedDetector = "detectors/HED_DET_AGIPD500K2G-corr/image.data/"
	joinedModule   = "sources/HED_DET_AGIPD500K2G/CORR/1CH0:output/image.data/"
)

// outcome is a file's bytes, or its errno.
func outcome(tree *layout.Tree, path string) string {
	node, err := tree.Follow(path)
	var data []byte
	if err == nil {
		data, err = readWhole(node)
	}
	if err != nil {
		return errnoName(err)
	}
	return string(data)
}

// wantSameUnderSelectors compares two trees under every selector, and under chains of two.
func wantSameUnderSelectors(t *testing.T, joined, single *layout.Tree, starts ...string) {
	examples, random, read := append(selectorExamples(), "@index=1:end:2"), rand.New(rand.NewPCG(25, 0)), 0
	for _, start := range starts {
		for _, first := range examples {
			for _, folder := range []string{start + first, start + first + "/" + examples[random.IntN(len(examples))]} {
				for _, name := range []string{"data.npy", "counts.npy", "cell_ids.npy", "stats/mean.npy", "stats/groups.csv", "data.h5"} {
					got, want := outcome(joined, folder+"/"+name), outcome(single, folder+"/"+name)
					read += len(want) / 100
					if got != want || want == "EIO" {
						t.Errorf("%s/%s is %.20q, and in one run %.20q", folder, name, got, want)
					}
				}
			}
		}
	}
	if read == 0 {
		t.Error("nothing could be read")
	}
}

// The cases of testdata/joins hold a join to EXtra-data. Here one folder with all the files stands for it.
func TestEverySelectorSeesAJoinAsOneRun(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.copyFolder("joins", ".")
	files, err := filepath.Glob(s.path("[rp]*/r*/*.h5"))
	s.must(err)
	s.write("one/extra-data-aliases.yml", s.fixture("joins/raw/r0001/extra-data-aliases.yml"))
	for _, file := range files {
		s.must(os.Link(file, s.path("one/"+filepath.Base(file))))
	}
	single, err := s.tryOpen(layout.Options{Refresh: longAgo}, "one")
	s.must(err)
	s.open(layout.Options{Refresh: longAgo}, "raw/r0001", "raw/r0002", "raw/r0003", "proc/r0003", "proc/r0002", "proc/r0001")
	wantSameUnderSelectors(t, s.tree, single, joinedCamera, joinedDetector, "aliases/motor/", "pulses/sase1/id/", joinedModule)
	for _, path := range []string{"changed.csv", "keys.csv", "detectors/HED_DET_AGIPD500K2G-corr/@data.cxi", joinedDetector + "entries.csv", joinedCamera + "chunks/index.csv"} {
		if got, want := outcome(s.tree, path), outcome(single, path); got != want || len(want) < 20 {
			t.Errorf("%s is %.200q, and in one run %.200q", path, got, want)
		}
	}
}

func TestTablesShowEachFormOfAKeyThatChanges(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.copyFolder("joins/changing", ".")
	s.open(layout.Options{Refresh: longAgo}, ".")
	const camera, header = "/sources/HED_EXP/CAM/1:output/", "data.type (<i2),data.type (<i4),data.units (<f4 mm),data.units (<f4 nm)"
	cellsOf := func(path string) [][]string {
		lines, err := csv.NewReader(bytes.NewReader(s.read(path))).ReadAll()
		s.must(err)
		return lines
	}
	want := [][]string{strings.Split("train_id,data.new,"+header, ",")}
	for _, own := range cellsOf("r0004" + camera + "@entries.data.csv")[1:] {
		want = append(want, []string{own[0], "", own[1], "", own[2], ""})
	}
	for _, own := range cellsOf("r0005" + camera + "@table.csv")[1:] {
		want = append(want, []string{own[0], own[1], "", own[2], "", own[3]})
	}
	for _, name := range []string{"@table.csv", "@entries.data.csv"} {
		got := cellsOf("@join=r0004,r0005" + camera + name)
		if !slices.EqualFunc(got, want, func(got, want []string) bool { return slices.Equal(got[:len(want)], want) }) {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestSeriesJoin(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.copyFolder("openpmd/files", "all")
	for _, name := range []string{"first/sim_0.h5", "first/sim_100.h5", "restart/sim_20.h5"} {
		s.write(name, s.fixture("openpmd/files/"+filepath.Base(name)))
	}
	single, err := s.tryOpen(layout.Options{Refresh: longAgo}, "all/sim_%T.h5")
	s.must(err)
	s.open(layout.Options{Refresh: longAgo}, "restart/sim_%T.h5", "first/sim_%T.h5")
	s.wantTrains("", 0, 20, 100)
	s.wantError("@where=run,1/train_ids.npy", "EINVAL")
	wantSameUnderSelectors(t, s.tree, single, "sources/meshes/E.x/", "sources/particles/electrons/position.x/")
	iterations := func(tree *layout.Tree) string {
		_, rest, _ := bytes.Cut([]byte(outcome(tree, "info.json")), []byte(`"iterations"`))
		described, _, _ := bytes.Cut(rest, []byte("]"))
		return string(described)
	}
	if got, want := iterations(s.tree), iterations(single); got != want || want == "" {
		t.Errorf("the iterations are %s, want %s", got, want)
	}
}

func TestAFileThatOneRunHasLostIsLostToTheJoin(t *testing.T) {
	s := newScene(t)
	s.copyFolder("joins", ".")
	s.open(once, ".")
	const all, others = "@runs/@join=r0001:r0004/", "@runs/@join=r0001,r0003/"
	for _, c := range []struct {
		cut          []string
		lost, spared string
	}{
		{[]string{"proc/r0002/CORR-R0002-AGIPD00-S00000.h5"}, joinedDetector, joinedCamera},
		{[]string{"raw/r0002/RAW-R0002-DA01-S00000.h5", "raw/r0002/RAW-R0002-DA01-S00001.h5"}, joinedCamera, joinedModule},
		{[]string{"raw/r0002/RAW-R0002-DA01-S00000.h5", "raw/r0002/RAW-R0002-DA01-S00001.h5"}, "pulses/sase1/id/", joinedModule},
	} {
		spared, left, train := s.read(all+c.spared+"data.npy"), s.read(others+c.lost+"data.npy"), s.read(all+c.lost+"trains/10010.npy")
		for _, name := range c.cut {
			s.must(os.Truncate(s.path(name), 900))
		}
		s.wantError(all+c.lost+"data.npy", "EIO")
		s.wantError(all+c.lost+"trains/10020.npy", "EIO")
		s.wantTexts(map[string][]string{all + "problems.txt": {filepath.Base(c.cut[0])}})
		s.want(all+"@partial/"+c.lost+"data.npy", left)
		s.want(all+c.lost+"trains/10010.npy", train)
		s.want(all+c.spared+"data.npy", spared)
		for _, name := range c.cut {
			s.write(name, s.fixture("joins/"+name))
		}
	}
	// Of a run of which no file opens, nobody knows what it held.
	s.write("raw/r0000/RAW-R0000-DA09-S00000.h5", nil)
	s.wantError("raw/@join=r0000,r0001/"+joinedCamera+"data.npy", "EIO")
}

func TestRunsThatShareATrainAreNotJoined(t *testing.T) {
	s := newScene(t)
	s.copyFolder("joins/raw", ".")
	s.write("r0009/RAW-R0009-DA01-S00000.h5", s.fixture("joins/raw/r0001/RAW-R0001-DA01-S00001.h5"))
	s.write("r0001_notes/types.h5", s.fixture("plain/types.h5"))
	s.write("r0002.h5", s.fixture("plain/types.h5"))
	s.open(quiet, ".")
	for _, wrong := range []string{"r0001,r0009", "r0001:end", "r0001,r0001_notes", "r0001,r0002.h5", "r0001_:r0002"} {
		if _, err := s.tree.Follow("@join=" + wrong); errnoName(err) != "EINVAL" {
			t.Errorf("%s: %v", wrong, err)
		}
	}
	s.wantTrains("@join=r0001:r0003/", slices.Concat(trainsFrom(10010, 6), []uint64{10020, 10021, 10023, 10024})...)
	first := s.read("r0001/" + joinedCamera + "data.npy")
	s.open(quiet, "r0001", "r0009")
	s.want(joinedCamera+"data.npy", first)
	s.wantProblems("r0001 and r0009 share train 10013")
}

func TestAJoinFollowsItsFolder(t *testing.T) {
	s := newScene(t)
	s.copyFolder("joins/raw/r0001", "r0001")
	s.open(quiet, ".")
	s.wantTrains("@join=r0001:end/", trainsFrom(10010, 6)...)
	s.must(os.Mkdir(s.path("r0002"), 0o755))
	s.wantTrains("@join=r0001:end/", trainsFrom(10010, 6)...)
	s.copyFolder("joins/raw/r0002", "r0002")
	s.wantTrains("@join=r0001:end/@index=5:7/", 10015, 10020)
}

// manyRuns is copies of one file, each a run with four train IDs of its own.
func manyRuns(tb testing.TB, runs int) *scene {
	s := newScene(tb)
	ids := func(run int) []byte {
		data, err := binary.Append(nil, binary.LittleEndian, trainsFrom(firstFixtureTrain+1+10*uint64(run), 4))
		s.must(err)
		return data
	}
	template := s.fixture("runs/raw/r0003/RAW-R0003-DET00-S00000.h5")
	for run := range runs {
		s.write(fmt.Sprintf("r%04d/RAW-R%04[1]d-DET00-S00000.h5", run+1), bytes.Replace(template, ids(0), ids(run), 1))
	}
	return s
}

func TestJoiningCostsNoMoreThanEnteringEachRun(t *testing.T) {
	const runs = 100
	s := manyRuns(t, runs)
	type cost struct{ opened, misses, bytes int64 }
	costOf := func(folders []string, path string) cost {
		s.open(layout.Options{Refresh: longAgo}, ".")
		for _, folder := range folders {
			s.read(folder + path)
		}
		return cost{s.counter("files", "opened"), s.counter("cache", "misses"), s.counter("cache", "bytes")}
	}
	var each []string
	for run := range runs {
		each = append(each, fmt.Sprintf("r%04d/", run+1))
	}
	join := []string{"@join=r0001:end/"}
	for _, path := range []string{"train_ids.npy", detectorKey + "counts.npy"} {
		joined, apart := costOf(join, path), costOf(each, path)
		t.Logf("%s: %+v joined, and %+v apart", path, joined, apart)
		if joined.opened != runs || joined.bytes > apart.bytes || joined.misses > apart.misses {
			t.Errorf("%s costs more in a join", path)
		}
	}
}
