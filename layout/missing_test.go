package layout_test

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"

	"runfs/layout"
)

var once = layout.Options{NoWait: true}

func TestWithoutWaitingAnUnfinishedFileIsLost(t *testing.T) {
	s := newTwoFiles(t)
	s.open(once, ".")
	for _, stage := range [][]byte{nil, s.second[:2000], s.second[:len(s.second)-1], s.fixture("growing/held.h5.gz")} {
		s.write(sequenceName(1), stage)
		s.wantError(detectorData, "EIO")
		s.wantProblems(sequenceName(1))
		s.want("@partial/"+detectorData, s.start)
	}
}

func TestWithoutWaitingAnOldMarkDoesNotCount(t *testing.T) {
	s := newTwoFiles(t)
	s.open(once, ".")
	s.write(sequenceName(0), markHeld(s.first))
	s.write(sequenceName(1), markHeld(s.second))
	s.want(detectorData, s.everything)
	s.wantProblems()

	s.write("all.h5", s.fixture("growing/held_groups.h5.gz"))
	s.open(once, "all.h5")
	s.wantTrains("", 1, 2, 1<<33)
}

func TestAbsentFirstFile(t *testing.T) {
	const motor, first = "sources/LAB/MOTOR/X/position/data.raw", "RAW-R0002-DA01-S00000.h5"
	s := newTwoFiles(t)
	s.must(os.Remove(s.path(sequenceName(0))))
	s.copyFolder("runs/raw/r0002", ".")
	positions := s.read(motor)

	s.must(os.Remove(s.path(sequenceName(0))))
	s.wantError(detectorData, "EIO")
	s.wantProblems(sequenceName(0), "not there", first)
	s.want("@partial/"+detectorData, s.everything[len(s.start):])
	s.want(motor, positions)

	s.write(first, nil) // it may have had earlier trains
	s.wantError(detectorData, "EIO")

	// A copy of only the later files is whole, wherever each aggregator's begin.
	s.must(os.Remove(s.path(first)))
	s.want(detectorData, s.everything[len(s.start):])
	s.must(os.Rename(s.path(sequenceName(1)), s.path(sequenceName(7))))
	s.want(detectorData, s.everything[len(s.start):])
	s.wantProblems()

	// The start of another run says nothing of this one.
	s.write("RAW-R0001-DA01-S00000.h5", s.fixture("runs/raw/r0002/"+first))
	s.want(detectorData, s.everything[len(s.start):])
}

func TestFormatsThatShareAnEndingAreRefusedByName(t *testing.T) {
	s := newScene(t)
	s.copyFolder("runs/raw/r0002", "r0002")
	s.open(quiet, ".")
	for name, c := range map[string]struct{ start, want string }{
		"classic.nc": {"CDF\x01", "netCDF-3"}, "offsets.nc": {"CDF\x02", "nccopy"}, "cdf5.nc": {"CDF\x05", "netCDF-3"},
		"old.hdf": {"\x0e\x03\x13\x01", "HDF4"}, "v7.mat": {"MATLAB 5.0 MAT-file", "-v7.3"},
	} {
		s.write(name, append([]byte(c.start), make([]byte, 28)...))
		_, asSource := s.tryOpen(quiet, name)
		_, inFolder := s.tree.Follow(name + "/x")
		for _, err := range []error{asSource, inFolder} {
			if !errors.Is(err, layout.ErrUnsupported) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: %v", name, err)
			}
		}
		if runs := string(s.read("@runs.csv")); strings.Contains(runs, name) || !strings.Contains(runs, "r0002") {
			t.Errorf("beside %s, the runs are %s", name, runs)
		}
	}
}

func TestCheckNamesAMissingNumberedSource(t *testing.T) {
	for removed, want := range map[string]string{"": "", "source_2.h5": "", "source_1.h5": "source_2.h5", "source_0.h5": "no data"} {
		s := newScene(t)
		for _, name := range []string{"virtual_latest.h5", "source_0.h5", "source_1.h5", "source_2.h5"} {
			if name != removed {
				s.write(name, s.fixture("hdf5/"+name+".gz"))
			}
		}
		s.open(once, "virtual_latest.h5")
		got := regexp.MustCompile(".*/series.*").FindString(checked(t, s.tree, false))
		if (got == "") != (want == "") || want != "" && checkMentions(got, []string{removed, want}) != nil {
			t.Errorf("without %q, check says of the series: %q", removed, got)
		}
	}
}
