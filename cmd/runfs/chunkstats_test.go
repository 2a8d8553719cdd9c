package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runfs/internal/mounttest"
)

var chunkFixtures = mounttest.Path("testdata/chunkstats")

func TestChunkstatsJSONIsPythons(t *testing.T) {
	server := httptest.NewServer(http.FileServer(http.Dir(chunkFixtures)))
	defer server.Close()
	want := string(readFile(t, chunkFixtures+"/paged.json"))
	for _, args := range [][]string{
		{chunkFixtures + "/paged.h5", "--show", "--json"},
		{chunkFixtures + "/paged.h5", "--json"},
		{chunkFixtures + "/paged.h5", "--json", "--show", "--page-list", "page", "-v"},
		{"--page-buffer-size", "4096", "--show", "--json", server.URL + "/paged.h5"},
	} {
		if got := runfs(t, append([]string{"chunkstats"}, args...)...); got.Stdout != want || got.Code != 0 {
			t.Errorf("%q: %+v", args, got)
		}
	}
}

func TestChunkstatsOtherReports(t *testing.T) {
	const line = "dataset=/a/small stored_size=40 file_pages=1 out_of_page=False\n"
	for flags, want := range map[string]string{
		"":                        "contiguous datasets: 4\nchunked datasets: 8\npage size: 1024\n\ncontiguous stored size\n",
		"--show":                  line,
		"--page-list page":        "\n \"out\": [\n  \"/large\",\n  \"/some_large\"\n ]\n}\n",
		"--page-list dataset":     "\n \"/large\": {\n  \"file pages\": {},\n  \"out of page\": true\n },\n",
		"--page-list page --json": "{\n \"in\": {\n",
	} {
		got := runfs(t, append([]string{"chunkstats", chunkFixtures + "/paged.h5"}, strings.Fields(flags)...)...).Stdout
		wantText(t, got, want)
		if strings.Contains(got, line) != (flags == "--show") || strings.Contains(got, "datasets:") != (flags == "") {
			t.Errorf("%q prints another report too: %s", flags, got)
		}
	}
	wantFailure(t, runfs(t, "chunkstats", chunkFixtures+"/unpaged.h5", "--page-list", "page"), exitFailure, "not a paged file")
	wantFailure(t, runfs(t, "chunkstats", chunkFixtures+"/paged.h5", "--page-list", "pages"), exitUsage, "page or dataset")
	wantFailure(t, runfs(t, "chunkstats", chunkFixtures+"/paged.json"), exitFailure, "paged.json")
	wantFailure(t, runfs(t, "chunkstats", t.TempDir()), exitFailure, "no HDF5 file")
}

func TestChunkstatsOfAFolderWithABrokenFile(t *testing.T) {
	folder := copyOf(t, chunkFixtures)
	noError(t, os.Mkdir(folder+"/sub", 0o755))
	noError(t, os.Rename(folder+"/unpaged.h5", folder+"/sub/unpaged.h5"))
	noError(t, os.WriteFile(folder+"/broken.h5", []byte("not HDF5"), 0o644))
	var got, want []map[string]any
	for _, file := range []string{"paged.h5", "sub/unpaged.h5"} {
		var objects []map[string]any
		noError(t, json.Unmarshal(readFile(t, filepath.Join(folder, strings.TrimSuffix(filepath.Base(file), "h5")+"json")), &objects))
		for _, object := range objects {
			object["file"] = file
		}
		want = append(want, objects...)
	}
	result := runfs(t, "chunkstats", folder, "--show", "--json")
	noError(t, json.Unmarshal([]byte(result.Stdout), &got))
	if diff := cmp.Diff(want, got); diff != "" || result.Code != exitFailure {
		t.Errorf("exit code %d: %s", result.Code, diff)
	}
	wantText(t, result.Stderr, "broken.h5", "1 of 3 files")
	// A folder's one file is still named.
	wantText(t, runfs(t, "chunkstats", folder+"/sub", "--show").Stdout, " file=unpaged.h5\n")
	wantText(t, onTerminal(t, mounttest.Command(t, "chunkstats", demoRun)), "Reading [", "100%", "chunked datasets:")
}
