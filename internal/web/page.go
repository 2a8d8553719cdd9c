package web

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"path"
	"strconv"

	"runfs/internal/names"
	"runfs/internal/quantity"
	"runfs/layout"
)

const pageLength = 200

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").
	Funcs(template.FuncMap{"size": quantity.Bytes, "printable": names.Printable}).
	ParseFS(templateFiles, "templates/*.html"))

func render(w *response, name string, data any) error {
	var text bytes.Buffer
	if err := templates.ExecuteTemplate(&text, name, data); err != nil {
		return err
	}
	return w.send(htmlType+"; charset=utf-8", text.Bytes())
}

// servePage gives a browser the viewer, and any other client a page of links.
func (s *Server) servePage(w *response, r *request, folder *layout.Node) error {
	switch {
	case !r.endsInSlash():
		link := "./" + path.Base(r.URL.EscapedPath()) + "/"
		if r.URL.RawQuery != "" {
			link += "?" + r.URL.RawQuery
		}
		w.redirect(link)
		return nil
	case r.wantsViewer():
		return s.serveViewer(w, r, nil)
	}
	return s.serveLinks(w, r, folder)
}

// serveViewer sends the page whose scripts then read the tree. With a cause, it says that first.
func (s *Server) serveViewer(w *response, r *request, cause error) error {
	page := struct {
		Title, Root, Assets, ScriptRoot, Instance, Status, Cause string
		Modules                                                  []string
		NeedsToken                                               bool
	}{
		Title: s.opts.Title, Root: r.linkTo(""), Assets: r.linkTo(assetFolder), ScriptRoot: scriptRoot(r),
		Instance: s.instance, Modules: modules, NeedsToken: s.opts.Token != "",
	}
	if cause != nil {
		page.Status, page.Cause = fmt.Sprint(w.status, " ", http.StatusText(w.status)), cause.Error()
	}
	return render(w, "viewer.html", page)
}

// scriptRoot is where a program finds the tree: by the token, with no prefix. A proxy's own
// address wants the proxy's login, so a notebook behind it gets the server's.
func scriptRoot(r *request) string {
	scheme, host := "http", r.Host
	if r.TLS != nil {
		scheme = "https"
	}
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr); ok && r.Header.Get("X-Forwarded-Prefix") != "" {
		host = local.String()
	}
	return scheme + "://" + host + "/"
}

// serveLinks is a page of a folder's names, for wget, fsspec and browsers without scripts.
func (s *Server) serveLinks(w *response, r *request, folder *layout.Node) error {
	listing, err := folder.List(r.Context())
	if err != nil {
		return err
	}
	pages := max(1, (listing.Len()-1)/pageLength+1)
	number, _ := strconv.ParseInt(r.URL.Query().Get("page"), 10, 64)
	number = min(max(number, 1), pages)
	page := struct {
		Title                 string
		Entries               []entry
		Number, Pages         int64
		Previous, Next, Total int64
	}{Title: path.Join(s.opts.Title, r.path), Number: number, Pages: pages, Previous: number - 1, Next: (number + 1) % (pages + 1), Total: listing.Len()}
	first := (number - 1) * pageLength
	for i := range min(pageLength, listing.Len()-first) {
		page.Entries = append(page.Entries, s.describe(r.Context(), folder, listing.At(first+i)))
	}
	return render(w, "links.html", page)
}
