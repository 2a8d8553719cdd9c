package web

import (
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
)

const (
	jsonType = "application/json"
	htmlType = "text/html"
)

// request is an HTTP request, and where it leads in the tree.
type request struct {
	*http.Request
	prefix string // the guard's, if the URL starts with it
	path   string // in the tree, as typed: it may lead through symlinks
}

func newRequest(r *http.Request, prefix string) *request {
	return &request{Request: r, prefix: prefix, path: path.Clean("/" + strings.TrimPrefix(r.URL.Path, prefix))[1:]}
}

// accepts is true if the client names that media type; */* does not count.
func (r *request) accepts(wanted string) bool {
	for item := range strings.SplitSeq(strings.Join(r.Header.Values("Accept"), ","), ",") {
		if name, parameters, _ := mime.ParseMediaType(item); name == wanted && parameters["q"] != "0" {
			return true
		}
	}
	return false
}

// wantsViewer is true of a browser, unless it asks for a page of plain links.
func (r *request) wantsViewer() bool {
	return r.accepts(htmlType) && !r.accepts(jsonType) && !r.URL.Query().Has("page")
}

func (r *request) endsInSlash() bool { return strings.HasSuffix(r.URL.Path, "/") }

// linkTo is a relative link to a path of the tree, so that it holds under any prefix.
func (r *request) linkTo(treePath string) string {
	depth := strings.Count(r.URL.EscapedPath(), "/") - strings.Count(r.prefix, "/") - 1
	if depth <= 0 {
		return linkDown(treePath)
	}
	return strings.Repeat("../", depth) + escapePath(treePath)
}

// linkDown is a link to a path under the current folder. The dot keeps a colon from ending a scheme.
func linkDown(relative string) string { return "./" + escapePath(relative) }

func escapePath(text string) string { return (&url.URL{Path: text}).EscapedPath() }
