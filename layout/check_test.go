package layout_test

import (
	"context"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"runfs/layout"
)

func checked(t *testing.T, tree *layout.Tree, data bool) string {
	t.Helper()
	var lines []string
	if err := tree.Check(t.Context(), data, nil, func(line string) { lines = append(lines, line) }); err != nil {
		t.Fatal(err)
	}
	return strings.Join(lines, "\n")
}

func TestCheckFindsMissingData(t *testing.T) {
	for _, c := range []struct{ folder, source, removed, want string }{
		{"field/linked", "master.h5", "", ""},
		{"field/linked", "mapped.h5", "", ""},
		{"field/linked", "master.h5", "data.h5", "data_000001"},
		{"field/linked", "mapped.h5", "data.h5", "data.h5"},
		{"field/linked", "too_long.h5", "", "data.h5"},
		{"field/unindexed", "", "", "trailer"},
	} {
		s := settledScene(t, c.folder)
		if c.removed != "" {
			s.must(os.Remove(s.path("d/" + c.removed)))
		}
		s.open(quiet, "d/"+c.source)
		if got := checked(t, s.tree, false); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

// failedRead is a path that fails with EIO, or "". It leaves out what only repeats values in another form.
func failedRead(tree *layout.Tree, at string) string {
	const mostBytes, mostDepth = 1 << 20, 12 // damage can make anything vast
	node, err := tree.Resolve(context.Background(), at)
	var listing layout.Listing
	switch {
	case err != nil:
	case node.Kind() == layout.Folder && strings.Count(at, "/") < mostDepth:
		if _, err = node.Xattrs(); err == nil {
			listing, err = node.List(context.Background())
		}
	case node.Kind() == layout.File && node.Size() <= mostBytes:
		_, err = readWhole(node)
	}
	if errnoName(err) == "EIO" {
		return at + ": " + err.Error()
	}
	for i := int64(0); listing != nil && i < listing.Len(); i++ {
		name := listing.At(i).Name
		if slices.Contains([]string{"trains", "frames", "stats", "stored", "data.zarr", "data.csv", "data.npy"}, name) {
			continue
		}
		if failed := failedRead(tree, path.Join(at, name)); failed != "" {
			return failed
		}
	}
	return ""
}

// The rule of check: if a read of the tree fails for damage, then a check of the data reports something.
func TestCheckReportsWhateverFailsARead(t *testing.T) {
	for _, c := range []struct{ folder, source, harmed string }{
		{"field/linked", "master.h5", "data.h5"},
		{"field/linked", "mapped.h5", "data.h5"},
		{"field/linked", "mapped.h5", "mapped.h5"},
		{"field/placeholder", "", "RAW-R0001-DA01-S00001.h5"},
		{"field/reduced", "", "geometry.nxs"},
		{"runs/raw/r0001", "", "RAW-R0001-DA01-S00000.h5"},
		{"openpmd", "unchecked_%T.h5", "unchecked_1.h5"},
	} {
		t.Run(c.folder+"/"+c.source+"/"+c.harmed, func(t *testing.T) {
			t.Parallel()
			s := settledScene(t, c.folder)
			s.open(quiet, "d/"+c.source)
			if checked(t, s.tree, true) != "" {
				t.Fatalf("the sound data has problems: %s", checked(t, s.tree, true))
			}
			sound, random, found := s.fixture(c.folder+"/"+c.harmed), rand.New(rand.NewPCG(1, 2)), 0
			for round := range 40 {
				s.write("d/"+c.harmed, harm(random, sound))
				s.age("d/"+c.harmed, time.Hour+time.Duration(round)*time.Second)
				tree, err := s.tryOpen(layout.Options{Log: quiet.Log, Refresh: time.Hour}, "d/"+c.source)
				if err != nil {
					continue
				}
				if checked(t, tree, true) != "" {
					found++
				} else if failed := failedRead(tree, ""); failed != "" {
					t.Errorf("round %d: check finds nothing, but %s", round, failed)
				}
			}
			if found == 0 {
				t.Error("no damage was found at all")
			}
		})
	}
}

// harm changes a byte near one that is not zero, since most zeros are room that nothing reads.
func harm(random *rand.Rand, sound []byte) []byte {
	harmed := slices.Clone(sound)
	at := random.IntN(len(sound))
	for sound[at] == 0 {
		at = random.IntN(len(sound))
	}
	harmed[min(at+random.IntN(2), len(sound)-1)] ^= 1 << random.IntN(8)
	return harmed
}
