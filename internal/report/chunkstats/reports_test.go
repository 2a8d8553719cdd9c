package chunkstats

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var paged = []Stats{
	{Dataset: "/fits", StoredSize: 100, PageSize: 100, Pages: map[int64]int64{2: 1}},
	{Dataset: "/large", StoredSize: 1_000_000, PageSize: 100, File: "a.h5"},
	{Dataset: "/unwritten", PageSize: 100},
	{
		Dataset: "/spread", StoredSize: 50, PageSize: 100, Pages: map[int64]int64{2: 4, 10: 1},
		Chunked: true, ChunksStored: 5, ChunkSize: 10, MinStored: 10, MaxStored: 10, ChunkShapeRatio: 1,
	},
	{
		Dataset: "/mixed", StoredSize: 121, PageSize: 100, Pages: map[int64]int64{3: 1},
		Chunked: true, ChunksStored: 2, ChunkSize: 1 << 62, MinStored: 20, MaxStored: 101, ChunkShapeRatio: 1.0 / 30_000,
	},
}

func TestText(t *testing.T) {
	text := string(Text(paged))
	for _, want := range []string{
		"contiguous datasets: 3\nchunked datasets: 2\npage size: 100\n\n" +
			"contiguous stored size\n" +
			"[0, 1000000)                  2   66.67   66.67\n" +
			"[1000000, 4000000)            1   33.33  100.00\n",
		"\n\ncontiguous out of page\n" +
			"[0, 1)                        1   50.00   50.00\n" +
			"[1, inf)                      1   50.00  100.00\n\n",
		"[0.25, 1]                     1   50.00  100.00\n",
		"[16777216, inf)               1   50.00  100.00\n\nchunks out of page\n",
		"\npage spread anomaly\n" +
			"[0, 1)                        0    0.00    0.00\n" +
			"[1, 2)                        1  100.00  100.00\n",
		"[80, 100]                     1  100.00  100.00\n\n" +
			"dataset=/fits stored_size=100 file_pages=1 out_of_page=False\n" +
			"dataset=/large stored_size=1000000 file_pages=0 out_of_page=True file=a.h5\n" +
			"dataset=/unwritten stored_size=0\n" +
			"dataset=/spread stored_size=50 chunks_stored=5 chunk_size=10 min_stored_chunk_size=10 max_stored_chunk_size=10" +
			" chunk_shape_ratio=1 file_pages=2 page_spread_anomaly=1\n",
		" chunk_shape_ratio=3.33333e-05 file_pages=1 page_spread_anomaly=0\n",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("lacks\n%s\nin\n%s", want, text)
		}
	}
}

func TestPageSizeNeedsAllFilesAlike(t *testing.T) {
	const counts = "contiguous datasets: 0\nchunked datasets: 0\n"
	if got := string(Text(nil)); got != counts {
		t.Errorf("no file: %q", got)
	}
	if got := string(Text(nil, 512)); got != counts+"page size: 512\n" {
		t.Errorf("an empty paged file: %q", got)
	}
	for _, other := range []int64{0, 512} {
		if got := string(Text(paged, other)); strings.Contains(got, "page size") {
			t.Errorf("beside a file with pages of %d: %s", other, got)
		}
	}
}

func TestJSONOfAnyName(t *testing.T) {
	var got []map[string]any
	if err := json.Unmarshal(JSON([]Stats{{Dataset: "/\x00\t\\\"\x7fé𝛑\xff", File: "a.h5"}}), &got); err != nil {
		t.Fatal(err)
	}
	want := []map[string]any{{"dataset": "/\x00\t\\\"\x7fé𝛑\ufffd", "stored_size": 0.0, "file": "a.h5"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if got := string(JSON(nil)); got != "[]\n" {
		t.Errorf("no datasets: %q", got)
	}
}

func TestPageLists(t *testing.T) {
	want := `{"in":{"0002":{"complete":{"/fits":1},"partial":{"/spread":4}},"0010":{"partial":{"/spread":1}}},"out":["/large","/mixed"]}`
	if got := string(must(json.Marshal(DatasetsByPage(paged)))); got != want {
		t.Errorf("by page: %s", got)
	}
	want = `{"/mixed":{"file pages":{"3":1},"number of stored chunks":2,"out of page":true},` +
		`"/spread":{"file pages":{"2":4,"10":1},"number of stored chunks":5,"out of page":false},` +
		`"/unwritten":{"file pages":{},"out of page":false}}`
	if got := string(must(json.Marshal(PagesByDataset(paged[2:])))); got != want {
		t.Errorf("by dataset: %s", got)
	}
}

func TestRowsSortAndKeepAnyNumber(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	want := [][]int64{{0, math.MaxInt64}, {9_999, 10_000}, {math.MaxInt64, 0}}
	for range 1000 {
		want = append(want, []int64{random.Int64N(20), random.Int64() >> random.IntN(64)})
	}
	table := newRows("f", 2)
	for _, row := range want {
		table.add(row)
	}
	table = table.sorted()
	slices.SortFunc(want, slices.Compare)
	got := make([]byte, table.textSize)
	copyLines(got, table, 0)
	if string(got) != csvLines("f", want) {
		t.Errorf("got\n%s", got)
	}
}

func TestRowsAreCompact(t *testing.T) {
	const chunks = 1_000_000
	table := newRows("RAW-R0042-AGIPD00-S00000.h5", 6)
	for i := range int64(chunks) {
		table.add([]int64{i, 0, 0, i << 18, 1 << 18, 0})
	}
	if perChunk := table.weight() / chunks; perChunk > 12 {
		t.Errorf("%d bytes a chunk", perChunk)
	}
	want := fmt.Sprintf("%d,262144,0\n", (chunks-1)<<18)
	got := make([]byte, len(want))
	copyLines(got, table, table.textSize-int64(len(want)))
	if string(got) != want {
		t.Errorf("ends in %q, want %q", got, want)
	}
}
