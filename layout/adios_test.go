package layout_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"runfs/layout"
)

const mesh = "sources/meshes/E.x/"

func eachEngine(t *testing.T, test func(s *scene, name string)) {
	for _, name := range []string{"variable.bp4", "variable.bp5"} {
		t.Run(name, func(t *testing.T) { test(newScene(t), name) })
	}
}

// trainsOf is the bytes of each train file of the mesh, by path.
func (s *scene) trainsOf() map[string][]byte {
	listing, err := s.node(mesh + "trains").List(s.Context())
	s.must(err)
	trains := map[string][]byte{}
	for i := range listing.Len() {
		if path := mesh + "trains/" + listing.At(i).Name; strings.HasSuffix(path, ".npy") {
			trains[path] = s.read(path)
		}
	}
	return trains
}

// whole is trainsOf for a fixture, which cases.jsonl compares with openPMD-api.
func (s *scene) whole(name string) map[string][]byte {
	s.copyFolder("adios/"+name, "whole/"+name)
	s.open(quiet, "whole/"+name)
	return s.trainsOf()
}

// overwrite gives a dataset the bytes of a fixture in the order of a writer, and truncates nothing.
func (s *scene) overwrite(dataset, fixture string) {
	for _, name := range []string{"data.0", "mmd.0", "md.0", "md.idx"} {
		if file, err := os.OpenFile(s.path(dataset+"/"+name), os.O_WRONLY, 0); err == nil {
			_, err = file.Write(s.fixture("adios/" + fixture + "/" + name))
			s.must(err)
			s.must(file.Close())
		}
	}
}

func TestStepsOfARunningWriterShowAndEarlierOnesStayReadable(t *testing.T) {
	eachEngine(t, func(s *scene, name string) {
		all := s.whole(name)
		s.copyFolder("adios/unfinished_"+name, "live")
		s.open(quiet, "live")
		s.wantProblems()
		held, generation := map[string]*layout.Node{}, s.generation()
		for path := range s.trainsOf() {
			held[path] = s.node(path)
		}
		s.overwrite("live", name)
		if now := s.trainsOf(); len(held) != 2 || len(now) != 4 || s.generation() == generation {
			s.Errorf("%d trains before and %d after", len(held), len(now))
		}
		for path, want := range all {
			s.want(path, want)
			if held[path] != nil && !s.wantOldOrStale(held[path], want) {
				s.Errorf("%s went stale", path)
			}
		}
	})
}

func TestADatasetThatIsWrittenAnewIsNeverMixedWithTheOld(t *testing.T) {
	for _, readBefore := range []bool{false, true} {
		s := newScene(t)
		old, other := s.whole("variable.bp5"), s.whole("group.bp5")
		s.copyFolder("adios/unfinished_variable.bp5", "live")
		s.open(quiet, "live")
		held := map[string]*layout.Node{}
		for path := range old {
			if node, err := s.tree.Follow(path); err == nil {
				held[path] = node
			}
		}
		if readBefore {
			s.trainsOf()
		}
		s.overwrite("live", "group.bp5") // each of its files is longer
		for path, node := range held {
			s.wantOldOrStale(node, old[path])
		}
		for path, want := range other {
			s.want(path, want)
		}
	}
}

func TestAMissingSubfileFailsUntilItIsBack(t *testing.T) {
	eachEngine(t, func(s *scene, name string) {
		all, subfile := s.whole(name), s.path("whole/"+name+"/data.0")
		s.must(os.Rename(subfile, s.path("away")))
		s.wantError("sources/meshes/clock/data.npy", "EIO")
		s.wantProblems("data.0")
		s.must(os.Rename(s.path("away"), subfile))
		for path, want := range all {
			s.want(path, want)
		}
		s.wantProblems()
		s.must(os.Truncate(subfile, 100))
		s.wantError("sources/meshes/clock/data.npy", "EIO")
		if found := checked(s.TB.(*testing.T), s.tree, true); !strings.Contains(found, "data.0: the file is damaged") {
			s.Errorf("check found %q", found)
		}
	})
}

func TestStepsAfterOneThatCannotBeReadAreLost(t *testing.T) {
	eachEngine(t, func(s *scene, name string) {
		clock := "sources/meshes/clock/"
		s.whole(name)
		sound, metadata := s.read(clock+"data.raw"), s.fixture("adios/"+name+"/md.0")
		third := len(s.fixture("adios/unfinished_" + name + "/md.0"))
		copy(metadata[third:], bytes.Repeat([]byte{0xff}, 64))
		s.write("whole/"+name+"/md.0", metadata)
		s.wantProblems("md.0")
		s.wantError(clock+"data.raw", "EIO")
		s.want(clock+"@partial/data.raw", sound[:2*8])
	})
}

func TestTheIndexCacheHasTheOutlineOfADataset(t *testing.T) {
	eachEngine(t, func(s *scene, name string) {
		all := s.whole(name)
		info := s.read(mesh + "info.json")
		parts, _ := filepath.Glob(s.path("whole/" + name + "/*"))
		for _, part := range parts {
			s.age("whole/"+name+"/"+filepath.Base(part), time.Hour)
		}
		opts := layout.Options{IndexCache: s.path("cache"), Refresh: time.Hour}
		s.open(opts, "whole/"+name)
		s.read("train_ids.npy")
		s.tree.Close()
		s.open(opts, "whole/"+name)
		s.want(mesh+"info.json", info)
		if open := s.counter("files", "descriptors"); open != 0 || s.counter("index_cache", "hits") == 0 {
			s.Errorf("entering opened %d files", open)
		}
		for path, want := range all {
			s.want(path, want)
		}
	})
}

func TestSeriesOfDatasetsInAFolder(t *testing.T) {
	s := newScene(t)
	s.copyFolder("adios/files", ".")
	datasets, _ := filepath.Glob(s.path("sim_*"))
	names := []string{"sim_%T.bp4"}
	for _, dataset := range datasets {
		names = append(names, filepath.Base(dataset))
	}
	s.open(quiet, ".")
	s.wantNames("", names...)
	s.wantNames("sim_%T.bp4/files", names[1:]...)
	number := strings.Trim(strings.TrimSuffix(names[1], ".bp4"), "sim_")
	s.want("sim_%T.bp4/files/"+names[1]+"/sources/variables/data."+number+".meshes.clock/data.raw", s.read(names[1]+"/sources/meshes/clock/data.raw"))
	if found := checked(t, s.tree, true); found != "" {
		t.Errorf("check found %q", found)
	}
}

func TestASubfileThatIsALinkOutOfASharedTreeIsRefusedAsThat(t *testing.T) {
	eachEngine(t, func(s *scene, name string) {
		s.copyFolder("adios/"+name, "shared/"+name)
		subfile := s.path("shared/" + name + "/data.0")
		s.must(os.Rename(subfile, s.path("outside")))
		s.must(os.Symlink(s.path("outside"), subfile))
		s.open(layout.Options{Log: quiet.Log, Shared: true}, "shared/"+name)
		s.wantError("sources/meshes/clock/data.npy", "EACCES")
	})
}
