package web

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"runfs/internal/mounttest"
)

const rampRaw = "/ramp/data.raw"

func TestWholeFile(t *testing.T) {
	s := newSite(t, "export/large.h5")
	head := s.want(200, "HEAD", rampRaw)
	if fetched := s.ahead.Stats().Fetched; fetched != 0 {
		t.Errorf("HEAD read %d bytes ahead", fetched)
	}
	got := s.want(200, "GET", rampRaw)
	if got.body != string(ramp(0, rampSize)) {
		t.Error("wrong bytes")
	}
	for _, header := range []http.Header{head.header, got.header} {
		if header.Get("Content-Length") != strconv.Itoa(rampSize) || header.Get("Accept-Ranges") != "bytes" {
			t.Errorf("headers %v", header)
		}
	}
	if used := s.ahead.Stats().Served; used < rampSize/2 {
		t.Errorf("only %d bytes were read ahead", used)
	}
}

func TestRanges(t *testing.T) {
	s := newSite(t, "export/large.h5")
	for header, want := range map[string][2]int{
		"0-0": {0, 1}, "5-2500000": {5, 2500001}, "8999990-": {8999990, rampSize}, "-7": {rampSize - 7, rampSize},
		"1048575-1048576": {1048575, 1048577}, "8000000-99999999": {8000000, rampSize},
	} {
		before := s.ahead.Stats().Fetched
		got := s.want(206, "GET", rampRaw, "Range: bytes="+header)
		if got.body != string(ramp(want[0], want[1])) {
			t.Errorf("wrong bytes for %s", header)
		}
		wantText(t, got.header.Get("Content-Range"), fmt.Sprintf("bytes %d-%d/%d", want[0], want[1]-1, rampSize))
		if fetched := s.ahead.Stats().Fetched - before; fetched > int64(want[1]-want[0]) {
			t.Errorf("%s read %d bytes ahead", header, fetched)
		}
	}
	s.want(416, "GET", rampRaw, "Range: bytes=9000000-")
	s.want(206, "GET", rampRaw, "Range: Bytes=0-0")
	if got := s.want(200, "GET", rampRaw, "Range: frames=0-0"); len(got.body) != rampSize {
		t.Errorf("a range of an unknown unit gives %d bytes", len(got.body))
	}
	wantText(t, s.want(416, "GET", rampRaw, "Range: bytes=0-0"+strings.Repeat(",1-1", mostRanges)).body, "too many ranges")

	got := s.want(206, "GET", rampRaw, "Range: bytes=7000000-7099999,10-100009")
	_, parameters, err := mime.ParseMediaType(got.header.Get("Content-Type"))
	noError(t, err)
	parts := multipart.NewReader(strings.NewReader(got.body), parameters["boundary"])
	for _, start := range []int{7000000, 10} {
		part, err := parts.NextPart()
		noError(t, err)
		if values, _ := io.ReadAll(part); string(values) != string(ramp(start, start+100000)) {
			t.Errorf("wrong bytes in the part at %d", start)
		}
	}
}

func TestConditions(t *testing.T) {
	s := newSite(t, "export/large.h5")
	const target = "/checked/data.raw"
	header := s.want(200, "HEAD", target).header
	etag, date := header.Get("ETag"), header.Get("Date")
	if modified := header.Get("Last-Modified"); modified != "" {
		t.Errorf("clients would go by the date %s", modified)
	}
	s.want(304, "GET", target, "If-None-Match: "+etag)
	s.want(200, "GET", target, "If-Modified-Since: "+date)
	s.want(200, "GET", target, `If-None-Match: "other"`)
	s.want(200, "GET", target, "If-Match: "+etag)
	s.want(412, "GET", target, `If-Match: "other"`)
	s.want(206, "GET", target, "Range: bytes=3-", "If-Range: "+etag)
	s.want(200, "GET", target, "Range: bytes=3-", `If-Range: "other"`)
	s.want(200, "GET", target, "Range: bytes=3-", "If-Range: "+date)

	status := s.want(200, "GET", "/.runfs/status.json", "If-Modified-Since: "+time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))
	if status.header.Get("ETag") != "" || status.header.Get("Cache-Control") != "no-store" {
		t.Errorf("the counters may be cached: %v", status.header)
	}
}

