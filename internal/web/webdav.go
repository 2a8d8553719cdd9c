package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strings"
	"time"

	"golang.org/x/net/webdav"

	"runfs/internal/fault"
	"runfs/layout"
)

const (
	// mostWebDAVEntries bounds memory: package webdav takes a folder's names all at once.
	mostWebDAVEntries = 250_000
	mostPropfindBytes = 64 << 10

	// infiniteDepthRefusal is the body that RFC 4918, section 9.1, asks for.
	infiniteDepthRefusal = `<?xml version="1.0" encoding="UTF-8"?>
<D:error xmlns:D="DAV:"><D:propfind-finite-depth/></D:error>
`
)

// propfind finds all that can fail before it calls package webdav, which would answer 405 or drop entries.
func (s *Server) propfind(w *response, r *request) error {
	depth := r.Header.Get("Depth")
	if depth == "" || strings.EqualFold(depth, "infinity") {
		w.WriteHeader(http.StatusForbidden)
		return w.send("application/xml; charset=utf-8", []byte(infiniteDepthRefusal))
	}
	// Until the body has been read, net/http neither sees a client leave nor lifts requestTimeout.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, mostPropfindBytes))
	if err != nil {
		return fault.New(layout.ErrInvalid, "cannot read the request: %w", err)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	node, err := s.follow(r.Context(), r.path)
	if err != nil {
		return err
	}
	view := &davView{server: s, path: r.path, node: node}
	if depth == "1" && node.Kind() == layout.Folder {
		if err := view.list(r.Context()); err != nil {
			return err
		}
	}
	handler := webdav.Handler{
		Prefix: r.prefix, FileSystem: view, LockSystem: webdav.NewMemLS(),
		Logger: func(_ *http.Request, failure error) { err = failure },
	}
	lockless := &withoutLocks{ResponseWriter: w}
	handler.ServeHTTP(lockless, r.Request)
	err = cmp.Or(err, lockless.flush())
	if w.status == http.StatusBadRequest {
		_, err = fmt.Fprintf(w, ": %v\n", err)
	}
	return err
}

// follow is Tree.Follow without the search for the nearest name, since Finder probes for many absent ones.
func (s *Server) follow(ctx context.Context, treePath string) (*layout.Node, error) {
	node, err := s.tree.Resolve(ctx, treePath)
	if errors.Is(err, layout.ErrNotFolder) || err == nil && node.Kind() == layout.Symlink {
		return s.tree.FollowContext(ctx, treePath)
	}
	return node, err
}

// davView is the webdav.FileSystem of one PROPFIND: a node and its children.
type davView struct {
	webdav.FileSystem // nil: a PROPFIND never writes
	server            *Server
	path              string
	node              *layout.Node
	children          []fs.FileInfo
	latest            *davFile // package webdav asks for each child three times in a row
}

func (v *davView) list(ctx context.Context) error {
	listing, err := v.node.List(ctx)
	if err != nil {
		return err
	}
	if listing.Len() > mostWebDAVEntries {
		return fault.New(layout.ErrTooLarge, "the folder has %d entries, and WebDAV lists up to %d; narrow it with @index or @parts",
			listing.Len(), mostWebDAVEntries)
	}
	for i := range listing.Len() {
		if listed := listing.At(i); listed.Kind != layout.Symlink || !v.leadsUp(ctx, listed.Name) {
			v.children = append(v.children, davName{name: listed.Name})
		}
	}
	return nil
}

// leadsUp finds a link to this folder or one around it. WebDAV has no links, so a copy would never end.
func (v *davView) leadsUp(ctx context.Context, name string) bool {
	target, err := v.server.follow(ctx, path.Join(v.node.Path(), name))
	return err == nil && (target.Path() == "" || strings.HasPrefix(v.node.Path()+"/", target.Path()+"/"))
}

func (v *davView) open(ctx context.Context, name string) (*davFile, error) {
	name = path.Clean("/" + name)[1:]
	if v.latest == nil || v.latest.path != name {
		v.latest = &davFile{view: v, path: name, node: v.node}
		if name != v.path {
			v.latest.node, _ = v.server.follow(ctx, path.Join(v.node.Path(), path.Base(name)))
		}
	}
	return v.latest, ctx.Err()
}

func (v *davView) Stat(ctx context.Context, name string) (fs.FileInfo, error) {
	return v.open(ctx, name)
}

func (v *davView) OpenFile(ctx context.Context, name string, _ int, _ os.FileMode) (webdav.File, error) {
	return v.open(ctx, name)
}

// davName is all that package webdav reads of a listing: it calls Stat for the rest.
type davName struct {
	fs.FileInfo
	name string
}

func (n davName) Name() string { return n.name }

// davFile is a webdav.File and its own fs.FileInfo. A name that cannot be resolved has no node, and
// shows as a folder that fails when it is entered: an empty file, or none, would let a copy succeed.
type davFile struct {
	webdav.File // nil: a PROPFIND reads no content
	view        *davView
	path        string
	node        *layout.Node
}

func (f *davFile) Close() error                       { return nil }
func (f *davFile) Stat() (fs.FileInfo, error)         { return f, nil }
func (f *davFile) Readdir(int) ([]fs.FileInfo, error) { return f.view.children, nil }
func (f *davFile) Name() string                       { return path.Base(f.path) }
func (f *davFile) IsDir() bool                        { return f.node == nil || f.node.Kind() == layout.Folder }
func (f *davFile) Sys() any                           { return nil }

func (f *davFile) Size() int64 {
	if f.IsDir() {
		return 0
	}
	return f.node.Size()
}

func (f *davFile) Mode() fs.FileMode {
	if f.IsDir() {
		return fs.ModeDir | 0o555
	}
	return 0o444
}

func (f *davFile) ModTime() time.Time {
	if f.node == nil {
		return f.view.node.ModTime()
	}
	return f.node.ModTime()
}

// ContentType keeps package webdav from reading each file to guess.
func (f *davFile) ContentType(context.Context) (string, error) { return mediaTypeOf(f.node), nil }

func (f *davFile) ETag(context.Context) (string, error) { return f.view.server.etag(f.node), nil }
