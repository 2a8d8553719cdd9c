package store

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"runfs/cache"
	"runfs/internal/fault"
)

func wantBytes(t *testing.T, f File, data []byte, offset, length int) {
	t.Helper()
	p := make([]byte, length)
	if _, err := f.ReadAt(p, int64(offset)); err != nil || !bytes.Equal(p, data[offset:offset+length]) {
		t.Errorf("%d bytes at %d are wrong: %v", length, offset, err)
	}
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestRemoteRead(t *testing.T) {
	overBoth(t, func(t *testing.T, s *server, source func(string) string) {
		store := remoteStore(t, Options{})
		for _, size := range []int{1, 3, minBlockSize, minBlockSize + 1, 0} {
			data := randomBytes(5, size)
			s.put("dir/a+b c.h5", data)
			l := locate(t, store, source("dir/a+b c.h5"))
			info, err := l.Stat()
			check(t, err)
			f := open(t, l)
			if info != f.Info() || info.Size != int64(size) || content(t, l) != string(data) {
				t.Errorf("size %d: got %+v and %+v", size, info, f.Info())
			}
			if size >= 3 {
				checkReaderAt(t, f, data)
			}
			if shown := fmt.Sprintf("%v %+v %#v %s", l, l, l, l.Parent()); strings.Contains(shown, secret) || l.Base() != "a+b c.h5" {
				t.Errorf("%s is shown as %s", l.Base(), shown)
			}
		}
		_, err := locate(t, store, source("gone.h5")).Stat()
		wantError(t, err, fs.ErrNotExist, "bucket/gone.h5: it does not exist (404")
	})
}

func TestRandomReadsUnderASmallCache(t *testing.T) {
	overBoth(t, func(t *testing.T, s *server, source func(string) string) {
		data := randomBytes(6, 6<<20+17)
		s.put("f", data)
		f := open(t, locate(t, remoteStore(t, Options{Cache: cache.New(2 << 20)}), source("f")))
		var readers sync.WaitGroup
		for seed := range uint64(8) {
			readers.Go(func() {
				r := rand.New(rand.NewPCG(seed, 0))
				for range 50 {
					if r.IntN(20) == 0 {
						f.SetPageSize(r.Int64N(300_000) - 1000)
					}
					offset := r.IntN(len(data))
					wantBytes(t, f, data, offset, r.IntN(min(len(data)-offset, 1<<r.IntN(21))+1))
				}
			})
		}
		readers.Wait()
	})
}

func TestRequestsAreFew(t *testing.T) {
	s, data := newServer(t), randomBytes(7, 20<<20)
	s.put("f", data)
	const k, m = 1 << 10, 1 << 20
	span := func(start, end int) string { return fmt.Sprintf("%d-%d", start, end-1) }
	for name, c := range map[string]struct {
		pageSize int64
		reads    [][2]int
		want     []string
	}{
		"the head comes with opening": {0, [][2]int{{0, 8}, {9000, 500}}, nil},
		"metadata shares a block":     {0, [][2]int{{m + 5, 8}, {m + 9000, 500}}, []string{span(m, m+64*k)}},
		"whole pages":                 {2 * m, [][2]int{{5 * m, 8}, {4 * m, 8}}, []string{span(4*m, 6*m)}},
		"small pages stay whole":      {50_000, [][2]int{{150_000, 8}}, []string{span(100_000, 200_000)}},
		"absurd pages":                {1 << 40, [][2]int{{m, 8}}, []string{span(m, m+64*k)}},
		"a large read":                {0, [][2]int{{m, 10 * m}}, []string{span(m, 9*m), span(9*m, 11*m)}},
		"a near gap is bridged":       {0, [][2]int{{3 * m, 8}, {2 * m, 2 * m}}, []string{span(2*m, 4*m), span(3*m, 3*m+64*k)}},
		"a wide gap is not":           {0, [][2]int{{3 * m, m}, {2 * m, 3 * m}}, []string{span(2*m, 3*m), span(3*m, 4*m), span(4*m, 5*m)}},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, locate(t, remoteStore(t, Options{}), s.URL+"/bucket/f"))
			f.SetPageSize(c.pageSize)
			s.take()
			for _, read := range c.reads {
				wantBytes(t, f, data, read[0], read[1])
			}
			wantEqual(t, s.takeRanges(), c.want)
		})
	}
	store := remoteStore(t, Options{Cache: cache.New(1 << 30)})
	f := open(t, locate(t, store, s.URL+"/bucket/f"))
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for offset := 0; offset < len(data); offset += 4 * k {
				wantBytes(t, f, data, offset, 4*k)
			}
		})
	}
	readers.Wait()
	if stats := store.Stats(); stats.RemoteRequests != int64(len(s.take())) || stats.RemoteRequests > 11 || stats.RemoteBytes != int64(len(data)) {
		t.Errorf("four passes in small reads took %+v", stats)
	}
}

