package layout_test

import (
	"fmt"
	"testing"

	"runfs/hdf"
	"runfs/layout"
)

// scripts/fixtures/long_run.py describes this run.
const (
	longRun    = "../testdata/long/r0050"
	longCamera = "sources/LONG/CAM/1:output/data.value"
	longFrames = "sources/LONG/DET/1:xtdf/image.data"
)

func openLongRun(tb testing.TB) *layout.Tree {
	tb.Helper()
	tree, err := layout.Open([]string{longRun}, quiet)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(tree.Close)
	return tree
}

// BenchmarkSelector resolves a selector that was never seen before, down to the size of
// its data.npy, in a run of 50,000 trains whose index has been read.
func BenchmarkSelector(b *testing.B) {
	for _, selector := range []string{
		"@index=100:49000:3", "@id=10100:59000", "@valid", "@nonempty", "@entries=1:", "@parts=8/3",
		"@require=LONG+CAM+1:output", "@valid/@nonempty/@index=::2/@entries=0/@dtype=f8",
	} {
		b.Run(selector, func(b *testing.B) {
			tree := openLongRun(b)
			if _, err := tree.Resolve(b.Context(), longCamera+"/data.npy"); err != nil {
				b.Fatal(err)
			}
			for i := 0; b.Loop(); i++ {
				// A range that keeps all makes the view a new one.
				if _, err := tree.Resolve(b.Context(), fmt.Sprintf("%s/@index=:%d/%s/data.npy", longCamera, 50000+i, selector)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// There are 16 trains of 8 frames, and a frame is 2 x 2 chunks.
var chunksUnder = map[string]int64{
	"@index=:":                              512,
	"@roi=:16,:16":                          128,
	"@roi=15:17,3":                          256,
	"@entries=0,3":                          128,
	"@entries=5":                            64,
	"@index=2:4/@entries=1::2/@roi=20:,20:": 8,
}

func chunksRead(tb testing.TB, selector string) int64 {
	tb.Helper()
	node, err := openLongRun(tb).Resolve(tb.Context(), longFrames+"/"+selector+"/data.raw")
	if err != nil {
		tb.Fatal(err)
	}
	before := hdf.ChunksDecoded()
	if _, err := node.ReadAtContext(tb.Context(), make([]byte, node.Size()), 0); err != nil {
		tb.Fatal(err)
	}
	return hdf.ChunksDecoded() - before
}

// It is not parallel, because the counter is the process's.
func TestSelectorsReadOnlyTheChunksThatTheyNeed(t *testing.T) {
	for selector, want := range chunksUnder {
		if got := chunksRead(t, selector); got != want {
			t.Errorf("%s decoded %d chunks, want %d", selector, got, want)
		}
	}
}

func BenchmarkChunksOfSelector(b *testing.B) {
	for selector, needed := range chunksUnder {
		b.Run(selector, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(chunksRead(b, selector)), "decoded")
			}
			b.ReportMetric(float64(needed), "needed")
		})
	}
}
