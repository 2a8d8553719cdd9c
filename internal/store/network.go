package store

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"runfs/internal/fault"
)

const (
	maxConnections = 48
	// spareConnections are all that files may use beyond one each, so that
	// stalled ones leave connections to the others.
	spareConnections = 16
)

var errCancelled = errors.New("the request was cancelled")

// dial makes every connection. Tests wrap it.
var dial = (&net.Dialer{}).DialContext

// network bounds the number, the time and the retries of requests.
type network struct {
	patience time.Duration // for a reply, and for each piece of its body
	clock    clock

	ctx    context.Context // ends with the store; every request is made under it
	cancel context.CancelFunc
	turns  chan struct{}
	spare  chan struct{}
	web    func() *http.Client

	requests, bytes atomic.Int64
}

func newNetwork() *network {
	n := &network{
		patience: 20 * time.Second, clock: realClock{},
		turns: make(chan struct{}, maxConnections), spare: make(chan struct{}, spareConnections),
	}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	n.web = sync.OnceValue(func() *http.Client {
		return n.client(&http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true}, sameHostOnly)
	})
	return n
}

func (n *network) close() { n.cancel() }

func (n *network) client(t *http.Transport, redirect func(*http.Request, []*http.Request) error) *http.Client {
	t.DialContext = func(ctx context.Context, kind, address string) (net.Conn, error) {
		// A dial outlives the request that began it.
		ctx, cancel := context.WithTimeout(ctx, n.patience)
		defer cancel()
		return dial(ctx, kind, address)
	}
	t.DisableCompression = true
	t.MaxIdleConns, t.MaxIdleConnsPerHost, t.MaxConnsPerHost = maxConnections, maxConnections, maxConnections
	t.IdleConnTimeout, t.TLSHandshakeTimeout = time.Minute, n.patience
	// Without pings, retries would go down the same dead connection.
	t.HTTP2 = &http.HTTP2Config{SendPingTimeout: n.patience / 2, PingTimeout: n.patience / 2}
	context.AfterFunc(n.ctx, t.CloseIdleConnections)
	return &http.Client{Transport: counting{t, n}, CheckRedirect: redirect}
}

type counting struct {
	http.RoundTripper
	network *network
}

func (c counting) RoundTrip(r *http.Request) (*http.Response, error) {
	c.network.requests.Add(1)
	return c.RoundTripper.RoundTrip(r)
}

// attempt is one try at a request. It is cancelled unless it makes progress.
type attempt struct {
	ctx      context.Context
	network  *network
	watchdog *time.Timer
}

func (n *network) tryOnce(wanted context.Context, try func(attempt) error) error {
	select {
	case n.turns <- struct{}{}:
		defer func() { <-n.turns }()
	case <-wanted.Done():
		return errCancelled
	}
	ctx, cancel := context.WithCancel(wanted)
	defer cancel()
	watchdog := time.AfterFunc(n.patience, cancel)
	defer watchdog.Stop()
	err := try(attempt{ctx, n, watchdog})
	switch {
	case err == nil, ctx.Err() == nil, errors.Is(err, fault.ErrDenied):
		return err
	case wanted.Err() != nil:
		return errCancelled
	}
	return transient{fmt.Errorf("the server stalled for %v", n.patience)}
}

// fill reads exactly len(p) bytes of a body.
func (a attempt) fill(p []byte, body io.Reader) error {
	for len(p) > 0 {
		a.watchdog.Reset(a.network.patience)
		n, err := io.ReadFull(body, p[:min(len(p), minBlockSize)])
		a.network.bytes.Add(int64(n))
		if err != nil {
			return connectionError(err)
		}
		p = p[n:]
	}
	return nil
}

// connectionError restates an error of net/http, which quotes the whole URL.
func connectionError(err error) error {
	if refusal, ok := errors.AsType[redirectError](err); ok {
		return refusal
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return transient{errors.New("the connection was cut")}
	}
	plain := errors.New(scrub(err.Error()))
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound || as[*tls.CertificateVerificationError](err) {
		return plain
	}
	return transient{plain}
}

// statusError is a reply that is not a success. The server's own words are left
// out, as they may repeat a key or a signature.
type statusError struct {
	status int
	header http.Header
	code   string // S3's name for the error
	hint   string
}

// otherCauses are S3's errors that come with status 403, though no credentials would help.
var otherCauses = map[string]string{
	"InvalidObjectState":   "the object is archived, as in Glacier; restore it first, as with 'aws s3api restore-object'",
	"RequestTimeTooSkewed": "this machine's clock is too far from the server's; set it right",
}

func (e *statusError) Error() string {
	answer := fmt.Sprintf("%d %s", e.status, http.StatusText(e.status))
	if e.code != "" {
		answer += ", " + e.code
	}
	switch kind := e.Unwrap(); {
	case otherCauses[e.code] != "":
		return otherCauses[e.code] + " (" + answer + ")"
	case errors.Is(kind, fs.ErrNotExist):
		return "it does not exist (" + answer + ")"
	case errors.Is(kind, fault.ErrDenied):
		return "access was refused (" + answer + ")" + e.hint
	}
	return "the server answered " + answer
}

func (e *statusError) Unwrap() error {
	switch {
	case otherCauses[e.code] != "", e.asksToRetry():
		return nil
	case e.status == http.StatusNotFound, e.status == http.StatusGone:
		return fs.ErrNotExist
	case e.status == http.StatusUnauthorized, e.status == http.StatusForbidden,
		e.code == "ExpiredToken", e.code == "InvalidToken", e.code == "TokenRefreshRequired":
		return fault.ErrDenied
	}
	return nil
}

func statusOf(err error) int {
	if e, ok := errors.AsType[*statusError](err); ok {
		return e.status
	}
	return 0
}