func TestLargeReadIsParallelAndStallsNoOtherFile(t *testing.T) {
	s, data := newServer(t), make([]byte, 3*maxRequestSize)
	s.put("slow", data)
	s.put("quick", []byte("quick"))
	store := remoteStore(t, Options{})
	slow := open(t, locate(t, store, s.URL+"/bucket/slow"))
	arrived, release := make(chan bool, 3*maxAttempts), make(chan bool)
	s.tamper(func(r *http.Request) {
		if r.URL.Path == "/bucket/slow" {
			arrived <- true
			<-release
		}
	}, nil)
	var reader sync.WaitGroup
	reader.Go(func() { wantBytes(t, slow, data, 0, len(data)) })
	defer reader.Wait()
	defer close(release)
	for range 3 {
		select {
		case <-arrived:
		case <-time.After(store.network.patience / 2):
			t.Fatal("the requests do not overlap")
		}
	}
	wantEqual(t, content(t, locate(t, store, s.URL+"/bucket/quick")), "quick")
}

func TestManyStalledFilesLeaveAConnection(t *testing.T) {
	const stalled, stride = maxConnections - spareConnections - 1, 3 * minBlockSize
	s, data := newServer(t), make([]byte, (parallelRequests+1)*stride)
	store := remoteStore(t, Options{})
	var files []File
	for i := range stalled + 1 {
		s.put(fmt.Sprint(i), data)
		files = append(files, open(t, locate(t, store, fmt.Sprint(s.URL, "/bucket/", i))))
	}
	arrived, release := make(chan bool, stalled*parallelRequests*maxAttempts), make(chan bool)
	s.tamper(func(r *http.Request) {
		if r.URL.Path != "/bucket/0" {
			arrived <- true
			<-release
		}
	}, nil)
	var readers sync.WaitGroup
	defer readers.Wait()
	defer close(release)
	for _, f := range files[1:] {
		for i := range parallelRequests {
			readers.Go(func() { wantBytes(t, f, data, (i+1)*stride, 1) })
		}
	}
	patience := time.After(store.network.patience / 2)
	for range stalled + spareConnections {
		select {
		case <-arrived:
		case <-patience:
			t.Fatal("too few requests overlap")
		}
	}
	done := make(chan bool)
	readers.Go(func() {
		defer close(done)
		wantBytes(t, files[0], data, 0, len(data))
	})
	select {
	case <-done:
	case <-patience:
		t.Error("the stalled files hold up another")
	}
}

func setHeader(name, value string) func(*httptest.ResponseRecorder) {
	return func(reply *httptest.ResponseRecorder) { reply.Header().Set(name, value) }
}

func withoutConditions(r *http.Request) {
	r.Header.Del("If-Match")
	r.Header.Del("If-Unmodified-Since")
}

