package layout_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"runfs/layout"
)

// countedFile is a file of scripts/fixtures/remote.py on a loopback web server.
type countedFile struct {
	url             string
	content         *bytes.Reader
	requests, bytes atomic.Int64
}

func (f *countedFile) ReadAt(p []byte, offset int64) (int, error) {
	f.bytes.Add(int64(len(p)))
	return f.content.ReadAt(p, offset)
}

func serveCounted(tb testing.TB, name string) *countedFile {
	tb.Helper()
	packed, err := os.ReadFile("../testdata/remote/" + name + ".h5.gz")
	if err != nil {
		tb.Fatal(err)
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		tb.Fatal(err)
	}
	data, err := io.ReadAll(unpacker)
	if err != nil {
		tb.Fatal(err)
	}
	f := &countedFile{content: bytes.NewReader(data)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.requests.Add(1)
		w.Header().Set("ETag", `"1"`)
		w.Header().Set("Content-Type", "application/x-hdf5")
		http.ServeContent(w, r, "", time.Time{}, io.NewSectionReader(f, 0, f.content.Size()))
	}))
	tb.Cleanup(server.Close)
	f.url = server.URL + "/" + name + ".h5"
	return f
}

// readChunkStats starts with an empty cache, and checks the result against the fixture's script.
func (f *countedFile) readChunkStats(tb testing.TB) {
	tb.Helper()
	tree, err := layout.Open([]string{f.url}, layout.Options{Refresh: time.Hour})
	if err != nil {
		tb.Fatal(err)
	}
	defer tree.Close()
	node, err := tree.Resolve(tb.Context(), "@chunkstats.json")
	if err != nil {
		tb.Fatal(err)
	}
	var datasets []struct {
		Chunks int `json:"chunks_stored"`
		Bytes  int `json:"stored_size"`
	}
	if err := json.NewDecoder(node.Reader(tb.Context())).Decode(&datasets); err != nil || len(datasets) != 16 {
		tb.Fatalf("got %d datasets: %v", len(datasets), err)
	}
	for _, d := range datasets {
		if d.Chunks != 256 || d.Bytes != 256*8192 {
			tb.Fatalf("got %+v", d)
		}
	}
}

func TestRemoteChunkStatsFetchOnlyTheMetadataPage(t *testing.T) {
	f := serveCounted(t, "paged")
	f.readChunkStats(t)
	if requests, size := f.requests.Load(), f.bytes.Load(); requests > 5 || size > 1<<20+256<<10 {
		t.Errorf("it took %d requests and %d bytes", requests, size)
	}
}

func BenchmarkRemoteChunkStats(b *testing.B) {
	for _, name := range []string{"paged", "unpaged"} {
		b.Run(name, func(b *testing.B) {
			f := serveCounted(b, name)
			for b.Loop() {
				f.readChunkStats(b)
			}
			b.ReportMetric(float64(f.requests.Load())/float64(b.N), "requests/op")
			b.ReportMetric(float64(f.bytes.Load())/float64(b.N)/1024, "KiB-fetched/op")
		})
	}
}