func TestETagsDifferWithTheBytes(t *testing.T) {
	file := copyOf(t, "export/large.h5", func([]byte) {})
	s := newSite(t, file)
	etagOf := func(s site, target string) string { return s.ask("HEAD", target).header.Get("ETag") }
	first := etagOf(s, "/ramp/@roi=0:4/data.raw")
	if first == etagOf(s, "/ramp/@roi=4:8/data.raw") {
		t.Error("two views share an ETag")
	}
	restarted := New(s.tree, s.opts) // with the same versions, as a new process may have
	node, err := s.tree.Resolve(t.Context(), "ramp/@roi=0:4/data.raw")
	if noError(t, err); s.etag(node) != first || restarted.etag(node) == first {
		t.Error("an ETag outlives its server")
	}
	noError(t, os.Rename(copyOf(t, "export/large.h5", spoilLarge), file))
	mounttest.Eventually(t, "a replaced file has another ETag", func() bool {
		etag := etagOf(s, "/ramp/@roi=0:4/data.raw")
		return etag != first && etag != ""
	})
}

func TestDamage(t *testing.T) {
	s := newSite(t, copyOf(t, "export/large.h5", spoilLarge))
	got := s.want(500, "GET", "/checked/data.npy")
	wantText(t, got.body, "large.h5", "checksum")
	if got.header.Get("ETag") != "" {
		t.Error("the error has the file's ETag")
	}
	s.want(500, "GET", rampRaw, "Range: bytes=-10")
	s.want(206, "GET", rampRaw, "Range: bytes=0-8000000")
	for _, header := range []string{"Accept: */*", "Range: bytes=100-", "Range: bytes=0-99999,-10"} {
		if got := s.ask("GET", rampRaw, header); !errors.Is(got.err, io.ErrUnexpectedEOF) {
			t.Errorf("with %q, a damaged file ended with %v after %d bytes", header, got.err, len(got.body))
		}
	}
	wantText(t, s.want(200, "GET", "/.runfs/errors.log").body, "ramp/data.raw: ")
}

func TestStatusesAndCauses(t *testing.T) {
	s := newSite(t, "demo/r0042")
	for target, want := range map[string]struct {
		status int
		cause  string
	}{
		"/sorces":                             {404, "did you mean sources?"},
		"/info.txt/more":                      {404, "not a folder"},
		"/@nonsense":                          {404, "unknown selector"},
		"/.runfs/templates/error.html":        {404, "no such"},
		"/../../etc/passwd":                   {404, "etc: no such"},
		"/aliases/frames/@roi=999/data.npy":   {400, "@roi=999"},
		"/aliases/motor/stats/value.txt":      {422, "value.txt"},
		"/aliases/xgm/@dtype=i1/data.npy":     {422, "i1"},
		"/aliases/frames/@index=x%0Ay/a.npy":  {400, "x%0Ay"},
		"/aliases/frames/data.zarr/zarr.json": {404, "zarr.json"},
	} {
		wantText(t, s.want(want.status, "GET", target).body, want.cause)
		wantText(t, s.want(want.status, "GET", target, "Accept: application/json").body, `{"error":"`)
		wantText(t, s.want(want.status, "GET", target, "Accept: text/html").body, "<h1>"+strconv.Itoa(want.status))
	}
	for _, method := range []string{"PUT", "POST", "DELETE", "MKCOL", "MOVE", "COPY", "LOCK", "PROPPATCH"} {
		wantText(t, s.want(405, method, "/info.txt").header.Get("Allow"), "PROPFIND")
	}
}

func TestPathsAreDecodedOnce(t *testing.T) {
	s := newSite(t, "plain/tree.h5")
	for value, name := range []string{"%2540at", "50%25", "%252541", "%252E%252E", "%252Erunfs", "line%250Abreak", "with%20space", "na%C3%AFve"} {
		if got := s.want(200, "GET", "/names/"+name+"/data.raw").body; got != string([]byte{byte(value), 7: 0}) {
			t.Errorf("%s holds %q", name, got)
		}
	}
	s.want(404, "GET", "/names/with%2520space/data.raw")
}

func TestNoFileIsServedAsHTML(t *testing.T) {
	s := newSite(t, "demo/r0042")
	for name, want := range map[string]string{
		"data.raw": "application/octet-stream", "data.csv": "text/csv; charset=utf-8", "info.json": jsonType,
	} {
		header := s.want(200, "GET", "/aliases/motor/"+name, "Accept: text/html").header
		if header.Get("Content-Type") != want || header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s has the headers %v", name, header)
		}
	}
}