func TestFaults(t *testing.T) {
	data, other := randomBytes(8, 4*minBlockSize), randomBytes(9, 4*minBlockSize)
	answer := func(status int, code string) func(*server) {
		return func(s *server) { s.handle(func(w http.ResponseWriter, _ *http.Request) { refuse(w, status, code) }) }
	}
	reply := func(change func(*httptest.ResponseRecorder)) func(*server) {
		return func(s *server) { s.tamper(nil, change) }
	}
	askFor := func(byteRange string) func(*server) {
		return func(s *server) { s.tamper(func(r *http.Request) { r.Header.Set("Range", byteRange) }, nil) }
	}
	for name, c := range map[string]struct {
		spoil    func(*server)
		kind     error
		text     string
		requests int
		opens    bool // the fault shows only to a file that is already open
	}{
		"refused":       {answer(403, "SignatureDoesNotMatch"), fault.ErrDenied, "access was refused (403", 1, false},
		"ignores Range": {askFor(""), nil, "ignores Range", 1, false},
		"shifted range": {askFor("bytes=1-65536"), nil, "another range", 1, false},
		"long range":    {askFor("bytes=0-200000"), nil, "another range", 1, false},
		"many ranges":   {askFor("bytes=0-1,5-6"), nil, "another range", 1, false},
		"unknown size":  {reply(setHeader("Content-Range", "bytes 65536-131071/*")), nil, "another range", 1, false},
		"encoded":       {reply(setHeader("Content-Encoding", "gzip")), nil, `Content-Encoding "gzip"`, 1, false},
		"encoded twice": {reply(setHeader("Content-Encoding", "aws-chunked, gzip")), nil, `Content-Encoding "gzip"`, 1, false},
		"cut":           {reply(func(r *httptest.ResponseRecorder) { r.Body.Truncate(999) }), nil, "connection was cut", maxAttempts, false},
		"overlong": {reply(func(r *httptest.ResponseRecorder) {
			r.Header().Del("Content-Length")
			r.Body.WriteString("more")
		}), nil, "more than the range", 1, false},
		"down":       {func(s *server) { s.Close() }, nil, "connection refused", 0, false},
		"loses ETag": {reply(setHeader("ETag", "")), nil, "which version", 1, true},
		"deleted":    {answer(404, "NoSuchKey"), fault.ErrChanged, "was deleted", 1, true},
		"replaced":   {func(s *server) { s.put("f", other) }, fault.ErrChanged, "was replaced", 1, true},
		"replaced, and ignores If-Match": {func(s *server) {
			s.put("f", other)
			s.tamper(withoutConditions, nil)
		}, fault.ErrChanged, "was replaced", 1, true},
	} {
		t.Run(name, func(t *testing.T) {
			overBoth(t, func(t *testing.T, s *server, source func(string) string) {
				s.put("f", data)
				l := locate(t, remoteStore(t, Options{}), source("f"))
				f := open(t, l)
				s.take()
				c.spoil(s)
				n, err := f.ReadAt(make([]byte, 100), minBlockSize)
				wantError(t, err, c.kind, c.text)
				wantError(t, err, c.kind, l.String())
				wantEqual(t, [2]int{n, len(s.take())}, [2]int{0, c.requests})
				wantBytes(t, f, data, 0, 100)
				_, err = l.Open()
				if !c.opens {
					wantError(t, err, c.kind, c.text)
				}
			})
		})
	}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	overBoth(t, func(t *testing.T, s *server, source func(string) string) {
		data := randomBytes(10, 3*minBlockSize)
		s.put("f", data)
		var count atomic.Int64
		s.tamper(nil, func(reply *httptest.ResponseRecorder) {
			switch count.Add(1) % 3 {
			case 1:
				reply.Code = http.StatusBadGateway
			case 2:
				reply.Body = bytes.NewBufferString("wrong, and cut")
			}
		})
		wantBytes(t, open(t, locate(t, remoteStore(t, Options{}), source("f"))), data, 0, len(data))
	})
}

func TestStallsEnd(t *testing.T) {
	overBoth(t, func(t *testing.T, s *server, source func(string) string) {
		store := remoteStore(t, Options{})
		store.network.patience = 50 * time.Millisecond
		for _, afterHeader := range []bool{false, true} {
			s.handle(func(w http.ResponseWriter, r *http.Request) {
				if afterHeader {
					w.Header().Set("Content-Range", "bytes 0-0/9")
					w.WriteHeader(http.StatusPartialContent)
					_ = http.NewResponseController(w).Flush()
				}
				<-r.Context().Done()
			})
			_, err := locate(t, store, source("f")).Stat()
			wantError(t, err, nil, "stalled for 50ms (tried 4 times)")
		}
	})
}

func TestPinningWithoutAStrongETag(t *testing.T) {
	overBoth(t, func(t *testing.T, s *server, source func(string) string) {
		l := locate(t, remoteStore(t, Options{}), source("f"))
		for _, before := range []func(*http.Request){nil, withoutConditions} {
			s.tamper(before, setHeader("ETag", `W/"weak"`))
			data := randomBytes(11, 9*minBlockSize)
			s.put("f", data)
			f := open(t, l)
			wantBytes(t, f, data, minBlockSize, 10)
			s.put("f", randomBytes(12, len(data)))
			_, err := f.ReadAt(make([]byte, 10), 8*minBlockSize)
			wantError(t, err, fault.ErrChanged, "was replaced")
			wantBytes(t, open(t, l), randomBytes(12, len(data)), minBlockSize, 10)
		}
		s.tamper(nil, func(reply *httptest.ResponseRecorder) {
			reply.Header().Del("ETag")
			reply.Header().Del("Last-Modified")
		})
		_, err := l.Open()
		wantError(t, err, nil, "neither a strong ETag nor Last-Modified")
	})
}

