package layout_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"runfs/layout"
)

const (
	tinyKey   = "detectors/HED_DET_AGIPD500K2G-corr/image.data"
	tinyPanel = "res = 5000\nmin_ss = 0\nmax_ss = 5\nmin_fs = 0\nmax_fs = 3\np/dim1 = 1\np/ss = y\np/fs = x\np/corner_x = -1\np/corner_y = -4\n"
)

func tinyFile(kind string, module, sequence int) string {
	return fmt.Sprintf("%s-R0002-AGIPD%02d-S%05d.h5", kind, module, sequence)
}

func (s *scene) wantMentions(path string, words ...string) {
	s.Helper()
	if err := checkMentions(strings.Join(strings.Fields(string(s.read(path))), " "), words); err != nil {
		s.Errorf("%s: %v", path, err)
	}
}

func TestGeometryFollowsItsFile(t *testing.T) {
	s := newScene(t)
	s.copyFolder("detectors/proc", "run")
	s.write("inputs/other.geom", []byte(tinyPanel))
	s.open(layout.Options{Inputs: []string{s.path("inputs")}}, "run")
	const own, assembled = "inputs/HED_DET_AGIPD500K2G.geom", tinyKey + "/@assembled/data.raw"
	s.wantError(assembled, "ENOENT")
	nominal := s.read(tinyKey + "/stats/preview.png")

	s.write(own, []byte(tinyPanel))
	s.want(assembled, s.read(tinyKey+"/@roi=1/data.raw"))
	s.wantNames(tinyKey+"/../@geometry", "HED_DET_AGIPD500K2G", "other")
	s.wantMentions(tinyKey+"/@assembled/@roi=2:,::2/info.json", `"centre": [ 2, 0.5 ]`, `"pixel_size": [ 0.0002, 0.0004 ]`)
	if bytes.Equal(s.read(tinyKey+"/stats/preview.png"), nominal) {
		t.Error("the preview is still the nominal one")
	}

	s.write(own, []byte(tinyPanel+"p/dim1 = 4\n"))
	s.want(assembled, s.read(tinyKey+"/@roi=4/data.raw"))

	s.write(own, []byte(tinyPanel+"p/dim1 = 4\np/fs = ?\n"))
	if _, err := s.tree.Resolve(t.Context(), assembled); err == nil || !strings.Contains(err.Error(), s.path(own)+": line 12") {
		t.Errorf("a bad file gives %v", err)
	}
	s.wantNames(tinyKey+"/../@geometry", "other")
	s.want(tinyKey+"/@assembled=other/data.raw", s.read(tinyKey+"/@roi=1/data.raw"))
	s.read(tinyKey + "/stats/preview.png")

	s.must(os.Truncate(s.path(own), 1<<40))
	s.wantError(assembled, "EFBIG")
}

func TestDetectorGrows(t *testing.T) {
	s := newScene(t)
	s.copyFolder("detectors/proc", "whole")
	s.open(layout.Options{}, "whole")
	first, both := s.read(tinyKey+"/@modules=1/@index=:2/data.raw"), s.read(tinyKey+"/@modules=1,4/@index=:4/data.raw")
	arrive := func(module, sequence int) {
		name := tinyFile("CORR", module, sequence)
		s.write("run/"+name, s.fixture("detectors/proc/"+name))
	}
	arrive(1, 0)
	s.open(layout.Options{}, "run")
	s.want(tinyKey+"/data.raw", first)
	s.wantMentions("info.txt", "1 of 8 modules, missing 0, 2-7")
	arrive(1, 1)
	arrive(4, 0)
	s.want(tinyKey+"/@index=:4/data.raw", both)
	s.wantMentions("info.txt", "2 of 8 modules, missing 0, 2-3, 5-7")
}

// A merge must not take a later run's module for one that an earlier run has lost, nor blame the other sort of data.
func TestLostAggregatorInAMerge(t *testing.T) {
	s := newScene(t)
	s.copyFolder("detectors/proc", "proc")
	s.copyFolder("detectors/proc", "damaged")
	s.copyFolder("detectors/raw", "raw")
	for sequence := range 2 {
		name := "damaged/" + tinyFile("CORR", 4, sequence)
		s.write(name, []byte("no HDF5"))
		s.age(name, time.Hour)
	}
	s.open(layout.Options{}, "proc", "raw")
	rawKey := strings.Replace(tinyKey, "-corr", "", 1)
	raw, others := s.read(rawKey+"/data.raw"), s.read(tinyKey+"/@modules=0,1,2,5,7/data.raw")
	for _, second := range []string{"raw", "proc"} {
		s.open(layout.Options{}, "damaged", second)
		s.wantError(tinyKey+"/data.raw", "EIO")
		s.wantError(tinyKey+"/trains/10000.raw", "EIO")
		s.want(tinyKey+"/@modules=0,1,2,5,7/data.raw", others)
	}
	s.open(layout.Options{}, "damaged", "raw")
	s.want(rawKey+"/data.raw", raw)
}

func TestLostModuleDoesNotShortenTheAxis(t *testing.T) {
	const lost, key = "run/RAW-R0003-JNGFR09-S00000.h5", "detectors/SPB_IRDA_JNGFR/data.adc"
	s := newScene(t)
	s.copyFolder("detectors/burst", "run")
	s.open(layout.Options{}, "run")
	left := s.read(key + "/@modules=2/@roi=2/data.raw")
	s.write(lost, []byte("no HDF5"))
	s.age(lost, time.Hour)
	s.wantError(key+"/data.raw", "EIO")
	s.wantError(key+"/trains/10000.raw", "EIO")
	s.want(key+"/@partial/data.raw", left)
}

func TestDamagedModuleIsNoGap(t *testing.T) {
	s := newScene(t)
	s.copyFolder("detectors/proc", "run")
	s.open(layout.Options{}, "run")
	others := s.read(tinyKey + "/@modules=0,1,2,5,7/data.raw")
	name := tinyFile("CORR", 4, 0)
	damaged := s.fixture("detectors/proc/" + name)
	damaged[7761] ^= 0x80
	s.write("run/"+name, damaged)
	s.wantProblems("xtdf/image: object header")
	s.wantNames(tinyKey+"/..", "image.cellId", "image.data", "image.mask", "image.pulseId")
	s.wantError(tinyKey+"/data.raw", "EIO")
	s.wantError(tinyKey+"/trains/10000.raw", "EIO")
	s.want(tinyKey+"/@partial/data.raw", others)
}

func TestDetectorZarrHasNamesAndCoordinates(t *testing.T) {
	s := newScene(t)
	s.copyFolder("detectors/raw", "run")
	s.open(layout.Options{}, "run")
	key := strings.Replace(tinyKey, "-corr", "", 1) + "/@cells=1:4"
	for selectors, dimensions := range map[string]string{
		"":                    `"module", "data_gain", "slow_scan", "fast_scan"`,
		"/@roi=3,:,1":         `"data_gain", "fast_scan"`,
		"/@assembled=nominal": `"data_gain", "y", "x"`,
	} {
		s.wantMentions(key+selectors+"/data.zarr/data/.zattrs", `[ "trainId", `+dimensions+" ]", `"coordinates": "pulseId cellId"`)
	}
	for name, file := range map[string]string{"pulseId": "pulse_ids.raw", "cellId": "cell_ids.raw"} {
		ids := s.read(key + "/" + file)
		s.want(key+"/data.zarr/"+name+"/0", append(ids, make([]byte, 64<<10-len(ids))...)) // Zarr pads the last chunk
	}
}
