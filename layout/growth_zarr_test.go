package layout_test

import (
	"regexp"
	"testing"
)

func TestZarrChunksOutlastGrowth(t *testing.T) {
	const dataset = "files/RAW-R0002-DET00-S00000.h5/INSTRUMENT/LAB_DET/DET/0CH0:xtdf/image/data/"
	s := newTwoFiles(t)
	chunksOf := func(array string) string {
		return regexp.MustCompile(`(?s)"chunks".*?]`).FindString(string(s.read(array + "/.zarray")))
	}
	data, trains := chunksOf(detectorKey+"data.zarr/data"), chunksOf(detectorKey+"data.zarr/trainId")
	s.write(sequenceName(1), s.second)
	for _, pair := range [][2]string{
		{data, chunksOf(detectorKey + "data.zarr/data")},
		{trains, chunksOf(detectorKey + "data.zarr/trainId")},
		{chunksOf(dataset + "@roi=:1/data.zarr/data"), chunksOf(dataset + "data.zarr/data")},
	} {
		if pair[0] != pair[1] || pair[0] == "" {
			t.Errorf("%s became %s", pair[0], pair[1])
		}
	}
}
