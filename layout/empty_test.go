package layout_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"runfs/internal/selector"
	"runfs/layout"
)

// selectorExamples is every example in the table of selectors, with names from the demo.
func selectorExamples() (examples []string) {
	fillIn := strings.NewReplacer("REF", "motor", "ALIAS", "motor", "RESOLUTION", "0.05", "LEAST", "1", "VALUE", "1", "BINS", "0:4:1")
	for _, row := range selector.Table {
		for _, example := range regexp.MustCompile(`@`+row.Name+`\b\S*`).FindAllString(row.Form, -1) {
			examples = append(examples, fillIn.Replace(strings.TrimRight(example, ",;")))
		}
	}
	return examples
}

// wantNoFault reads files under a folder, which may be refused, but not as data that cannot be read.
func (s *scene) wantNoFault(folder string, files ...string) {
	for _, name := range append(files, "data.npy", "data.csv", "info.json", "stats/summary.json", "stats/std.npy") {
		node, err := s.tree.Follow(folder + "/" + name)
		if err == nil {
			_, err = readWhole(node)
		}
		if errno := errnoName(err); errno == "EIO" || errno == "a wrong size" {
			s.Errorf("%s/%s: %v", folder, name, err)
		}
	}
}

func TestEverySelectorFollowsAnEmptyRegion(t *testing.T) {
	s := newScene(t)
	s.copyFolder("demo", "demo")
	s.open(layout.Options{}, "demo/r0042")
	examples, random := selectorExamples(), rand.New(rand.NewPCG(24, 0))
	starts := []string{
		"aliases/frames/@index=0:3/@roi=:,2:2", "aliases/frames/@index=0:3/@roi=5:5",
		"detectors/MID_DET_AGIPD1M-1-corr/image.data/@index=0/@roi=:,0:0",
		"files/RAW-R0042-DA01-S00000.h5/INDEX/trainId/@roi=3:3",
	}
	for _, start := range starts {
		s.node(start)
		for _, first := range examples {
			s.wantNoFault(start+"/"+first, "stats/preview.png", "data.h5", "data.tif")
			for range 2 {
				s.wantNoFault(start + "/" + first + "/" + examples[random.IntN(len(examples))])
			}
		}
	}
	for _, chain := range []string{"@sum=train/@sum", "@mean=train/@mean", "@sum=0/@mean=train/@sum"} {
		values := s.read(starts[0] + "/@dtype=f8/" + chain + "/data.raw")
		for at := 0; at < len(values); at += 8 {
			if value := math.Float64frombits(binary.LittleEndian.Uint64(values[at:])); !math.IsNaN(value) {
				t.Errorf("%s of nothing is %v", chain, value)
			}
		}
		if len(values) == 0 {
			t.Errorf("%s has no entries", chain)
		}
	}
}
