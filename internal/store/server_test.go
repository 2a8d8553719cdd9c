package store

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Every made-up secret holds this word, so that one search finds any of them.
const secret = "HUSH"

// server is a web server and a path-style S3 endpoint with one bucket, "bucket".
type server struct {
	*httptest.Server

	mu       sync.Mutex
	objects  map[string]stored
	clock    time.Time
	requests []*http.Request
	handler  http.HandlerFunc
}

type stored struct {
	data     []byte
	etag     string
	modified time.Time
}

func newServer(t testing.TB) *server {
	t.Helper()
	s := &server{objects: map[string]stored{}, clock: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)}
	s.handler = s.serve
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r)
		handler := s.handler
		s.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(s.Close)
	t.Setenv("AWS_ENDPOINT_URL", s.URL)
	t.Setenv("AWS_ACCESS_KEY_ID", "ID"+secret)
	t.Setenv("AWS_SECRET_ACCESS_KEY", "key"+secret)
	t.Setenv("AWS_SESSION_TOKEN", "token"+secret)
	return s
}

// overBoth runs a test over HTTP and over S3. source gives the SOURCE for a key.
func overBoth(t *testing.T, test func(t *testing.T, s *server, source func(key string) string)) {
	t.Helper()
	t.Run("http", func(t *testing.T) {
		s := newServer(t)
		test(t, s, func(key string) string {
			return strings.Replace(s.URL, "//", "//user"+secret+":pass"+secret+"@", 1) + "/bucket/" + key + "?signature=" + secret
		})
	})
	t.Run("s3", func(t *testing.T) {
		test(t, newServer(t), func(key string) string { return "s3://bucket/" + key })
	})
}

func remoteStore(t testing.TB, opts Options) *Store {
	t.Helper()
	s := newStore(t, opts)
	s.network.clock = &fakeClock{}
	return s
}

// fakeClock moves only by its pauses, which take no time.
type fakeClock struct{ passed atomic.Int64 }

func (c *fakeClock) elapsed() time.Duration { return time.Duration(c.passed.Load()) }
func (c *fakeClock) Now() time.Time         { return time.Unix(0, c.passed.Load()) }

func (c *fakeClock) After(d time.Duration) <-chan time.Time {
	c.passed.Add(int64(d))
	return time.After(0)
}

func (s *server) put(key string, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clock = s.clock.Add(time.Minute)
	s.objects[key] = stored{data, fmt.Sprintf(`"%.8x"`, sha256.Sum256(data)), s.clock}
}

func (s *server) handle(handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handler = handler
}

// tamper changes requests before they are served, and replies after.
func (s *server) tamper(before func(*http.Request), after func(*httptest.ResponseRecorder)) {
	s.handle(func(w http.ResponseWriter, r *http.Request) {
		r, reply := r.Clone(r.Context()), httptest.NewRecorder()
		if before != nil {
			before(r)
		}
		s.serve(reply, r)
		if after != nil {
			after(reply)
		}
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	})
}

// take returns the requests since the last call.
func (s *server) take() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func (s *server) takeRanges() []string {
	var ranges []string
	for _, r := range s.take() {
		ranges = append(ranges, strings.TrimPrefix(r.Header.Get("Range"), "bytes="))
	}
	slices.Sort(ranges)
	return ranges
}

func (s *server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	objects := maps.Clone(s.objects)
	s.mu.Unlock()
	bucket, key, _ := strings.Cut(r.URL.Path[1:], "/")
	object, found := objects[key]
	switch {
	case r.Method != http.MethodGet:
		refuse(w, http.StatusForbidden, "AccessDenied")
	case bucket != "bucket":
		refuse(w, http.StatusNotFound, "NoSuchBucket")
	case r.URL.Query().Get("list-type") == "2":
		list(w, r.URL.Query(), objects)
	case !found:
		refuse(w, http.StatusNotFound, "NoSuchKey")
	case len(object.data) == 0 && r.URL.Query().Has("x-id"):
		refuse(w, http.StatusRequestedRangeNotSatisfiable, "InvalidRange") // as S3 does
	default:
		w.Header().Set("ETag", object.etag)
		http.ServeContent(w, r, key, object.modified, bytes.NewReader(object.data))
	}
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>you sent %s</Message></Error>", code, secret)
}

func list(w http.ResponseWriter, query url.Values, objects map[string]stored) {
	type item struct {
		Key, Prefix, ETag, LastModified string `xml:",omitempty"`
		Size                            int
	}
	page := struct {
		XMLName                             xml.Name `xml:"ListBucketResult"`
		EncodingType, NextContinuationToken string
		IsTruncated                         bool
		Contents, CommonPrefixes            []item
	}{EncodingType: "url"}
	prefix, last := query.Get("prefix"), query.Get("continuation-token")
	limit, _ := strconv.Atoi(cmp.Or(query.Get("max-keys"), "1000"))
	for _, key := range slices.Sorted(maps.Keys(objects)) {
		rest, inside := strings.CutPrefix(key, prefix)
		if slash := strings.Index(rest, "/"); slash >= 0 {
			key = prefix + rest[:slash+1]
		}
		if !inside || key <= last {
			continue
		}
		if len(page.Contents)+len(page.CommonPrefixes) == limit {
			page.IsTruncated, page.NextContinuationToken = true, last
			break
		}
		last = key
		if strings.Contains(rest, "/") {
			page.CommonPrefixes = append(page.CommonPrefixes, item{Prefix: url.QueryEscape(key)})
		} else {
			o := objects[key]
			page.Contents = append(page.Contents, item{Key: url.QueryEscape(key), ETag: o.etag, LastModified: o.modified.Format(time.RFC3339), Size: len(o.data)})
		}
	}
	_ = xml.NewEncoder(w).Encode(page)
}
