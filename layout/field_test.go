package layout_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"runfs/layout"
)

// settledScene has a copy of a folder of testdata as "d", whose files are not taken for ones being written.
func settledScene(t *testing.T, folder string) *scene {
	s := newScene(t)
	s.copyFolder(folder, "d")
	entries, err := os.ReadDir(s.path("d"))
	s.must(err)
	for _, entry := range entries {
		s.age("d/"+entry.Name(), time.Hour)
	}
	return s
}

func TestXattrsKeepBytesThatAreNotUTF8(t *testing.T) {
	s := settledScene(t, "field/plain")
	s.open(quiet, "d/packed.nc")
	for name, want := range map[string]string{"user.units": "\xb5m", "user.attr.units": "\xb5m", "user.attr.note": "\xe9"} {
		if got := s.xattr("latin", name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	s.must(checkJSON(s.read("latin/info.json"), map[string]any{"units": "\ufffdm"}))
}

func TestZarrHasNoUnitsOfValuesThatCannotBeUnpacked(t *testing.T) {
	s := settledScene(t, "field/plain")
	s.open(quiet, "d/packed.nc")
	for path, want := range map[string]bool{"odd": false, "t": true} {
		if text := string(s.read(path + "/data.zarr/data/.zattrs")); strings.Contains(text, `"units"`) != want {
			t.Errorf("%s has %s", path, text)
		}
	}
}

func TestStoredNaTIsNoStartTime(t *testing.T) {
	s := settledScene(t, "field/times")
	s.open(quiet, "d")
	if text := string(s.read("info.txt")); strings.Contains(text, "1677") {
		t.Error(text)
	}
	s.must(checkMentions(string(s.read("@index=1:/info.txt")), []string{"2023-11-14 22:13:20"}))
}

func TestLinkThatLeadsNowhereCanBeStated(t *testing.T) {
	s := settledScene(t, "field/linked")
	data := s.fixture("field/linked/data.h5")
	s.must(os.Remove(s.path("d/data.h5")))
	s.open(quiet, "d/master.h5")
	if s.node("entry/data_000001").Kind() != layout.Folder {
		t.Error("it is no folder")
	}
	s.wantError("entry/data_000001", "EIO")
	s.wantError("entry/data_000001/data.npy", "EIO")
	s.write("d/data.h5", data)
	s.wantError("entry/data_000001/data.npy", "none")
}

func TestAbsentNamePointsToLostFiles(t *testing.T) {
	for folder, isLost := range map[string]bool{"runs/faults/r0022": true, "runs/raw/r0001": false} {
		s := settledScene(t, folder)
		s.open(quiet, "d")
		for _, path := range []string{"sources/NO_SUCH", "trains/5", "aliases/none", "@require=NO_SUCH"} {
			_, err := s.tree.Follow(path)
			if err == nil || strings.Contains(err.Error(), "problems.txt") != isLost {
				t.Errorf("%s, %s: %v", folder, path, err)
			}
		}
		_, err := s.tree.Resolve(t.Context(), "sources/NO_SUCH")
		s.tree.Report("sources/NO_SUCH", err)
		if log := string(s.read(".runfs/errors.log")); !errors.Is(err, layout.ErrNotFound) || strings.Contains(log, "problems.txt") != isLost {
			t.Errorf("%s: %v, and the log has %q", folder, err, log)
		}
	}
}

func TestFileBesideARunIsFollowed(t *testing.T) {
	s := settledScene(t, "field/placeholder")
	s.open(quiet, "d")
	s.wantError("files/extra.nxs", "ENOENT")
	s.write("d/extra.nxs", s.fixture("field/plain/a.NWB"))
	s.wantNames("files/extra.nxs", "x")
	s.write("d/extra.nxs", s.fixture("field/linked/data.h5"))
	s.wantNames("files/extra.nxs", "data")
	s.wantProblems()
}

func TestPiecesOfASeriesWithALaterNumberAreNotMerged(t *testing.T) {
	s := settledScene(t, "field/names")
	if _, err := s.tryOpen(quiet, "d/sim_0_0.h5", "d/sim_50_0.h5"); err == nil || !strings.Contains(err.Error(), "sim_%T_0.h5") {
		t.Errorf("got %v, want a refusal that names the pattern", err)
	}
}
