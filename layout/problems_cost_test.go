package layout_test

import (
	"encoding/json"
	"io"
	"testing"

	"runfs/layout"
)

// problems.txt opens every dataset of a run, and ls -l asks for its size.
func TestProblemsLeaveNoHeadersInTheCache(t *testing.T) {
	const files = 6
	tree, err := layout.Open([]string{"../testdata/demo/r0042"}, layout.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	entriesAfter := func(path string) int {
		if _, err := tree.Resolve(path); err != nil {
			t.Fatal(err)
		}
		node, err := tree.Resolve(".runfs/status.json")
		if err != nil {
			t.Fatal(err)
		}
		var status struct{ Cache struct{ Entries int } }
		if err := json.NewDecoder(io.NewSectionReader(node, 0, node.Size())).Decode(&status); err != nil {
			t.Fatal(err)
		}
		return status.Cache.Entries
	}
	before := entriesAfter("aliases/xgm")
	if added := entriesAfter("problems.txt") - before; added < 1 || added > 4*files {
		t.Errorf("it added %d entries to the cache, for %d files", added, files)
	}
}
