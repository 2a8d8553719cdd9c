package layout_test

import (
	"bytes"
	"strings"
	"testing"
)

// What data.h5 says must be enough for a reader of netCDF's attributes, such as runfs itself.
func TestHDF5FilesKeepTheirMeaning(t *testing.T) {
	from := settledScene(t, "marks")
	from.open(quiet, "d")
	for _, path := range []string{
		"marked.nc/fill", "marked.nc/missing", "marked.nc/missing/@dtype=f4", "marked.nc/range", "marked.nc/default", "marked.nc/large",
		"marked.nc/packed", "marked.nc/packed/@stored", "marked.nc/unsigned/@stored", "marked.nc/unsigned_range/@stored",
	} {
		again := newScene(t)
		again.write("x.h5", from.read(path+"/data.h5"))
		again.open(quiet, "x.h5")
		dataset := strings.Join(strings.Split(path, "/")[:2], "/")
		if !bytes.Equal(again.read("data/@unpack/data.raw"), from.read(dataset+"/@unpack/data.raw")) || again.xattr("data", "user.units") != "K" {
			t.Errorf("%s/data.h5 has other physical values or units", path)
		}
	}
}

func TestFilesHaveNoUnitsWhereTheyCannotTellTheMarks(t *testing.T) {
	s := settledScene(t, "marks")
	s.open(quiet, "d")
	const frames = "frames.h5/nxmx/data/data"
	for path, units := range map[string]string{
		frames: "", frames + "/@dtype=f4/@masked": "counts", frames + "/@sum": "counts",
		"marked.nc/fill": "K", "marked.nc/fill/@dtype=i2": "", "marked.nc/packed/@stored/@dtype=f4": "K", "marked.nc/packed/@stored/@sum": "",
	} {
		if text := string(s.read(path + "/data.zarr/data/.zattrs")); strings.Contains(text, `"units"`) != (units != "") {
			t.Errorf("the Zarr of %s has %s", path, text)
		}
		if has := bytes.Contains(s.read(path+"/data.h5"), []byte("units\x00")); has != (units != "") {
			t.Errorf("the HDF5 file of %s has units: %v", path, has)
		}
	}
}
