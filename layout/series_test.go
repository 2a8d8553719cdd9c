package layout_test

import (
	"errors"
	"strings"
	"testing"

	"runfs/layout"
)

const (
	meshData     = "sources/meshes/E.x/data.raw"
	particleData = "sources/particles/electrons/position.x/data.raw"
)

func TestSeriesGrows(t *testing.T) {
	const meshData = "@si/" + meshData // its unitSI changes
	s := newScene(t)
	s.write("sim_0.h5", s.fixture("openpmd/files/sim_0.h5"))
	s.open(quiet, "sim_%T.h5")
	s.write("sim_20.h5", s.fixture("openpmd/files/sim_20.h5"))
	start, last := s.read(meshData), s.fixture("openpmd/files/sim_100.h5")
	// By name, this file would not be the last.
	for _, stage := range [][]byte{nil, last[:3000], s.fixture("growing/held_sim_100.h5.gz"), s.fixture("growing/no_iteration.h5.gz")} {
		s.write("sim_100.h5", stage)
		s.wantTrains("", 0, 20)
		s.want(meshData, start)
	}
	s.write("sim_100.h5", last)
	s.wantTrains("", 0, 20, 100)
	s.want("@index=:2/"+meshData, start)
}

func TestSeriesWithALostIteration(t *testing.T) {
	s := newScene(t)
	s.copyFolder("openpmd/files", ".")
	s.open(quiet, "sim_%T.h5")
	particles := s.read(particleData)
	for name, file := range map[string][]byte{
		"sim_50.h5":      s.fixture("openpmd/files/sim_20.h5")[:3000],
		"no iteration":   s.fixture("growing/no_iteration.h5.gz"),
		"not an openPMD": s.fixture("plain/types.h5"),
		"leads nowhere":  s.fixture("growing/dangling_species.h5.gz"),
	} {
		s.write("sim_50.h5", file)
		s.wantError(particleData, "EIO")
		s.want("@partial/"+particleData, particles)
		s.wantProblems("sim_50.h5", name)
	}
}

func TestGroupBasedSeriesUnderItsWriter(t *testing.T) {
	s := newScene(t)
	s.write("all.h5", s.fixture("growing/held_groups.h5.gz"))
	s.open(quiet, "all.h5")
	s.wantTrains("", 1, 2)
	s.write("all.h5", s.fixture("openpmd/groups.h5"))
	s.wantTrains("", 1, 2, 1<<33)
}

func TestSeriesAreListedByTheirContent(t *testing.T) {
	s := newScene(t)
	for name, from := range map[string]string{
		"a_20.h5": "openpmd/files/sim_20.h5", "a_100.h5": "openpmd/files/sim_100.h5",
		"b_0020.h5":   "openpmd/files/sim_20.h5",
		"groups_1.h5": "openpmd/groups.h5", "plain_1.h5": "plain/types.h5",
		"shot_7.h5": "openpmd/files/sim_20.h5", // its number is not its iteration
	} {
		s.write(name, s.fixture(from))
	}
	s.open(quiet, ".")
	s.wantNames("", "a_%T.h5", "a_100.h5", "a_20.h5", "b_%04T.h5", "b_0020.h5", "groups_1.h5", "plain_1.h5", "shot_7.h5")
	s.wantTrains("a_%T.h5/", 20, 100)
	s.wantTrains("a_%03T.h5/", 100)
	s.wantTrains("b_%T.h5/", 20)
	s.wantError("c_%T.h5", "ENOENT")
	if _, err := s.tryOpen(quiet, "c_%T.h5"); !errors.Is(err, layout.ErrNotFound) {
		t.Errorf("a pattern that matches nothing gave %v", err)
	}
}

func TestOtherBackEndsAreRefusedByName(t *testing.T) {
	s := newScene(t)
	for _, name := range []string{"adios/sim_0.bp", "adios/sim_0.bp.dir/sim_0.bp.0", "sim.BP", "sim.json", "sim_0.toml"} {
		s.write(name, []byte("{}"))
	}
	for source, backEnd := range map[string]string{
		"adios": "BP3", "adios/sim_0.bp": "BP3", "adios/sim_%T.bp": "BP3", "sim.BP": "ADIOS1", "absent.sst": "SST",
		"sim.json": "JSON", "sim_%06T.toml": "TOML",
	} {
		_, err := s.tryOpen(quiet, source)
		if !errors.Is(err, layout.ErrUnsupported) || !strings.Contains(err.Error(), backEnd) || !strings.Contains(err.Error(), "BP4 and BP5 are read") {
			t.Errorf("%s: %v", source, err)
		}
	}
	s.write("really_hdf5.json", s.fixture("openpmd/groups.h5"))
	s.open(quiet, "really_hdf5.json")
	s.wantTrains("", 1, 2, 1<<33)
}
