package layout_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"runfs/hdf"
	"runfs/layout"
)

func filesOf(t *testing.T, source string) fs.FS {
	t.Helper()
	tree, err := layout.Open([]string{source}, quiet)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tree.Close)
	return tree.FS()
}

func contentOf(t *testing.T, files fs.FS, path string) []byte {
	t.Helper()
	data, err := fs.ReadFile(files, path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// It is not parallel, because the counter is the process's. The frames have 512 chunks.
func TestAChainOfBinsIsOnePassForAllItsFiles(t *testing.T) {
	for chain, passes := range map[string]int64{
		"@histogram=0:100:10/@by=entry":                            1,
		"@radial=16,16,0:20:2/@by=entry,0:8:4":                     1,
		"@roi=:,:/@by=entry":                                       1,
		"@radial=16,16,0:20:2/@by=@histogram=0:end/@weights=@mean": 3,
	} {
		files := filesOf(t, longRun)
		contentOf(t, files, longFrames+"/counts.npy")
		before := hdf.ChunksDecoded()
		for _, name := range []string{"mean.csv", "std.npy", "sum.h5", "count.tif", "mean.png", "groups.csv"} {
			contentOf(t, files, longFrames+"/"+chain+"/stats/"+name)
		}
		if got := hdf.ChunksDecoded() - before; got > 512*passes {
			t.Errorf("%s decoded %d chunks, want at most %d", chain, got, 512*passes)
		}
	}
}

func TestListingStatisticsReadsNoLargeRef(t *testing.T) {
	files := filesOf(t, longRun)
	contentOf(t, files, longFrames+"/counts.npy")
	for chain, listsMean := range map[string]bool{"@by=@sum": false, "@by=@sum,0:10:1/@weights=@max": true} {
		before := hdf.ChunksDecoded()
		entries, err := fs.ReadDir(files, longFrames+"/"+chain+"/stats")
		for i := 0; i < len(entries) && err == nil; i++ {
			_, err = entries[i].Info()
		}
		listed := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "mean.npy" })
		if decoded := hdf.ChunksDecoded() - before; err != nil || decoded > 0 || listed != listsMean {
			t.Errorf("%s lists %v, and decoded %d chunks: %v", chain, entries, decoded, err)
		}
	}
}

func TestAStatisticInHDF5HasItsAxes(t *testing.T) {
	const stats = "aliases/image/@histogram=0:100:50/@by=delay,0:1:0.5/@by=delay,0:0.6:0.3/stats/"
	run, saved := filesOf(t, "../testdata/binned/r0071"), filepath.Join(t.TempDir(), "sum.h5")
	if err := os.WriteFile(saved, contentOf(t, run, stats+"sum.h5"), 0o600); err != nil {
		t.Fatal(err)
	}
	file := filesOf(t, saved)
	if !bytes.Equal(contentOf(t, file, "data/data.npy"), contentOf(t, run, stats+"sum.npy")) {
		t.Error("/data is not sum.npy")
	}
	for name, want := range map[string]string{"delay": "0.25\n0.75\n", "delay_": "0.15\n0.45\n", "bin": "25.0\n75.0\n"} {
		if got := string(contentOf(t, file, name+"/data.csv")); got != "value\n"+want {
			t.Errorf("/%s is %q", name, got)
		}
	}
}
