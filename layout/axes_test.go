package layout_test

import (
	"bytes"
	"testing"
)

func TestGroupPreviewIsThatOfItsDefaultSignal(t *testing.T) {
	s := settledScene(t, "axes")
	s.open(quiet, "d/scan.nxs")
	s.want("@preview.png", s.read("entry/map/counts/stats/preview.png"))
	s.want("entry/old/@preview.png", s.read("entry/old/counts/stats/preview.png"))
	s.want("entry/linked/@preview.png", s.read("entry/map/other/stats/preview.png"))
}

func TestOnlyImagesSayWhatTheirCBFsLack(t *testing.T) {
	s := settledScene(t, "axes")
	s.open(quiet, "d")
	for path, want := range map[string]bool{"climate.nc/air": false, "window.h5/sources/meshes/modes/@sum=0": false, "scan.nxs/entry/map/other": true} {
		if has := bytes.Contains(s.read(path+"/info.json"), []byte(`"cbf":`)); has != want {
			t.Errorf("%s has cbf: %v", path, has)
		}
	}
}