func TestRemoteNamed(t *testing.T) {
	overBoth(t, func(t *testing.T, s *server, source func(string) string) {
		for _, key := range []string{"run/f.h5", "run/g?#%.h5", "run/sub/raw", "up.h5"} {
			s.put(key, []byte(key))
		}
		onDisk := makeTree(t, "up.h5") + "/up.h5"
		l := locate(t, remoteStore(t, Options{AllowPaths: []string{"/"}}), source("run/f.h5"))
		for name, want := range map[string]string{"g?#%.h5": "run/g?#%.h5", "/their/disk/g?#%.h5": "run/g?#%.h5", "../up.h5": "up.h5", "./sub/raw": "run/sub/raw"} {
			found, err := l.Named(name, Linked)
			check(t, err)
			wantEqual(t, content(t, found), want)
		}
		for _, r := range s.take() {
			if r.URL.Query().Has("signature") {
				t.Errorf("%s was given the query", r.URL.Path)
			}
		}
		_, err := l.Named("sub/raw", Raw)
		check(t, err)
		_, err = l.Named(onDisk, Linked)
		wantError(t, err, fs.ErrNotExist, "run/up.h5")
		for name, reach := range map[string]Reach{onDisk: Raw, "../up.h5": Raw, "../../../up.h5": Linked, "file://" + onDisk: Linked, source("up.h5"): Linked} {
			_, err = l.Named(name, reach)
			wantError(t, err, fault.ErrDenied, l.String())
		}
		_, err = locate(t, remoteStore(t, Options{Confined: true}), source("run/f.h5")).Named("../up.h5", Linked)
		wantError(t, err, fault.ErrDenied, "outside the SOURCEs")
	})
}

func TestRedirectsStayOnTheHost(t *testing.T) {
	other := newServer(t)
	overBoth(t, func(t *testing.T, s *server, source func(string) string) {
		for _, target := range []string{other.URL + "/bucket/f?token=" + secret, "/%zz?token=" + secret, "/loop"} {
			s.handle(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Location", target)
				w.WriteHeader(http.StatusTemporaryRedirect)
			})
			_, err := locate(t, remoteStore(t, Options{}), source("f")).Open()
			wantError(t, err, nil, "bucket/f")
		}
	})
	wantEqual(t, len(other.take()), 0)

	other.put("new", []byte("moved"))
	other.handle(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/old" {
			http.Redirect(w, r, "/bucket/new", http.StatusFound)
		} else if r.Referer() == "" {
			other.serve(w, r)
		}
	})
	wantEqual(t, content(t, locate(t, remoteStore(t, Options{}), other.URL+"/old?token="+secret)), "moved")
}

func TestQueryIsSentAsGivenAndTellsFilesApart(t *testing.T) {
	s := newServer(t)
	s.handle(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"same"`)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(r.RequestURI))
	})
	store := remoteStore(t, Options{})
	a, b := locate(t, store, s.URL+"/a%2Bb?z=1&id=%2f1"), locate(t, store, s.URL+"/a%2Bb?z=1&id=%2f2")
	first, second := open(t, a.Parent().Child(a.Base())), open(t, b)
	wantBytes(t, first, []byte("/a%2Bb?z=1&id=%2f1"), 0, 18)
	wantBytes(t, second, []byte("/a%2Bb?z=1&id=%2f2"), 0, 18)
	if first.Info().Version == second.Info().Version {
		t.Error("two files have one version")
	}
	_, err := a.Parent().List()
	wantError(t, err, fault.ErrUnsupported, "no listings")
}

func TestMalformedSources(t *testing.T) {
	store := remoteStore(t, Options{})
	for _, source := range []string{"", "s3://", "s3://id:HUSH@bucket/f", "s3://id:HUSH/HUSH@bucket", "s3://bucket/f?HUSH", "https://u:HUSH/x@host/f", "http://host/%T?HUSH", "http:///f?HUSH", "ftp://u:HUSH@host"} {
		_, err := store.Locate(source)
		wantError(t, err, nil, "")
	}
}

func TestSplit(t *testing.T) {
	for source, want := range map[string][2]string{
		"data%T.h5": {".", "data%T.h5"}, "/data": {"/", "data"}, "/": {"/", ""}, "a/../b//c/": {"a/../b", "c"},
		"s3://bucket": {"s3://bucket", ""}, "s3://bucket/d/a%20#_%06T.h5": {"s3://bucket/d", "a%20#_%06T.h5"},
		"https://host/d/a_%06T.h5?key=a/b": {"https://host/d", "a_%06T.h5"}, "https://host/a%20b.h5#x": {"https://host", "a b.h5"},
	} {
		folder, name := Split(source)
		wantEqual(t, [2]string{folder, name}, want)
	}
}

func FuzzCheckRange(f *testing.F) {
	f.Add("bytes 5-14/100", int64(10), uint16(5), uint16(9))
	f.Fuzz(func(t *testing.T, answered string, contentLength int64, offset, extra uint16) {
		reply := &http.Response{StatusCode: http.StatusPartialContent, ContentLength: contentLength, Header: http.Header{"Content-Range": {answered}}}
		got, sent, err := checkRange(reply, int64(offset), int64(extra)+1)
		if err != nil {
			return
		}
		var start, last, size int64
		_, err = fmt.Sscanf(answered, "bytes %d-%d/%d", &start, &last, &size)
		if err != nil || start != int64(offset) || size != got.size || last > min(start+int64(extra), size-1) || sent != last+1-start || sent < 1 {
			t.Errorf("%q was accepted for %d and %d more", answered, offset, extra)
		}
	})
}
