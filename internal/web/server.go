// Package web serves a layout.Tree over HTTP: its files, JSON listings, read-only WebDAV, and a viewer for browsers.
package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path"
	"sync/atomic"
	"time"

	"runfs/internal/fault"
	"runfs/internal/readahead"
	"runfs/layout"
)

const (
	mostConnections = 1024
	mostRequests    = 256
	mostHeaderBytes = 32 << 10

	// requestTimeout is for sending a request, and idleTimeout for a client that neither asks nor reads.
	requestTimeout = 10 * time.Second
	idleTimeout    = 2 * time.Minute

	// viewerPatience is how long a folder may take to open before the viewer is sent, to show the progress.
	viewerPatience = 300 * time.Millisecond

	allowedMethods = "GET, HEAD, OPTIONS, PROPFIND"
)

// Options are a server's settings.
type Options struct {
	// Token is what every request must show. If it is empty anyone is let in, but only
	// under localhost, an IP address or one of HostNames.
	Token     string
	HostNames []string
	TLS       *tls.Config // nil for plain HTTP
	Title     string      // what pages call the root
	Log       *slog.Logger
}

// Server is an http.Handler for one tree.
type Server struct {
	tree  *layout.Tree
	opts  Options
	guard guard
	ahead *readahead.Pool
	idle  time.Duration
	// instance is part of every ETag, since the tree's versions start anew in each process.
	instance string

	connections, inFlight, requests, refusals, failures, bytesSent atomic.Int64
}

// New returns a server, and adds its counters to the tree's status.json.
func New(tree *layout.Tree, opts Options) *Server {
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	s := &Server{
		tree: tree, opts: opts, guard: newGuard(opts.Token, opts.HostNames),
		ahead: readahead.NewPool(tree.Budget().ReadAhead), idle: idleTimeout, instance: rand.Text(),
	}
	tree.AddStatus("http", s.counters)
	return s
}

// LoginPath is the path and query that let a browser in. It holds the token.
func (s *Server) LoginPath() string { return s.guard.loginPath() }

// Serve answers requests until the listener is closed.
func (s *Server) Serve(listener net.Listener) error {
	if s.opts.TLS != nil {
		listener = tls.NewListener(listener, s.opts.TLS)
	}
	server := &http.Server{
		Handler:                      s,
		MaxHeaderBytes:               mostHeaderBytes,
		ReadTimeout:                  requestTimeout,
		IdleTimeout:                  s.idle,
		ConnState:                    s.countConnection,
		DisableGeneralOptionsHandler: true,
		ErrorLog:                     slog.NewLogLogger(s.opts.Log.Handler(), slog.LevelWarn),
	}
	return server.Serve(listener)
}

func (s *Server) countConnection(conn net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		if s.connections.Add(1) > mostConnections {
			conn.Close()
		}
	case http.StateClosed:
		s.connections.Add(-1)
	}
}

func (s *Server) counters() map[string]int64 {
	ahead := s.ahead.Stats()
	return map[string]int64{
		"connections_now": s.connections.Load(), "requests_now": s.inFlight.Load(), "requests": s.requests.Load(),
		"refused_requests": s.refusals.Load(), "failed_requests": s.failures.Load(), "bytes_sent": s.bytesSent.Load(),
		"read_ahead_bytes_now": ahead.Held, "read_ahead_bytes_fetched": ahead.Fetched, "read_ahead_bytes_used": ahead.Served,
	}
}

func (s *Server) ServeHTTP(writer http.ResponseWriter, incoming *http.Request) {
	s.requests.Add(1)
	w, r := newResponse(writer, s.idle, &s.bytesSent), newRequest(incoming, s.guard.prefixOf(incoming))
	if err := s.admit(w, r); err != nil {
		s.refuse(w, r, err)
	}
	w.begin()
}

// admit answers a request that is let in, or says why it is not.
func (s *Server) admit(w *response, r *request) error {
	if s.guard.logIn(w, r) {
		return nil
	}
	if err := s.guard.check(r); err != nil {
		return err
	}
	defer s.inFlight.Add(-1)
	if s.inFlight.Add(1) > mostRequests {
		return fmt.Errorf("%w: %d requests are under way", errBusy, mostRequests)
	}
	if err := s.answer(w, r); err != nil {
		s.fail(w, r, err)
	}
	return nil
}

func (s *Server) answer(w *response, r *request) error {
	switch r.Method {
	case http.MethodGet, http.MethodHead:
		return s.get(w, r)
	case "PROPFIND":
		return s.propfind(w, r)
	case http.MethodOptions:
		// Class 1 has no locks, which makes Finder mount read-only.
		w.Header().Set("DAV", "1")
		w.Header().Set("Allow", allowedMethods)
		return nil
	}
	return errReadOnly
}

func (s *Server) get(w *response, r *request) error {
	if s.serveAsset(w, r) {
		return nil
	}
	ctx := r.Context()
	if r.wantsViewer() && r.endsInSlash() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, viewerPatience)
		defer cancel()
	}
	node, err := s.tree.FollowContext(ctx, r.path)
	switch {
	case err != nil && ctx.Err() != nil && r.Context().Err() == nil:
		w.Header().Set("Vary", "Accept")
		return s.serveViewer(w, r, nil)
	case err != nil:
		return err
	case node.Kind() == layout.File && r.endsInSlash() && r.URL.Query().Has("limit"):
		return fault.New(layout.ErrNotFolder, "%s is a file, not a folder", path.Base(r.path))
	case node.Kind() == layout.File:
		return s.serveFile(w, r, node)
	}
	w.Header().Set("Vary", "Accept")
	if r.accepts(jsonType) {
		return s.serveListing(w, r, node)
	}
	return s.servePage(w, r, node)
}
